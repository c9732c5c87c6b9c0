"""Results, as users meet them: numbers, a summary and figures."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from explorer.core.checks import Array, Function, Link
from explorer.core.display import Lazy, Summarised, figure
from explorer.core.metadata import Optimum, metadata
from explorer.core.oracle import Algorithm, Oracle
from explorer.core.reading import Reading
from explorer.learning.frames import padded
from explorer.learning.junta import Junta
from explorer.questions import sentences
from explorer.questions.plane import Plane, sample_plane
from explorer.questions.scores import Score, Scores, Variance
from explorer.tester.bounds.bound import Bound
from explorer.tester.classes.juntas import Sign, regression_of
from explorer.tester.options import Options
from explorer.tester.scoring import SHOWN_POINTS, Report, Stage
from explorer.tester.spectrum import Spectrum

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_HIGH = 0.7  # of the way from a constant's score to the most: such a witness has its directions


class Checkpoint(NamedTuple):
    """The score of that moment's witness, on points that it had not seen."""

    queries: int
    stage: Stage
    score: Score


@dataclass(frozen=True, eq=False, repr=False)
class Result(Summarised):
    """What a run found: a witness, its score on fresh points, and the spectrum behind it.

    Its properties are what most people need. These parts lie behind them.

    Attributes:
        function, options: What was asked, with the defaults filled in.
        history: Each checkpoint's queries, stage and score. It ends with this one. The stages are
            "gradients", "search", "polish" and "certify", and a run's last is "score".
        spectrum: The gradients' PCA.
        span: The directions among which the search chose. None under the implicit method.
        fit: The function that the tester fitted, of the coordinates along the span.
        scores: All that was measured of it.
        bound: Under `certify`, the `.name` of the upper bound, and what it `.assumes`.
        boundary_points, normals: Points on f's boundary, and its unit normals there, as rows. For
            smooth values they are points and their gradients' directions. None if none were sought.
        borderline: In a list of witnesses, whether the interval leaves its place there in doubt.

    >>> result = explorer.estimate(explorer.functions.slab(n=10), k=1, queries=20_000)
    >>> result.subspace.shape, result.kept
    ((10, 1), 1)
    """

    function: Function
    options: Options
    history: tuple[Checkpoint, ...]
    spectrum: Spectrum
    span: Array | None
    fit: Junta
    scores: Scores
    bound: Bound | None
    boundary_points: Array | None
    normals: Array | None
    borderline: bool = False

    @property
    def queries(self) -> int:
        """The rows that f saw, scoring included."""
        return self.history[-1].queries

    @property
    def stage(self) -> Stage:
        return self.history[-1].stage

    @property
    def amounts(self) -> bool:
        """Whether f's values were read as amounts, so that `variance` is the score that counts."""
        return self.options.reading.amounts

    @property
    def score(self) -> Score:
        """The score that drove the run: `variance` for amounts, and otherwise the correlation."""
        return _driving(self.scores, self.amounts)

    @property
    def variance(self) -> Variance:
        """The share of f's variance that is `.explained`, and its `.lower` and `.upper` bounds."""
        return self.scores.variance

    @property
    def correlation(self) -> float | None:
        """The mean of f × witness. It and the next six are None for values outside [-1, 1]."""
        return self.scores.correlations and self.scores.correlations.witness.value

    @property
    def interval(self) -> tuple[float, float] | None:
        """The correlation's 95% interval."""
        return self.scores.correlations and self.scores.correlations.witness.interval

    @property
    def lower(self) -> float | None:
        """Under `certify`, the best possible correlation lies between this and `upper`."""
        return self.scores.correlations and self.scores.correlations.witness.lower

    @property
    def upper(self) -> float | None:
        """Under `certify`, no member of the class has a higher correlation."""
        return self.scores.correlations and self.scores.correlations.witness.upper

    @property
    def baseline(self) -> float | None:
        """|E f|, which is the best constant's correlation."""
        return self.scores.correlations and self.scores.correlations.baseline.value

    @property
    def ceiling(self) -> float | None:
        """E|f|, which no correlation passes."""
        return self.scores.correlations and self.scores.correlations.ceiling.value

    @property
    def sign_agreement(self) -> float | None:
        """Where f is not 0, how often the witness has its sign."""
        return self.scores.correlations and self.scores.correlations.agreement

    @property
    def converged(self) -> bool | None:
        """Whether the score's two bounds are within `tolerance`. None without one."""
        lower, upper, tolerance = self.score.lower, self.score.upper, self.options.tolerance
        if tolerance is None:
            return None
        return lower is not None and upper is not None and upper - lower <= tolerance

    @property
    def resolved(self) -> bool:
        """Whether the evidence shows that the run saw f's directions. If not, it may have missed.

        Either the score is near the most that is possible, or it beats a constant on directions
        that all stand clear of the spectrum's noise.
        """
        constant, most = sentences.limits(self)
        most = min(most, np.inf if self.score.upper is None else self.score.upper)
        slack = max((1 - _HIGH) * (most - constant), sentences.CLOSE * (self.bound is not None))
        if self.score.value >= most - slack:
            return True
        return sentences.beats_the_constant(self) and self.spectrum.resolves(self.used)

    @property
    def eigenvalues(self) -> Array:
        """The top of E[∇P_t f ∇P_t fᵀ]."""
        return self.spectrum.values

    @property
    def eigenvectors(self) -> Array | None:
        """Their directions, as columns. None under the implicit method."""
        return None if self.span is None else self.spectrum.vectors

    @property
    def noise_floor(self) -> float:
        """What sampling error alone can make an eigenvalue reach."""
        return self.spectrum.floor

    @property
    def kept(self) -> int:
        """How many eigenvalues clear the noise floor."""
        return self.spectrum.kept

    @property
    def used(self) -> int:
        """How many of its k coordinates the link reads. The others are padding."""
        return self.fit.k

    @cached_property
    def axes(self) -> Array:
        """The link's k axes, along the span. Each points to higher values, if the class allows."""
        values = self.scores.values / (self.options.reading.scale or 1)
        against = (values - values.mean()) @ self.fit.coordinates(self.scores.coordinates) < 0
        signs = np.where(against & (not self.options.witnesses.fixed_axes), -1, 1)
        return padded(self.fit.directions * signs, self.options.k)

    @property
    def subspace(self) -> Array | None:
        """The directions, as k orthonormal columns. None under the implicit method."""
        return None if self.span is None else self.span @ self.axes

    @property
    def regression(self) -> Link:
        """The estimate of E[f | U] on R^k, in f's own units."""
        link = partial(_restored, self.options.reading, regression_of(self.fit.link))
        return Junta(self.axes.T @ self.fit.directions, link)

    @property
    def link(self) -> Link:
        """The witness on R^k: `witness(X) = link(X @ subspace)`."""
        if not self.amounts:
            return Junta(self.axes.T @ self.fit.directions, self.fit.link)
        return Sign(self.regression) if self.scores.correlations else self.regression

    @property
    def witness(self) -> Link | None:
        """The function whose correlation is scored. Outside [-1, 1], it is the same as `predict`.

        None under the implicit method.
        """
        return None if self.subspace is None else Junta(self.subspace, self.link)

    @property
    def parameters(self) -> Array | None:
        """The witness's parameters, in your own family."""
        return self.options.witnesses.parameters(self.fit.link)

    @property
    def averaged(self) -> bool:
        """Whether the link is an average of members of the class (Definition 5.6)."""
        return self.options.witnesses.is_averaged(self.fit.link)

    @property
    def points(self) -> Array:
        """Some scored points, in the link's coordinates."""
        return self.scores.coordinates[:SHOWN_POINTS] @ self.axes

    @property
    def labels(self) -> Array:
        """The values of f at `points`."""
        return self.scores.values[:SHOWN_POINTS]

    def predict(self, rows: Any) -> Array:
        """The compressed function. It takes f's points, and gives f's labels or amounts."""
        values = Junta(self._subspace("predict"), self.regression if self.amounts else self.link)(
            rows
        )
        return self.options.reading.as_labels(values) if self.options.reading.labels else values

    @property
    def caveats(self) -> list[str]:
        """What a score under the Gaussian does not show of a user's model."""
        return []

    @property
    def sentence(self) -> str:
        """The finding, in plain words."""
        return f"{sentences.headline(self)} {sentences.details(self)}"

    def summary(self) -> str:
        rows = [f"  {name:<15}{text}" for name, text in self._table().items() if text]
        return "\n".join([sentences.headline(self), sentences.details(self), *self.caveats, *rows])

    def figure(self, panel: str) -> Figure:
        """One panel as a plotly figure.

        `panel` is "function", "gradients", "spectrum", "subspace", "subspace3d", "correlation"
        or, if the run found any, "normals".
        """
        plane = Lazy(lambda: Oracle(self.function).finish(plane_of(self)))
        return figure(panel, result=self, plane=plane)

    def _table(self) -> dict[str, str]:
        return sentences.rows(self)

    def _subspace(self, wanted: str) -> Array:
        if self.subspace is None:
            raise AttributeError(f".{wanted} needs directions. Use method='explicit'.")
        return self.subspace


