"""Random tolerant tests of functions that are near their class, so that no rejection is right."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

import explorer
from explorer.functions.noise import hashed
from explorer.tester.methods import METHODS
from explorer.tester.operators import AREA_PER_S

CLASSES = ("any", "s", "surface_area", "halfspace", "intersection", "list", "family")


class Case(NamedTuple):
    name: str
    f: explorer.LinearFirst
    options: dict  # for `tolerant_test`
    kind: str  # one of `CLASSES`
    distance: float  # from the planted member of the class
    score: float  # that member's correlation, which the optimum is at least


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


# Each shape draws a real function on R^k. Its level sets are the members.


def halfspace(k, rng):
    return lambda u: u[:, 0]


def intersection(k, rng):
    normals = np.eye(k) + rng.normal(size=(k, k)) * rng.uniform(0, 0.5)
    return lambda u: (u @ normals).min(axis=1)


def parity(k, rng):
    shifts = rng.normal(size=k) * rng.uniform(0, 0.5)
    return lambda u: (u - shifts).prod(axis=1)


def waves(k, rng):
    frequency = log_uniform(rng, 1, 1000 if rng.random() < 0.3 else 12)
    phases = rng.uniform(0, np.pi, k)
    return lambda u: np.sin(frequency * u + phases).prod(axis=1)


def quadric(k, rng):
    weights, centre = rng.normal(size=(2, k))
    return lambda u: (u - centre / 2) ** 2 @ weights


def network(k, rng):
    first, bias, last = rng.normal(size=(k, 8)), rng.normal(size=8), rng.normal(size=8)
    return lambda u: np.tanh(u @ first + bias) @ last


SHAPES = (halfspace, intersection, parity, waves, quadric, network)


def most_area(member, k, rng):
    """A step of size σ crosses an edge of area Γ with a chance of Γσ√(2/π), if it is small."""
    points, steps = rng.standard_normal((2, 100_000, k))
    sides = member(points)
    for sigma in np.geomspace(1e-6, 0.02, 8):
        if (crossed := (member(points + sigma * steps) != sides).sum()) >= 200:
            break
    return (crossed + 4 * crossed**0.5 + 4) / (len(points) * sigma * (2 / np.pi) ** 0.5)


def class_of(kind, height, level, k, rng):
    """The options that name a class of this kind, which holds the sign of `height` − `level`."""

    def member(u):
        return height(u) > level

    if kind in ("s", "surface_area"):
        area = most_area(member, k, rng) * rng.uniform(1, 1.5)
        return {kind: area / AREA_PER_S if kind == "s" else area}
    if kind == "list":
        return {"among": [lambda u: u[:, 0] > 0, member]}
    if kind == "family":
        bounds = [(level - rng.random(), level + rng.random())]
        return {"among": explorer.Family(lambda u, p: height(u) > p[0], bounds)}
    return {} if kind == "any" else {"among": kind}


def run_options(rng, share):
    method = "explicit" if rng.random() < 0.6 else "implicit"
    full = share * METHODS[method].queries
    queries = (
        full if rng.random() < 0.35 else log_uniform(rng, METHODS[method].fewest_queries, full)
    )
    options = {"method": method, "queries": int(queries)}
    if rng.random() >= 0.9 and method == "explicit":
        options["polish"] = False
    if rng.random() < 0.25:
        options["t"] = log_uniform(rng, 0.001, 1)
    if rng.random() < 0.1:
        options["tolerance"] = 0.1
    return options


def case(seed, share=1.0):
    """A case whose budget is at most this `share` of its method's default."""
    rng = np.random.default_rng([seed, 0xCA5E])
    kind = str(rng.choice(CLASSES, p=[0.34, *[0.11] * 6]))
    named = {"halfspace": halfspace, "intersection": intersection}
    shape = named.get(kind) or SHAPES[rng.integers(len(SHAPES))]
    k = int(log_uniform(rng, 1, 9))
    n = int(log_uniform(rng, k + 1, 150))

    height, points = shape(k, rng), rng.standard_normal((200_000, k))
    heights = height(points)
    mass = log_uniform(rng, 0.001, 0.2) if rng.random() < 0.3 else rng.uniform(0.3, 0.7)
    level = float(np.quantile(heights, 1 - mass))
    amplitude = log_uniform(rng, 0.01, 1) if rng.random() < 0.3 else 1.0
    softness = heights.std() * rng.random() if rng.random() < 0.25 else 0

    def clean(above):
        return amplitude * (np.tanh(above / softness) if softness else 2.0 * (above > 0) - 1)

    near = float(rng.choice([0.1, 0.1, 0.1, 0.25, 0.03, 0.002]))
    flips, adversarial = near * rng.choice([0, 0, 0.5, 0.8, 1]), rng.random() < 0.3

    def head(u):
        flipped = u[:, k] > ndtri(1 - flips) if adversarial else hashed(u[:, k]) < flips
        return clean(height(u[:, :k]) - level) * np.where(flipped, -1, 1)

    f = explorer.LinearFirst(np.linalg.qr(rng.standard_normal((n, k + 1)))[0], head)
    values, distance, kept = clean(heights - level), flips, (1 - 2 * flips) ** 2
    if kind == "any" and (softness or amplitude < 1):  # amounts: the unexplained share
        distance = float(1 - kept * values.var() / (values.var() + (1 - kept) * values.mean() ** 2))
        near = max(near, distance)
    far = min(near * 1.9, (1 + near) / 2)
    options = {"k": k, "near": near, "far": far, "rng": seed, "progress": False}
    options |= class_of(kind, height, level, k, rng) | run_options(rng, share)
    name = (
        f"{shape.__name__}, n = {n}, mass {mass:.2g}, amplitude {amplitude:.2g}, "
        f"softness {softness:.2g}, {flips:.2g} {'adversarial' if adversarial else 'random'} flips"
    )
    return Case(name, f, options, kind, distance, (1 - 2 * flips) * float(abs(values).mean()))
