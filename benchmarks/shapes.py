"""The functions that the benchmarks share. Each takes n and a seed, and has 10% flips."""

import numpy as np

from explorer import functions
from explorer.functions.catalogue import register
from explorer.functions.planted import Planted

FLIPS = 0.1
TRUTH = 1 - 2 * FLIPS


def _shape(name, inside):
    @register(name, k=2)
    def shape(n, *, rng):
        return Planted(name, lambda p: 2.0 * inside(p[:, 0], p[:, 1]) - 1, 2, n, rng)

    return shape


STANDARD = {
    "Halfspace": functions.halfspace,
    "Slab": functions.slab,
    "Intersection of 2": functions.intersection,
    "Parity of 2": functions.parity,
    "Parity of 3": lambda n, rng: functions.parity(n, k=3, rng=rng),
}

CURVED = {
    name: _shape(name, inside)
    for name, inside in {
        "Ellipse": lambda u, v: (u / 1.6) ** 2 + ((v - 0.3) / 0.9) ** 2 < 1,
        "Wave": lambda u, v: v > 0.8 * np.sin(2 * u),
        "Ring": lambda u, v: abs(np.hypot(u, v) - 1.2) < 0.45,
        "Oblique wedge": lambda u, v: (v > 0.7 * u - 0.4) & (v > -2.2 * u + 0.5),
        "Oblique cross": lambda u, v: (u - 0.3) * (0.6 * u + 0.8 * v + 0.2) > 0,
        "Small disc, 4% of the mass": lambda u, v: np.hypot(u - 1.2, v + 0.5) < 0.43,
        "Far parabola, 3% of the mass": lambda u, v: v > 1.6 + 0.5 * u**2,
    }.items()
}


def affine_product(k, rng):
    weights, offsets = rng.normal(size=(k, 3)), rng.normal(size=3) / 2
    return lambda u: (u @ weights - offsets).prod(axis=1)


def smooth_field(k, rng):
    frequencies, phases = 1.2 * rng.normal(size=(k, 12)), rng.uniform(0, 2 * np.pi, 12)
    return lambda u: np.cos(u @ frequencies + phases).sum(axis=1)


def bent_plane(k, rng):
    """Its normals are nearly parallel."""
    curvature = rng.uniform(0.05, 0.2)
    return lambda u: u[:, 0] - curvature * u[:, 1] ** 2


def level_set(shape, n, *, k, rng):
    """Where a random function of this shape is above a random level."""
    draws = np.random.default_rng([k, rng])
    height = shape(k, draws)
    level = np.quantile(height(draws.standard_normal((10_000, k))), draws.uniform(0.25, 0.75))
    return functions.from_link(lambda u: height(u) > level, k=k, n=n, rng=rng)


def noisy(build, n, seed):
    return build(n, rng=seed).with_noise(FLIPS)
