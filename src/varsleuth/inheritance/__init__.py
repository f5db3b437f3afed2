"""Candidates: the alleles and inheritance modes that could explain the patient."""
