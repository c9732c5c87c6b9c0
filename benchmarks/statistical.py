"""The slow statistics: exact values, coverage and verdicts over many seeds."""

from functools import partial

import numpy as np
from shapes import STANDARD, TRUTH, noisy

import explorer
from explorer import functions

estimate = partial(explorer.estimate, progress=False)

EXACT = [
    ("Halfspace, s = 0.45", functions.halfspace, {"s": 0.45}, 0.666),
    ("Stripes, s = 1, t = 0.02", functions.stripes, {"s": 1, "t": 0.02}, 0.28),
    ("Intersection of 2, k = 1", functions.intersection, {}, 0.75),
    ("Parity of 2, k = 1", functions.parity, {}, 0.5),
    ("Slab", functions.slab, {}, 1),
    ("Decoy, k = 1, t = 0.05", functions.decoy, {"t": 0.05}, 0.55),
    ("Ball, k = 1", functions.ball, {}, 0.078),
    ("Ball, k = 2", functions.ball, {"k": 2}, 0.119),
    ("Coin flips, k = 2", functions.coin_flips, {"k": 2}, 0),
    ("Halfspace, surface area 0.3", functions.halfspace, {"surface_area": 0.3}, 0.45),
    ("Slab, surface area 0.3", functions.slab, {"surface_area": 0.3}, 0.45),
    ("Intersection of 2, best halfspace", functions.intersection, {"among": "halfspace"}, 0.75),
    ("Parity of 2, best halfspace", functions.parity, {"among": "halfspace"}, 0.25),
    ("Slab, best halfspace", functions.slab, {"among": "halfspace"}, 0.5),
]


def row(what, truth, measured):
    return {"what": what, "truth": truth, "measured": measured}


def spread(results):
    scores = [result.correlation for result in results]
    return f"{min(scores):.3f} to {max(scores):.3f}"


def exact_values():
    for name, build, options, truth in EXACT:
        options = {"k": 1, "queries": 10**6} | options
        runs = [estimate(build(50, rng=seed), rng=seed, **options) for seed in range(3)]
        yield row(name, truth, spread(runs))


def coverage():
    fresh = np.random.default_rng(2**32).standard_normal((200_000, 10))
    f, covered, widths = noisy(functions.intersection, 10, 0), 0, []
    truth = TRUTH * functions.intersection(10)(fresh)
    for seed in range(500):
        result = estimate(f, queries=20_000, rng=seed)
        low, high = result.interval
        covered += low <= (result.witness(fresh) * truth).mean() <= high
        widths.append(high - low)
    measured = f"{covered / 500:.1%}, at most {max(widths):.3f} wide"
    yield row(
        "Interval covers the witness's correlation; 20,000 queries, 500 seeds", "95%", measured
    )


def implicit_accuracy():
    for name, build in STANDARD.items():
        runs = []
        for seed in range(5):
            f = noisy(build, 100, seed)
            runs.append(estimate(f, k=f.dimension, method="implicit", queries=2 * 10**7, rng=seed))
        yield row(f"Implicit: {name}", TRUTH, spread(runs))
    for n in (20, 4000):
        options = {"k": 1, "method": "implicit", "queries": 1_500_000}
        runs = [estimate(noisy(functions.halfspace, n, s), rng=s, **options) for s in range(3)]
        yield row(
            f"Implicit: Halfspace, n = {n:,}; 1.5·10⁶ queries, 3 seeds",
            TRUTH,
            spread(runs),
        )


def implicit_soundness():
    cases = [
        (functions.ball(50), 2, 0.119),
        (functions.ball(5), 1, functions.ball(5).optimum(1).value),
        (functions.coin_flips(50), 2, 0),
        (functions.parity(50), 1, 0.5),
        (functions.decoy(50), 1, 0.55),
    ]
    above = [
        estimate(f, k=k, method="implicit", rng=seed).interval[0] > truth
        for f, k, truth in cases
        for seed in range(40)
    ]
    what = "Implicit low end above the truth, on five functions of more than k directions"
    yield row(what, "2.5% at most", f"{sum(above)} of {len(above)}")


def verdicts():
    for method in ("explicit", "implicit"):
        right = 0
        for build in (functions.halfspace, functions.intersection):
            for flips, expected in ((0.1, "accept"), (0.2, "reject")):
                for seed in range(40):
                    f = build(20, rng=seed).with_noise(flips)
                    options = {"k": f.dimension, "method": method, "rng": seed, "progress": False}
                    right += explorer.tolerant_test(f, **options).verdict == expected
        what = (
            f"Right verdicts, {method}: halfspace and intersection of 2, 10% and 20% flips, n = 20"
        )
        yield row(what, "all", f"{right} of 160")


def larger_k():
    loss = max(
        estimate(f, k=f.dimension).correlation - estimate(f, k=5).correlation
        for f in (noisy(build, 100, 0) for build in STANDARD.values())
    )
    yield row("Most lost by asking for k = 5, over the five standard functions", 0, f"{loss:.3f}")


def rows():
    explicit = (exact_values, coverage, larger_k)
    for section in (*explicit, implicit_accuracy, implicit_soundness, verdicts):
        yield from section()
