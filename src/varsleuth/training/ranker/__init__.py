"""Fitting the default ranking model."""
