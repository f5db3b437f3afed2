"""Per-residue features from the ESM-2 protein language model."""
