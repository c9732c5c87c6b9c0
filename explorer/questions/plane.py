"""A function on a plane, and smoothed, sampled for its picture."""

from typing import NamedTuple

import numpy as np

from explorer.core.checks import Array, Function
from explorer.core.gaussian import mixing
from explorer.core.metadata import metadata
from explorer.core.oracle import Algorithm, Sums
from explorer.learning.frames import orthonormal
from explorer.learning.grid import centres, smoothed

FRESH_POINTS = 600
_NUDGE = 1e-7  # takes the grid off lines such as u = v, where a formula may jump or have a pole


class Plane(NamedTuple):
    plain: Array
    smooth: Array
    axes: tuple[str, str]
    note: str
    t: float
    frame: Array  # n × 2
    centre: Array  # the point of R^n at its origin

    @property
    def ticks(self) -> Array:
        return centres(len(self.plain))


def fresh_points(n: int) -> Algorithm[tuple[Array, Array]]:
    """Gaussian points that no run has seen, and their values."""
    points = np.random.default_rng([n, FRESH_POINTS]).standard_normal((FRESH_POINTS, n))
    return points, (yield points)


def sample_plane(f: Function, n: int, t: float, top: Array | None = None) -> Algorithm[Plane]:
    """Values on a plane through a typical point. These queries are not part of any run.

    The plane is the hidden one, or else that of the `top` eigenvectors, or else a random one.
    """
    rng = np.random.default_rng(0)
    cells, repeats, note = 40, 1, f"{2 * 40**2:,} extra queries draw it."
    known = metadata(f)
    if known.plane is not None:
        hidden = 0 if known.directions is None else known.directions.shape[1]
        flat = hidden in (1, 2) and not known.noise  # then nothing out of the plane matters
        cells, repeats, frame = 64, 1 if flat or n > 1000 else 8, known.plane
        note = "The other hidden directions are held at 1." if hidden > 2 else ""
        names = [f"hidden direction {name}" for name in known.coordinates]
        names += ["another direction"] * 2
    elif top is not None:
        frame, names = top, ["eigenvector 1", "eigenvector 2"]
    else:
        frame, names = orthonormal(rng.standard_normal((n, min(n, 2)))), ["a random direction"] * 2
    frame = np.c_[frame, np.zeros(n)][:, :2]  # with n = 1, the second axis is idle

    def outside(count: int) -> Array:
        draws = rng.standard_normal((count, n))
        return draws - draws @ frame @ frame.T

    centre = outside(1)
    centre *= np.sqrt(max(n - 2, 0)) / (np.linalg.norm(centre) + 1e-300)
    if known.directions is not None:
        centre += (1 - centre @ known.directions[:, 2:]) @ known.directions[:, 2:].T
    centre += _NUDGE * rng.standard_normal(n)
    across, up = (centres(cells)[:, None] * direction for direction in frame.T)
    plain = yield Sums(up + centre, across)
    # P_t splits in two: random steps out of the plane, then an exact blur within it.
    c, sigma = mixing(t)
    shaken = np.zeros_like(plain)
    for _ in range(repeats):
        steps = sigma / np.sqrt(2) * outside(2 * cells)
        shaken += yield Sums(up + c * centre + steps[:cells], across + steps[cells:])
    smooth = smoothed(shaken / repeats, t)
    return Plane(plain, smooth, (names[0], names[1]), note, t, frame, centre[0])
