"""ACMG/AMP evidence codes, as suggestions for a person to review."""
