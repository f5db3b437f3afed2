"""Reading VCF and BCF files."""
