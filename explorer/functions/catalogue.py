"""The test functions. Each definition under `@register` appears in the app, with its controls."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from scipy.stats import chi2

from explorer.core import checks
from explorer.core.checks import Array, Seed
from explorer.core.words import counted
from explorer.functions.drawing import BLANK, Drawing
from explorer.functions.noise import hashed
from explorer.functions.own import from_formula
from explorer.functions.planted import MOST_HIDDEN, Planted, Radial, squared_length
from explorer.functions.trained import MOST_STEPS, Trained

Builder = TypeVar("Builder", bound=Callable[..., Planted])


class Control(NamedTuple):
    """A slider for one keyword of a test function. It starts at that keyword's default."""

    title: str
    about: str
    low: float
    high: float
    step: float | None
    stops: tuple[int, ...] = ()  # that it moves through, in place of even steps


@dataclass(frozen=True)
class CatalogueEntry:
    """A test function, and the k that suits its defaults."""

    build: Callable[..., Planted]
    title: str
    about: str
    k: int
    controls: dict[str, Control]


CATALOGUE: dict[str, CatalogueEntry] = {}


def register(
    title: str, k: int, controls: dict[str, Control] | None = None
) -> Callable[[Builder], Builder]:
    """Add a test function to the catalogue. Its docstring's first line describes it."""

    def add(build: Builder) -> Builder:
        @wraps(build)
        def remembering(*arguments: Any, rng: Seed = 0, **keywords: Any) -> Planted:
            keywords["rng"] = checks.seed(rng)
            function = build(*arguments, **keywords)
            function.recipe = partial(remembering, *arguments, **keywords)
            return function

        about = (build.__doc__ or title).splitlines()[0]
        CATALOGUE[build.__name__] = CatalogueEntry(remembering, title, about, k, controls or {})
        return cast(Builder, remembering)

    return add


def _sign(inside: Any) -> Array:
    return 2.0 * inside - 1


def _count(k: int) -> int:
    return checks.whole("k", k, 1, MOST_HIDDEN)


_THRESHOLD = {
    "threshold": Control("Threshold", "How far the boundary is from the origin.", -2, 2, 0.1)
}
_HIDDEN = {"k": Control("Hidden directions", "How many directions f really depends on.", 1, 5, 1)}
_ANGLE = {"angle": Control("Angle", "Degrees between any two halfspaces' normals.", 20, 100, 5)}
_WIDTH = {
    "width": Control("Half-width", "How far each boundary is from the origin.", 0.1, 2.5, 0.025)
}
_FREQUENCY = {"frequency": Control("Frequency", "Higher means thinner stripes.", 1, 10, 0.5)}
_CHECKPOINTS = (0, 30, 100, 200, 300, 500, 1000, 2000, 5000, MOST_STEPS)
_STEPS = {"steps": Control("Training", "Its steps of training.", 0, MOST_STEPS, None, _CHECKPOINTS)}


@register("Halfspace", k=1, controls=_THRESHOLD)
def halfspace(n: int = 100, *, threshold: float = 0.0, rng: Seed = 0) -> Planted:
    """+1 on one side of a hidden plane.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.halfspace(n=10)
    <Halfspace in 10 dimensions>
    """
    threshold = checks.number("threshold", threshold, -10, 10)

    def known(k: int, among: Any) -> float | None:
        return 1.0 if among in ("halfspace", "intersection") else None

    return Planted("Halfspace", lambda u: _sign(u[:, 0] > threshold), 1, n, rng, known)


@register("Intersection", k=2, controls=_HIDDEN | _ANGLE | _THRESHOLD)
def intersection(
    n: int = 100, *, k: int = 2, angle: float = 90.0, threshold: float = 0.0, rng: Seed = 0
) -> Planted:
    """+1 inside all of several halfspaces.

    Every two normals are `angle` degrees apart.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.intersection(n=10)
    <Intersection of 2 in 10 dimensions>
    """
    count = _count(k)
    threshold = checks.number("threshold", threshold, -10, 10)
    widest = np.degrees(np.arccos(-1 / max(count - 1, 1)))
    cosine = np.cos(np.radians(checks.number("angle", angle, 1, int(np.ceil(widest - 1.001)))))
    normals = np.linalg.cholesky(cosine + (1 - cosine) * np.eye(count))

    def known(k: int, among: Any) -> float | None:
        if among == "intersection" and k >= count:
            return 1.0
        one_direction = among == "halfspace" or (k == 1 and among is None)
        return 0.75 if one_direction and (count, angle, threshold) == (2, 90, 0) else None

    def link(u: Array) -> Array:
        return _sign((normals @ u.T > threshold).all(axis=0))

    return Planted(f"Intersection of {count}", link, count, n, rng, known)


