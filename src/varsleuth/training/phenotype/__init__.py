"""Refitting the phenotype model on solved cases."""
