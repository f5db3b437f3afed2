"""Fitting the models that give an allele its pathogenicity and effect."""
