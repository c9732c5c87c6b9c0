"""The paper's operators and algorithms, one at a time, under the paper's names.

Each sees `f` only through checked queries, and takes a seed as `rng`. `f` may give labels, or
any finite amounts. `docs/paper.md` lists where they depart from the paper.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array, Function, Seed
from explorer.core.oracle import Algorithm, Oracle, T
from explorer.core.reading import Contradiction, Reading
from explorer.learning.frames import orthonormal
from explorer.questions.api import options_of
from explorer.questions.options import dimension
from explorer.questions.result import Result, results_of
from explorer.tester import operators, projection
from explorer.tester.classes import epsilon_net
from explorer.tester.classes.epsilon_net import Parameters
from explorer.tester.goals import BEST
from explorer.tester.implicit import Implicit
from explorer.tester.methods import IMPLICIT
from explorer.tester.options import MAX_K, T_RANGE
from explorer.tester.samples import sample
from explorer.tester.spectrum import Spectrum, spectrum_size

_PILOT = 1000  # extra queries, which show whether f gives labels
_ROUGH, _MORE = 0.1, 20  # an estimate with a larger relative error gets this many times the samples

__all__ = [
    "average",
    "compute_inner_product",
    "hypothesis_test",
    "implicit_projection",
    "net_search",
    "noise_operator",
    "parameters",
    "project_on_gradient",
    "smoothness",
    "surface_area",
]


def noise_operator(
    f: Function, points: Any, *, t: float, samples: int = 2000, rng: Seed = 0
) -> Array:
    """P_t f(x) = E f(e⁻ᵗx + √(1 − e⁻²ᵗ)·y) at each row x of `points` (Definition 2.4).

    Returns:
        One value for each point, each a mean of `samples` queries.

    >>> f = lambda X: X[:, 0] > 0
    >>> explorer.paper.noise_operator(f, [[3, 0], [-3, 0]], t=0.1)
    array([ 1., -1.])
    >>> explorer.paper.noise_operator(lambda X: X[:, 0] ** 2, [[3]], t=np.log(2)).round()
    array([3.])
    """
    t, points = checks.number("t", t, 0, np.inf), _rows(f, points)
    arguments = points, t, _count(samples), _generator(rng)
    return _run(f, points.shape[1], operators.noise_operator, *arguments)


def average(
    f: Function, points: Any, *, subspace: Any, samples: int = 2000, rng: Seed = 0
) -> Array:
    """A_E f(x): f averaged over the directions orthogonal to E (Definition 2.1).

    The columns of `subspace` span E.

    Returns:
        One value for each point, each a mean of `samples` queries.

    >>> f = lambda X: X[:, 0] > 0
    >>> explorer.paper.average(f, [[0.1, 5]], subspace=[[1], [0]])
    array([1.])
    """
    points = _rows(f, points)
    frame = _frame(subspace, points.shape[1])
    return _run(f, len(frame), operators.average, points, frame, _count(samples), _generator(rng))


def smoothness(f: Function, *, n: int | None = None, samples: int = 10_000, rng: Seed = 0) -> float:
    """Sm(f): the largest E|f − P_t f|/√t over all t (Definition 2.6).

    It lowers t until the ratio stops growing, and warns if it never does, as for noisy labels.

    Returns:
        An estimate of the smallest s for which f is s-smooth.

    >>> round(explorer.paper.smoothness(lambda X: X[:, 0] > 0, n=1), 1)  # 2√2/π
    0.9
    """
    return _roughness(operators.smoothness, f, dimension(f, n), _count(samples), _generator(rng))


def surface_area(
    f: Function, *, n: int | None = None, samples: int = 500_000, rng: Seed = 0
) -> float:
    """The Gaussian surface area of a ±1 function's boundary (Definition 2.7).

    It looks ever closer until the area stops growing, and warns if it never does.

    Returns:
        An estimate of the area Γ.

    >>> round(explorer.paper.surface_area(lambda X: X[:, 0] > 0, n=1), 1)  # 1/√(2π)
    0.4
    """
    n = dimension(f, n)
    if not Reading(_pilot(f, n)).labels:
        raise ValueError(
            "f gives amounts, but a surface area needs labels. Compare f with a level."
        )
    return _roughness(operators.surface_area, f, n, _count(samples), _generator(rng))


def compute_inner_product(
    f: Function, anchors: Any, *, t: float, eta: float = 0.3, samples: int = 50_000, rng: Seed = 0
) -> Array:
    """⟨∇P_t f(x), ∇P_t f(x′)⟩ for all rows x and x′ of `anchors`, up to O(η²) (Lemma 2.17).

    Returns:
        The Gram matrix. `eta` is η, the correlation of the two offsets in each of `samples` pairs.

    >>> f = lambda X: X[:, 0] > 0
    >>> explorer.paper.compute_inner_product(f, [[0, 0]], t=0.2).round(1)
    array([[1.3]])
    """
    anchors = _rows(f, anchors)
    arguments = anchors, _time(t), _count(samples), _eta(eta), _generator(rng)
    return _run(f, anchors.shape[1], projection.inner_products, *arguments)


def project_on_gradient(
    f: Function,
    anchors: Any,
    points: Any,
    *,
    t: float,
    eta: float = 0.2,
    samples: int = 5000,
    rng: Seed = 0,
) -> Array:
    """⟨∇P_t f(x), z⟩ up to O(η²), with a row per point z and a column per anchor x (Lemma 2.18).

    Returns:
        The matrix of projections. `eta` is η, the correlation of an offset with the point.

    >>> f = lambda X: X[:, 0] > 0
    >>> explorer.paper.project_on_gradient(f, [[0, 0]], [[1, 0]], t=0.2).round()
    array([[1.]])
    """
    anchors = _rows(f, anchors)
    points = checks.points(points, anchors.shape[1])
    arguments = anchors, points, _time(t), _count(samples) // 2, _eta(eta), _generator(rng)
    return _run(f, anchors.shape[1], projection.projections, *arguments).mean(axis=0)


@dataclass(frozen=True, eq=False, repr=False)
class Projection:
    """The output of Figure 1."""

    anchors: Array
    t: float
    _spectrum: Spectrum

    @property
    def eigenvalues(self) -> Array:
        """Of the gradients' covariance, which are those of their Gram matrix over M."""
        return self._spectrum.values

    @property
    def whitening(self) -> Array:
        """Ŵ: each row combines the anchors' gradients into one kept, unit direction."""
        return self._spectrum.vectors[:, : self._spectrum.kept].T


