"""A test function: a known link on random hidden directions, with optional noise."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import gammaincinv

from explorer.core import checks
from explorer.core.checks import Array, Link, Seed
from explorer.core.linear import LinearFirst
from explorer.core.metadata import Optimum
from explorer.functions.noise import NOISE_MODELS, Noise, deviation, nodes

MOST_HIDDEN = 16  # directions
_HEAVY = 0.02  # of the variance: if one node holds more, the nodes do not measure it

# Keeps the hidden directions apart from the points that a run with the same seed draws.
_SALT = 0x6A756E7461


class Planted(LinearFirst):
    """f(x) = link(x @ directions), on `dimension` random orthonormal directions of R^n.

    Where they have closed forms, `known(k, among)` gives the best correlation of the clean
    function, and `shares(k)` the best share of its variance. Noise flips values about `middle`,
    or with `middle=None` is added to them. `junta=False` marks a function whose hidden coordinates
    are no subspace to be found.
    """

    recipe: Callable[[], Self]  # builds the clean function again; the catalogue sets it

    def __init__(
        self,
        name: str,
        link: Link,
        dimension: int,
        n: int,
        rng: Seed,
        known: Callable[[int, Any], float | None] = lambda k, among: None,
        ceiling: float = 1.0,
        junta: bool = True,
        middle: float | None = 0.0,
        shares: Callable[[int], float | None] = lambda k: None,
    ) -> None:
        n = checks.whole("n", n, 1, checks.MAX_N)
        if dimension > n:
            raise ValueError(f"{name} has {dimension} hidden directions, but n = {n}. Raise n.")
        draws = np.random.default_rng([_SALT, checks.seed(rng)]).standard_normal((dimension + 2, n))
        frame = np.linalg.qr(draws[:-1].T)[0]
        # The map's columns: the hidden directions, the noise's decoy, and a direction to hash.
        matrix = np.c_[frame[:, :dimension], frame[:, -1], draws[-1] / np.linalg.norm(draws[-1])]
        super().__init__(matrix, self._values)
        self.name, self.link, self.dimension = name, link, dimension
        self.directions = matrix[:, :dimension] if junta else None
        self.plane = frame[:, :2]  # for pictures
        self.coordinates: tuple[str, ...] = ("u", "v")[:dimension] if junta else ()  # their names
        if not junta and dimension == 1 and n > 1:  # a hash would be drawn as stripes
            self.plane = self.plane @ [[np.cos(1), -np.sin(1)], [np.sin(1), np.cos(1)]]
        self.noise_model, self.noise = "random", 0.0
        self._known, self._ceiling, self._middle, self._shares = known, ceiling, middle, shares
        self._noise: Noise | None = None

    def with_noise(self, rate: float, model: str = "random") -> Self:
        """The clean function with a share `rate` of its labels flipped.

        Amounts get an error that makes up that share of their variance. `model` is "random",
        "boundary" or "adversarial".

        >>> explorer.functions.slab().with_noise(0.1, "boundary")
        <Slab in 100 dimensions, 10% boundary flips>
        """
        rate = checks.number("The noise rate", rate, 0, 0.5)
        if model not in NOISE_MODELS:
            raise ValueError(f"Unknown noise model {model!r}. Choose from {list(NOISE_MODELS)}.")
        if model == "adversarial" and rate and self.n == self.dimension:
            raise ValueError(
                f"Adversarial noise needs a spare direction, but {self.name} uses all "
                f"n = {self.n}. Raise n."
            )
        noisy = self.recipe()
        noisy.noise_model, noisy.noise = model, rate
        noise = NOISE_MODELS[model].errors if self._middle is None else NOISE_MODELS[model].flips
        noisy._noise = noise(self.link, self.dimension, rate) if rate else None
        return noisy

    def optimum(self, k: int, among: Any = None) -> Optimum | None:
        """What is known of the best correlation with a k-junta, or with the class `among`.

        Amounts have no correlation, so for them it is `variance_optimum`.
        """
        if self._middle is None:
            return self.variance_optimum(k) if among is None else None
        whole = self.directions is not None and k >= self.dimension and among is None
        clean = self._ceiling if whole else self._known(k, among)
        if clean is None:
            return None
        if self.noise_model == "random" or not self.noise:
            return Optimum((1 - 2 * self.noise) * clean, exact=True)
        return Optimum(self._ceiling - 2 * self.noise * self._flip_cost(), False) if whole else None

    def variance_optimum(self, k: int) -> Optimum | None:
        """What is known of the most variance that k directions explain, as a share."""
        whole = k >= (self.n if self.directions is None else self.dimension)
        clean = 1.0 if whole else self._shares(k)
        if clean is None or (moments := self._moments) is None:
            return None
        offset, heaviest = moments
        if not self.noise:
            return Optimum(clean, exact=True)
        exact = self.noise_model == "random"
        if self._middle is not None:
            kept = (1 - 2 * self.noise) ** 2
            return Optimum(clean * kept / (1 + (1 - kept) * offset**2), True) if exact else None
        known = heaviest < _HEAVY and (exact or whole)
        return Optimum(clean * (1 - self.noise), exact) if known else None

    @cached_property
    def _moments(self) -> tuple[float, float] | None:
        """The mean past `middle` in deviations, and one node's largest share of the variance."""
        values = self.link(nodes(self.dimension)) - (self._middle or 0)
        if not (size := deviation(values)):
            return None
        scaled = values / size
        return float(scaled.mean()), float(abs(scaled - scaled.mean()).max() ** 2 / len(values))

    def _flip_cost(self) -> float:
        """The most that |f| can average on the flipped points."""
        return self._ceiling if self.noise_model == "adversarial" else 1.0

    def _values(self, mapped: Array) -> Array:
        hidden = mapped[:, : self.dimension]
        clean = self.link(hidden)
        if self._noise is None:
            return clean
        noise = self._noise(hidden, mapped[:, -2], mapped[:, -1])
        if self._middle is None:
            return clean + noise
        return np.where(noise, 2 * self._middle - clean, clean)

    def __reduce__(self) -> tuple[Any, ...]:
        """Links are closures, so a process pool gets the recipe instead."""
        return _rebuilt, (self.recipe, self.noise, self.noise_model)

    def __repr__(self) -> str:
        kind = "noise" if self._middle is None else "flips"
        noise = f", {self.noise:.0%} {self.noise_model} {kind}" if self.noise else ""
        return f"<{self.name} in {self.n} dimensions{noise}>"


