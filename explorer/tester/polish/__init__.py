"""Refining a fit with queries near its decision boundary. The paper has no such stage."""