def implicit_projection(
    f: Function,
    *,
    n: int | None = None,
    t: float = IMPLICIT.longest_t,
    anchors: int = 64,
    samples: int = 4000,
    rng: Seed = 0,
) -> Projection:
    """Implicit projection (Figure 1). It costs 4·`anchors`·`samples` queries, whatever n is.

    Returns:
        A `Projection`, with the `.anchors`, their `.eigenvalues` and the `.whitening` Ŵ.

    >>> explorer.paper.implicit_projection(explorer.functions.slab(n=10)).whitening.shape
    (1, 64)
    """
    n, t, count = dimension(f, n), _time(t), checks.whole("anchors", anchors, 12, 1000)
    pairs, size, generator = _count(samples) // 16, spectrum_size(n, MAX_K), _generator(rng)

    def projected() -> Algorithm[Projection]:
        figure_1 = projection.ImplicitProjection(n, count, t, size, generator)
        spectrum = yield from figure_1.refine(batches=16, pairs=pairs)
        return Projection(figure_1.anchors, t, spectrum)

    return _run(f, n, projected)


def hypothesis_test(f: Function, projected: Projection, **options: Any) -> Result:
    """The best correlation with a class, within the span of `projected` (Theorems 1.3 and 4.3).

    Args:
        f, projected: A function, and what `implicit_projection` returned for it.
        options: `k`, `queries`, `rng` and the class, as for `estimate`.

    Returns:
        A `Result`, as from `estimate(f, method="implicit")`.

    >>> f = explorer.functions.halfspace(n=10)
    >>> projected = explorer.paper.implicit_projection(f, samples=1000)
    >>> explorer.paper.hypothesis_test(f, projected, k=1, queries=500_000).correlation > 0.9
    True
    """
    count, n = projected.anchors.shape
    checked = options_of(f, n=n, t=projected.t, method=IMPLICIT.name, **options)
    if checked.certify:
        raise ValueError("hypothesis_test has no upper bound. Use estimate(method='implicit').")
    reading, oracle = Reading(_pilot(f, n), checked.restricted), Oracle(f, options.get("executor"))
    spectrum = projected._spectrum.scaled(1 / (reading.scale or 1))
    test = Implicit(replace(checked, reading=reading), BEST, count)
    report = oracle.finish(reading.applied(test.hypothesis_test(projected.anchors, spectrum)))
    return results_of(report, f, checked, oracle.queries, [])[0]