@register("Parity", k=2, controls=_HIDDEN)
def parity(n: int = 100, *, k: int = 2, rng: Seed = 0) -> Planted:
    """A checkerboard: the product of the signs along the hidden directions.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.parity(n=10)
    <Parity of 2 in 10 dimensions>
    """
    count = _count(k)

    def known(k: int, among: Any) -> float | None:
        if count == 2 and among == "halfspace":
            return 0.25
        return 0.5 if (count, k, among) == (2, 1, None) else None

    def link(u: Array) -> Array:
        return _sign(u.prod(axis=1) > 0)

    return Planted(f"Parity of {count}", link, count, n, rng, known)


@register("Majority", k=3, controls=_HIDDEN)
def majority(n: int = 100, *, k: int = 3, rng: Seed = 0) -> Planted:
    """+1 where more than half of several hidden coordinates are positive.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.majority(n=10)
    <Majority of 3 in 10 dimensions>
    """
    count = _count(k)
    return Planted(f"Majority of {count}", lambda u: _sign((u > 0).mean(1) > 0.5), count, n, rng)


@register("Random truth table", k=3, controls=_HIDDEN)
def truth_table(n: int = 100, *, k: int = 3, rng: Seed = 0) -> Planted:
    """A random rule on the signs of several hidden coordinates, each of which matters.

    It is never a majority, even with some signs flipped.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.truth_table(n=10)
    <Truth table of 3 in 10 dimensions>
    """
    count = _count(k)
    generator = np.random.default_rng([checks.seed(rng), count])
    table = np.ones((2,) * count)
    while not all(np.diff(table, axis=axis).any() for axis in range(count)) or _is_majority(table):
        table = generator.choice([-1.0, 1.0], table.shape)

    def link(u: Array) -> Array:
        return table[tuple((u.T > 0).astype(int))]

    return Planted(f"Truth table of {count}", link, count, n, rng)


def _is_majority(table: Array) -> bool:
    """Whether it follows a vote of several coordinates, each taken with its better sign."""
    signs = 2 * np.indices(table.shape).reshape(table.ndim, -1) - 1
    votes = np.sign(signs @ table.ravel()) @ signs
    return table.ndim > 1 and bool((votes * table.ravel() > 0).all())


@register("Slab", k=1, controls=_WIDTH)
def slab(n: int = 100, *, width: float = 0.6745, rng: Seed = 0) -> Planted:
    """+1 between two parallel hidden planes.

    They are `width` from the origin. The default holds half the mass.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.slab(n=10)
    <Slab in 10 dimensions>
    """
    width = checks.number("width", width, 0, 10)

    def known(k: int, among: Any) -> float | None:
        inside = float(chi2.cdf(width**2, 1))
        if among == "halfspace":
            return max(inside, 1 - 2 * inside)
        return 1.0 if among == "intersection" and k >= 2 else None

    return Planted("Slab", lambda u: _sign(abs(u[:, 0]) < width), 1, n, rng, known)


@register("Stripes", k=1, controls=_FREQUENCY)
def stripes(n: int = 100, *, frequency: float = 6.0, rng: Seed = 0) -> Planted:
    """Parallel bands along one hidden direction: sign(sin(frequency · u)).

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.stripes(n=10)
    <Stripes in 10 dimensions>
    """
    frequency = checks.number("frequency", frequency, 0, 1000)
    return Planted("Stripes", lambda u: _sign(np.sin(frequency * u[:, 0]) > 0), 1, n, rng)


@register("Decoy", k=1)
def decoy(n: int = 100, *, rng: Seed = 0) -> Planted:
    """0.55·sign(u) + 0.45·sign(sin 3v), on two hidden directions u and v.

    v has the steeper gradients, but u explains more.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.decoy(n=10)
    <Decoy in 10 dimensions>
    """

    def link(u: Array) -> Array:
        return 0.55 * _sign(u[:, 0] > 0) + 0.45 * _sign(np.sin(3 * u[:, 1]) > 0)

    def known(k: int, among: Any) -> float | None:
        return 0.55 if among in (None, "halfspace", "intersection") else None

    share = 0.55**2 / (0.55**2 + 0.45**2)
    return Planted("Decoy", link, 2, n, rng, known, ceiling=0.55, shares=lambda k: share)


