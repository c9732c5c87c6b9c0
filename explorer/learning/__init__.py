"""Fitting a function of a few directions to samples. Nothing here queries a user's function."""
