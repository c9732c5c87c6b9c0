"""Directions from local gradients of f itself. The paper has no such stage."""