def _rebuilt(recipe: Callable[[], Planted], rate: float, model: str) -> Planted:
    return recipe().with_noise(rate, model)


class Radial(Planted):
    """A test function whose one hidden coordinate is the distance from the origin."""

    def __call__(self, points: Any) -> Array:
        points = checks.points(points, self.n)
        return self._at(np.vecdot(points, points), points @ self._matrix)

    def all_sums(self, *lists: Array) -> Array:
        picks = np.ix_(*(np.arange(len(points)) for points in lists))
        squares = np.zeros([len(points) for points in lists])
        for i, points in enumerate(lists):
            squares += np.vecdot(points, points)[picks[i]]
            for j in range(i):
                squares += 2 * (points @ lists[j].T)[picks[i], picks[j]]
        return self._at(squares.ravel(), self._mapped_sums(lists))

    def mixtures(self, weights: Array, bases: Array) -> Array:
        squares = np.vecdot(weights @ (bases @ bases.mT), weights).ravel()
        return self._at(squares, (weights @ (bases @ self._matrix)).reshape(len(squares), -1))

    def _at(self, squares: Array, mapped: Array) -> Array:
        # Wilson and Hilferty's cube root makes ‖x‖² nearly Gaussian. Its median maps to 0.
        mapped[:, 0] = (np.cbrt(squares / self.n) - _median_root(self.n)) * np.sqrt(4.5 * self.n)
        return self._values(mapped)


def _median_root(n: int) -> float:
    return np.cbrt(2 * gammaincinv(n / 2, 0.5) / n)


def squared_length(coordinate: Array, n: int) -> Array:
    """‖x‖², from the hidden coordinate of a `Radial` function."""
    return n * (coordinate / np.sqrt(4.5 * n) + _median_root(n)) ** 3
