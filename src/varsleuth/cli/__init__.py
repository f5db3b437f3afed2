"""The command line: thin callers of the public API."""
