"""The bounds on the share of variance, on generated amounts whose answer is known."""

from statistics import median
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

import explorer
from explorer.functions.noise import hashed

RUNS = 200
NODES = ndtri((np.arange(10**6) + 0.5) / 10**6)
BACKGROUND = 25  # directions that share a network's other variance equally

# These are even. The linear parts of several effects would merge into one direction.
EFFECTS = (np.abs, np.square, np.cos, lambda u: np.cos(2 * u), lambda u: 1.0 * (abs(u) > 1))
SKEWED = (lambda u: np.cosh(0.8 * u), lambda u: abs(u) ** 3, lambda u: (abs(u) - 1.5).clip(0))


def standardised(effect):
    values = effect(NODES)
    mean, deviation = values.mean(), values.std()
    return lambda u: (effect(u) - mean) / deviation


# Each family draws a link of variance 1. It gives that, its dimension, a k, and the best share.


def sums(skewed, rng):
    """The best k directions are those of the largest effects, and the bound is exact."""
    dimension, kinds = int(rng.integers(2, 9)), SKEWED if skewed else EFFECTS
    effects = [standardised(kinds[index]) for index in rng.integers(len(kinds), size=dimension)]
    if rng.random() < 0.5:  # one alone may have a linear part
        effects[0] = standardised((lambda u: np.exp(0.6 * u)) if skewed else np.tanh)
    shares, k = rng.dirichlet(np.ones(dimension)), int(rng.integers(1, min(dimension, 4)))

    def link(u):
        return sum(shares[i] ** 0.5 * effect(u[:, i]) for i, effect in enumerate(effects))

    return link, dimension, k, np.sort(shares)[-k:].sum()


def products(skewed, rng):
    """Products of pairs, and a square if skewed. Each eigenvalue of that form is one effect."""
    dimension = 2 * int(rng.integers(1, 4))
    form = np.diag(np.arange(1, dimension) % 2 * rng.normal(size=dimension - 1), 1)
    form = form + form.T + 2 * skewed * np.diag(np.eye(dimension)[0])
    form /= np.sqrt(2 * (form**2).sum())
    k = int(rng.integers(1, min(dimension, 3) + 1))
    best = 2 * np.sort(np.linalg.eigvalsh(form) ** 2)[-k:].sum()
    return lambda u: np.vecdot(u @ form, u), dimension, k, best


def networks(skewed, rng):
    """A layer of ReLUs on k directions, beside a background that no few directions hold.

    A network is drawn again unless each of its directions is worth more than one of those, on
    its first two Hermite levels alone.
    """
    k, share = int(rng.integers(1, 4)), rng.uniform(0.6, 1)
    first, bias, last = rng.normal(size=(k, 12)), rng.normal(size=12), rng.normal(size=12)

    def network(u):
        output = (u @ first + bias).clip(0) @ last
        return np.logaddexp(0, output) if skewed else output

    points = rng.standard_normal((400_000, k))
    values = network(points)
    values, scale = (values - values.mean()) / values.std(), share**0.5 / values.std()
    linear, square = values @ points / len(points), (points.T * values) @ points / len(points)
    weakest = share * np.linalg.eigvalsh(np.outer(linear, linear) + square @ square / 2)[0]
    if weakest < (1 - share) / BACKGROUND:
        return networks(skewed, rng)
    weight = np.sqrt((1 - share) / (2 * BACKGROUND))

    def link(u):
        return scale * network(u[:, :k]) + weight * (u[:, k:] ** 2).sum(axis=1)

    return link, k + BACKGROUND, k, share


class Case(NamedTuple):
    family: str
    skewed: bool
    noisy: bool
    f: explorer.LinearFirst
    k: int
    truth: float


def case(seed):
    rng = np.random.default_rng([seed, 0xA307])
    family, n = (sums, products, sums, networks)[seed % 4], (30, 100)[seed // 4 % 2]
    skewed, noisy = (rng.random(2) < 1 / 3).tolist()
    link, dimension, k, best = family(skewed, rng)
    noise, scale, offset = noisy * rng.uniform(0.05, 0.5), 10 ** rng.uniform(-3, 6), rng.normal()

    def head(u):
        errors = noise**0.5 * ndtri(hashed(u[:, -1]))
        return scale * (100 * offset + (1 - noise) ** 0.5 * link(u[:, :-1]) + errors)

    f = explorer.LinearFirst(np.linalg.qr(rng.standard_normal((n, dimension + 1)))[0], head)
    return Case(family.__name__, skewed, noisy, f, k, (1 - noise) * best)


def row(name, runs):
    given = [(each.truth, share) for each, share in runs if share.upper is not None]
    return {
        "cases": name,
        "runs": len(runs),
        "withheld": len(runs) - len(given),
        "covered": sum(share.lower <= truth <= share.upper for truth, share in given),
        "median width": f"{median(share.upper - share.lower for _, share in given):.3f}",
    }


def rows():
    runs = []
    for seed in range(RUNS):
        each = case(seed)
        result = explorer.estimate(each.f, k=each.k, certify=True, rng=seed, progress=False)
        runs.append((each, result.variance))
    yield row("All", runs)
    for family in ("sums", "products", "networks"):
        for n in (30, 100):
            alike = [run for run in runs if (run[0].family, run[0].f.n) == (family, n)]
            yield row(f"{family.capitalize()}, n = {n}", alike)
    yield row("Skewed", [run for run in runs if run[0].skewed])
    yield row("Noisy", [run for run in runs if run[0].noisy])
