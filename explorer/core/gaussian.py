"""The Gaussian noise that smooths a function."""

import numpy as np


def mixing(t: float) -> tuple[float, float]:
    """c and σ in P_t f(x) = E f(cx + σy)."""
    return float(np.exp(-t)), float(np.sqrt(-np.expm1(-2 * t)))