def _restored(reading: Reading, link: Link, points: Array) -> Array:
    return reading.restored(link(points))


def _driving(scores: Scores, amounts: bool) -> Score:
    return scores.correlations.witness if scores.correlations and not amounts else scores.variance


def results_of(
    report: Report, f: Function, asked: Options, queries: int, earlier: list[Result]
) -> list[Result]:
    """One result for each fit that was scored. Their histories continue the `earlier` ones'."""
    ran, results = report.options, []
    asked = replace(ran, queries=asked.queries, rng=asked.rng)
    spectrum = report.spectrum.scaled(ran.reading.scale)
    for index, (fit, k) in enumerate(zip(report.score.fits, report.ks, strict=True)):
        options = replace(asked, k=k)
        bound = report.bounds[index] if report.bounds else None
        scores = Scores.of(report.score, index, asked.score_risk, bound)
        history = [Checkpoint(queries, report.stage, _driving(scores, ran.reading.amounts))]
        if earlier and earlier[0].options.reading is ran.reading:  # or the run has started again
            history[:0] = earlier[min(index, len(earlier) - 1)].history
        results.append(
            (metadata(f).result_type or Result)(
                f,
                options,
                tuple(history),
                spectrum,
                report.span,
                fit,
                scores,
                bound,
                *report.local_gradients,
            )
        )
    return results


