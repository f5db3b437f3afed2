"""One importer for each upstream format."""
