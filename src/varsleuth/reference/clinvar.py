"""ClinVar, as installed."""

#: A stored class is its place here.
CLASSES = ("benign", "likely_benign", "uncertain", "conflicting", "likely_pathogenic", "pathogenic")
