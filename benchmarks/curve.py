"""Correlation against queries, beside peers that also choose their queries."""

from functools import partial

import numpy as np
import peers
from learner import true_correlation
from scipy.stats import entropy
from shapes import FLIPS, STANDARD, TRUTH

import explorer

N, SEEDS = 100, 5
BUDGETS = (500, 750, 1000, 1250, 1500, 2000, 2500, 3000, 4000, 5000, 6000, 8000, 12_000)
FUNCTIONS = ("Halfspace", "Parity of 2", "Parity of 3")


def ours(f, budgets, rng):
    for queries in budgets:
        yield explorer.estimate(f, k=f.dimension, queries=queries, rng=rng, progress=False).witness


def limit(k, queries):
    """An answer holds 1 − H(p) bits. A direction at an angle θ takes −(n − 1)·log₂ sin θ."""
    bits = queries * (1 - entropy([FLIPS, 1 - FLIPS], base=2))
    angle = np.arcsin(2 ** (-bits / (k * (N - 1))))
    return float(TRUTH * (1 - 2 * angle / np.pi) ** k)


METHODS = {
    "Ours": ours,
    "Adaptive logistic": partial(peers.adaptive, peers.logistic),
    "Adaptive MLP": partial(peers.adaptive, peers.perceptron),
}


def rows():
    for name in FUNCTIONS:
        cleans = [STANDARD[name](N, rng=seed) for seed in range(SEEDS)]
        for method, fits in METHODS.items():
            scores = [
                [
                    true_correlation(predict, clean)
                    for predict in fits(clean.with_noise(FLIPS), BUDGETS, seed)
                ]
                for seed, clean in enumerate(cleans)
            ]
            medians = np.median(scores, axis=0).round(3).tolist()
            yield {
                "function": name,
                "method": method,
                "scores": dict(zip(BUDGETS, medians, strict=True)),
            }
        scores = {queries: limit(cleans[0].dimension, queries) for queries in BUDGETS}
        yield {"function": name, "method": "Limit", "scores": scores}
