"""The AmazonForest study, rerun."""
