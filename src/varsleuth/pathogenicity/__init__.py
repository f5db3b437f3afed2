"""The probability that an allele damages its gene."""
