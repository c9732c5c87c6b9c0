"""What the explicit method reaches under many flips, under other flips, and with no junta."""

from functools import partial

import numpy as np
from learner import true_correlation, witness
from shapes import FLIPS, STANDARD

from explorer import functions

SEEDS, BUDGETS = 5, (3000, 8000, 25_000, 200_000)
SHAPES = ("Halfspace", "Intersection of 2", "Parity of 2", "Parity of 3")


def row(name, flips, build, k, rate=0, model="random"):
    def score(queries, seed):
        clean = build(100, rng=seed)
        f = clean.with_noise(rate, model) if rate else clean
        found = witness(f, k or clean.dimension, queries, seed)
        if model == "random":
            return true_correlation(found, clean, 1 - 2 * rate)
        return true_correlation(found, f, 1)

    medians = {q: np.median(list(map(partial(score, q), range(SEEDS)))) for q in BUDGETS}
    return {"function": name, "flips": flips} | {f"{q:,}": f"{m:.3f}" for q, m in medians.items()}


def rows():
    for rate in (0.3, 0.4):
        yield row("Parity of 2", f"{rate:.0%} random", functions.parity, None, rate)
    for model in ("boundary", "adversarial"):
        for name in SHAPES:
            yield row(name, f"{FLIPS:.0%} {model}", STANDARD[name], None, FLIPS, model)
    yield row("Ball, k = 2", "none", functions.ball, 2)
