"""How tight the upper bounds are, and which verdicts they decide."""

from collections import Counter
from functools import partial
from statistics import median

import numpy as np

import explorer
from explorer import functions
from explorer.functions.catalogue import CATALOGUE

N, QUERIES, SEEDS = 50, 400_000, range(3)
JUNTAS = [
    "halfspace",
    "intersection",
    "parity",
    "majority",
    "truth_table",
    "slab",
    "stripes",
    "decoy",
]


def row(what, truth, measured):
    return {"what": what, "truth": truth, "measured": measured}


def certified(f, seed, **options):
    options = {"queries": QUERIES} | options
    return explorer.estimate(f, certify=True, rng=seed, progress=False, **options)


def flipped_juntas():
    """At 45% flips, 0.02 of the excess does not shrink with the budget.

    The test functions draw a flip for each cell of width 2⁻²⁰, so about 0.3% of the pairs of
    neighbours share one, which adds about 0.013. The assumed smoothness adds 0.007.
    """
    for flips in (0, 0.1, 0.3, 0.45):
        excess = []
        for seed, name in enumerate(JUNTAS):
            f = CATALOGUE[name].build(N, rng=seed).with_noise(flips)
            excess.append(certified(f, seed, k=f.dimension).upper - f.optimum(f.dimension).value)
        measured = f"truth {min(excess):+.3f} to {max(excess):+.3f}"
        yield row(f"The {len(JUNTAS)} catalogue juntas, {flips:.0%} flips", "known", measured)


def known_values():
    def adversarial(n, rng):
        return functions.halfspace(n, rng=rng).with_noise(0.2, "adversarial")

    def majority(k):
        return partial(functions.majority, k=k)

    implicit, usual = {"method": "implicit", "queries": 4_000_000}, {"queries": 200_000}
    for name, build, n, options, truth in [
        ("Coin flips", functions.coin_flips, N, {}, 0),
        ("Parity of 2, k = 1", functions.parity, N, {"k": 1}, 0.5),
        ("Intersection of 2, k = 1", functions.intersection, N, {"k": 1}, 0.75),
        ("Halfspace, 20% adversarial flips, k = 1", adversarial, N, {"k": 1}, 0.6),
        ("Ball, k = 2", functions.ball, N, {}, 0.119),
        ("Ball, k = 2; 2·10⁶ queries", functions.ball, N, {"queries": 2_000_000}, 0.119),
        ("Majority of 5, k = 2; n = 30, 200,000 queries", majority(5), 30, usual, "0.68 or more"),
        ("Majority of 9, the same", majority(9), 30, usual, "0.63 or more"),
        (
            "Parity of 4, k = 3, the same",
            partial(functions.parity, k=4),
            30,
            usual | {"k": 3},
            "0.46 or more",
        ),
        ("Ball, k = 2, the same", functions.ball, 30, usual, 0.155),
        ("Implicit: coin flips", functions.coin_flips, N, {"method": "implicit"}, 0),
        ("Implicit: ball, k = 2; 4·10⁶ queries", functions.ball, N, implicit, 0.119),
        ("The same at n = 2,000", functions.ball, 2000, implicit, 0.019),
    ]:
        runs = [certified(build(n, rng=seed), seed, **options) for seed in SEEDS]
        uppers, names = [run.upper for run in runs], sorted({run.bound.name for run in runs})
        yield row(name, truth, f"{min(uppers):.3f} to {max(uppers):.3f} ({', '.join(names)})")


def verdicts():
    halfspace = {"k": 1, "among": "halfspace"}
    for name, build, options, truth in [
        ("stripes", functions.stripes, {"k": 1}, "accept"),
        ("ball", functions.ball, {}, "reject"),
        ("coin flips", functions.coin_flips, {}, "reject"),
        ("parity, 20% flips", lambda rng: functions.parity(rng=rng).with_noise(0.2), {}, "reject"),
        ("parity of 3, k = 2", lambda rng: functions.parity(k=3, rng=rng), {}, "reject"),
        ("slab as a halfspace", functions.slab, halfspace, "reject"),
        ("the same, implicit", functions.slab, halfspace | {"method": "implicit"}, "reject"),
    ]:
        tests = [
            explorer.tolerant_test(build(rng=seed), rng=seed, progress=False, **options)
            for seed in range(10)
        ]
        words = Counter(test.verdict + (", certified" if test.certified else "") for test in tests)
        measured = "; ".join(f"{count} {word}" for word, count in words.most_common())
        yield row(f"Verdict: {name}", truth, measured)


def stopping():
    f, held, costs = functions.halfspace(10).with_noise(0.1), 0, []
    for seed in range(100):
        run = certified(f, seed, k=1, tolerance=0.1)
        held += run.lower <= 0.8 <= run.upper
        costs.append(run.queries)
    what = "The two bounds hold the best possible at tolerance = 0.1: halfspace, 10% flips, n = 10"
    yield row(
        what, "95% at least", f"{held} of 100, after a median of {median(costs):,.0f} queries"
    )


def implicit_errors():
    implicit = {"method": "implicit", "progress": False}
    parities = [functions.parity(10, rng=seed) for seed in range(20)]
    runs = [explorer.estimate(f, rng=seed, **implicit) for seed, f in enumerate(parities)]
    c = np.exp([-run.options.t for run in runs])
    exact = (2 / np.pi) ** 2 * c**2 / np.sqrt(1 - c**4) * np.arcsin(c**2)
    misses = abs(np.array([run.eigenvalues[:2] for run in runs]) - exact[:, None])
    covered = (misses <= [2 * run.spectrum.errors[:2] for run in runs]).sum()
    what = "Implicit: two standard errors cover an eigenvalue of a parity, n = 10"
    yield row(what, "95%", f"{covered} of {2 * len(runs)}")
    lists = [
        explorer.list_decode(f, k=1, rho=0.5, rng=seed, **implicit)
        for seed, f in enumerate(parities)
    ]
    both = sum(len(listed) == 2 for listed in lists)
    yield row("Implicit: a list holds both of that parity's diagonals", "all", f"{both} of 20")


def rows():
    for section in (flipped_juntas, known_values, verdicts, stopping, implicit_errors):
        yield from section()