@register("Ball (no junta)", k=2)
def ball(n: int = 100, *, rng: Seed = 0) -> Planted:
    """+1 outside the sphere that holds half the mass. All n directions matter equally.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.ball(n=10)
    <Ball in 10 dimensions>
    """

    def known(k: int, among: Any) -> float | None:
        if among is not None:
            return None
        if k >= n:
            return 1.0
        seen = chi2.ppf((np.arange(2000) + 0.5) / 2000, k)
        return float(abs(2 * chi2.cdf(chi2.median(n) - seen, n - k) - 1).mean())

    return Radial("Ball", lambda u: _sign(u[:, 0] > 0), 1, n, rng, known, junta=False)


@register("Coin flips (no junta)", k=2)
def coin_flips(n: int = 100, *, rng: Seed = 0) -> Planted:
    """A fair coin at every point: there is nothing to find.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.coin_flips(n=10)
    <Coin flips in 10 dimensions>
    """

    def link(u: Array) -> Array:
        return _sign(hashed(u[:, 0], stream=100) < 0.5)

    return Planted("Coin flips", link, 1, n, rng, lambda k, among: 0.0, junta=False)


@register("Draw your own", k=2)
def drawn(n: int = 100, *, drawing: str = BLANK, rng: Seed = 0) -> Planted:
    """A picture that you paint, on two hidden directions.

    `drawing` is the text that the app writes for it, in a link and in copied Python.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.drawn(n=10)
    <Your drawing in 10 dimensions>
    """
    return Planted("Your drawing", Drawing.from_text(drawing), 2, n, rng)


@register("Product", k=2)
def product(n: int = 100, *, rng: Seed = 0) -> Planted:
    """A saddle: the amount u·v, on two hidden directions u and v.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.product(n=10).optimum(1).value
    0.5
    """
    return Planted("Product", lambda u: u.prod(1), 2, n, rng, middle=None, shares=lambda k: 0.5)


@register("Waves", k=3, controls=_HIDDEN)
def waves(n: int = 100, *, k: int = 3, rng: Seed = 0) -> Planted:
    """A sum of ever weaker effects: sin(2u) + sin(2v)/2 + sin(2w)/3, and so on.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.waves(n=10)
    <Sum of 3 waves in 10 dimensions>
    """
    count = _count(k)
    heights = 1 / np.arange(1, count + 1)

    def link(u: Array) -> Array:
        return np.sin(2 * u) @ heights

    def shares(k: int) -> float:
        return float(np.sum(heights[:k] ** 2) / np.sum(heights**2))

    name = f"Sum of {counted(count, 'wave')}"
    return Planted(name, link, count, n, rng, middle=None, shares=shares)


@register("Bowl (no junta)", k=2)
def bowl(n: int = 100, *, rng: Seed = 0) -> Planted:
    """The squared distance from the origin. Any k directions explain k/n of its variance.

    Returns:
        A test function of `n` inputs, on hidden directions that `rng` draws.

    >>> explorer.functions.bowl(n=10).optimum(2).value
    0.2
    """

    def link(u: Array) -> Array:
        return squared_length(u[:, 0], n)

    return Radial("Bowl", link, 1, n, rng, junta=False, middle=None, shares=lambda k: k / n)


@register("Trained network", k=2, controls=_STEPS)
def trained_network(n: int = 100, *, steps: int = 300, rng: Seed = 0) -> Planted:
    """The logit of a small network, as it learns a checkerboard from noisy labels.

    It has 64 ReLUs, reads at most 30 directions, and takes `steps` steps of Adam on 2,000 labels
    of sign(u·v), of which a tenth are flipped. Its `.plane` is that of u and v.

    Returns:
        A test function of `n` inputs. `.train_accuracy` is on the labels that it learns from, and
        `.test_accuracy` on fresh, clean ones.

    >>> explorer.functions.trained_network(n=10, steps=100)
    <Network after 100 steps in 10 dimensions>
    """
    return Trained(n, checks.whole("steps", steps, 0, MOST_STEPS), checks.seed(rng))


CATALOGUE["formula"] = CatalogueEntry(
    from_formula, "Your formula", "What you type, on the hidden directions u, v and w.", 2, {}
)
