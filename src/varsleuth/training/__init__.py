"""Fitting the shipped weights. Only `varsleuth train` imports this."""
