"""Training DeepPVP's network and forest from ClinVar."""