def uphill(result: Result) -> Array:
    """For each eigenvector, the sign that points it towards larger values of f."""
    return np.where(result.spectrum.gradient_coordinates.mean(axis=0) < 0, -1, 1)


def hidden_by_cut(result: Result, kept: int) -> float:
    """√(kλ): the most correlation with P_t f that lies past `kept` eigenvectors (Lemma 3.2)."""
    if kept >= result.options.n:
        return 0.0
    left_out = result.eigenvalues[min(kept, len(result.eigenvalues) - 1)]
    return float(np.sqrt(result.options.k * (max(left_out, 0) + result.noise_floor)))


def known_optimum(result: Result) -> Optimum | None:
    """What a test function knows of the best `score` in the result's class."""
    options, known = result.options, metadata(result.function)
    if result.amounts:
        return known.variance_optimum(options.k)
    if options.restricted and options.among is None:  # none is known under `s` or `surface_area`
        return None
    return known.optimum(options.k, options.among)


def plane_of(result: Result) -> Algorithm[Plane]:
    """The function on its hidden plane, or else on that of the top two eigenvectors."""
    top = None if result.eigenvectors is None else (result.eigenvectors * uphill(result))[:, :2]
    sampling = sample_plane(result.function, result.options.n, result.options.t, top)
    return result.options.reading.as_signs(sampling)