class NetWinner(NamedTuple):
    """The best halfspace of a net, {x: x @ normal > threshold}, scored on fresh points."""

    correlation: float
    normal: Array
    threshold: float
    size: int  # of the net


def net_search(
    f: Function, subspace: Any, *, epsilon: float = 0.05, samples: int = 20_000, rng: Seed = 0
) -> NetWinner:
    """Try every halfspace of an ε-net on the span of `subspace`'s columns (section 5.3).

    It picks the winner on `samples` points, and scores it on as many others.

    Returns:
        A `NetWinner`: its `.correlation`, `.normal` and `.threshold`, and the net's `.size`.

    >>> explorer.paper.net_search(lambda X: X[:, 0] > 0, [[1], [0]]).correlation
    1.0
    """
    frame = _frame(subspace, dimension(f, len(subspace)))
    size = epsilon_net.halfspace_net_size(
        frame.shape[1], checks.number("epsilon", epsilon, 1e-6, 1)
    )
    epsilon_net.refuse_if_large(size)
    points, values = _run(f, len(frame), sample, frame, 2 * _count(samples), _generator(rng))
    winner = epsilon_net.best_in_halfspace_net(points[::2], values[::2], epsilon)
    correlation = float((winner(points[1::2]) * values[1::2]).mean())
    return NetWinner(correlation, frame @ winner.normals[:, 0], float(winner.thresholds[0]), size)


def parameters(*, k: int, s: float, epsilon: float) -> Parameters:
    """The parameters that the paper's proof sets, to put beside what a run really spent.

    Returns:
        Their base-10 logarithms, which print as a table.

    >>> round(explorer.paper.parameters(k=2, s=1, epsilon=0.1).log_anchors)
    30
    """
    k = checks.whole("k", k, 1, np.inf)
    s, epsilon = checks.number("s", s, 0.1, 1e6), checks.number("epsilon", epsilon, 1e-9, 1)
    return epsilon_net.proof_parameters(k, s, epsilon)


def _pilot(f: Function, n: int) -> Array:
    return Oracle(f).finish(sample(np.zeros((n, 1)), _PILOT, _generator(0)))[1]


def _run(f: Function, n: int, start: Callable[..., Algorithm[T]], *given: Any) -> T:
    """The algorithm sees the labels 0 and 1 as ±1, and any other values as they are.

    Zeros alone are taken as amounts, unless it measures the area of a boundary.
    """
    values = _pilot(f, n)
    if set(values) <= {0, 1} and (values.any() or start is operators.surface_area):
        with suppress(Contradiction):  # a third value shows that they are amounts
            return Oracle(f).finish(Reading(values).applied(start(*given)))
    return Oracle(f).finish(start(*given))


def _roughness(
    measure: Callable[..., Any], f: Function, n: int, samples: int, rng: np.random.Generator
) -> float:
    name, measured = measure.__name__.replace("_", " "), _run(f, n, measure, n, samples, rng)
    if measured.error > _ROUGH * measured.value:
        measured = _run(f, n, measure, n, _MORE * samples, rng)
    if not measured.settled:
        warnings.warn(
            f"The {name} has not settled: it was still growing at the finest scale, so the true "
            f"value is above {measured.value:.3g}. f has noisy labels, or very fine detail.",
            stacklevel=3,
        )
    elif measured.error > _ROUGH * measured.value:
        warnings.warn(
            f"The {name} rests on few points near f's boundary, and may be far off. Raise samples.",
            stacklevel=3,
        )
    return measured.value


def _rows(f: Function, points: Any) -> Array:
    points = np.atleast_2d(points)
    return checks.points(points, dimension(f, points.shape[1]))


def _frame(subspace: Any, n: int) -> Array:
    columns = np.asarray(subspace, dtype=float)
    if columns.ndim != 2 or len(columns) != n or np.linalg.matrix_rank(columns) < columns.shape[1]:
        raise ValueError(
            f"subspace has shape {columns.shape}. Pass {n} rows, with independent columns."
        )
    return orthonormal(columns)


def _count(samples: int) -> int:
    return checks.whole("samples", samples, 16, 10**8)


def _time(t: float) -> float:
    return checks.number("t", t, *T_RANGE)


def _eta(eta: float) -> float:
    return checks.number("eta", eta, 0.001, 1)


def _generator(rng: Seed) -> np.random.Generator:
    return np.random.default_rng(checks.seed(rng))
