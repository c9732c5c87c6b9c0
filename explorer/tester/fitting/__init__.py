"""Fitting a link, and searching for the subspace that it reads."""
