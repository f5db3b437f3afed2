"""How well each gene and disease fits the patient's terms."""
