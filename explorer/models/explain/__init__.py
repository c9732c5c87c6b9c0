"""`explain`: a function of a few directions that stands in for a model, on the user's own rows."""
