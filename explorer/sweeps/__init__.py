"""Sweeps: one experiment, repeated over a grid of settings and seeds."""
