"""Results, as users meet them: numbers, a summary and figures."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array, Function, Link
from explorer.core.display import Lazy, Summarised, figure
from explorer.core.loadings import Loadings
from explorer.core.metadata import Optimum, metadata
from explorer.core.oracle import Algorithm, Oracle
from explorer.core.words import percent
from explorer.questions import sentences
from explorer.questions.plane import Plane, sample_plane
from explorer.tester.bounds.bound import Bound
from explorer.tester.options import Options
from explorer.tester.scoring import Stage

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Checkpoint(NamedTuple):
    """One score: the witness of that moment, on points that it had not seen."""

    queries: int
    correlation: float
    low: float
    high: float
    stage: Stage


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Summarised):
    """What a run found: a witness, its score on fresh points, and the spectrum behind it.

    Attributes:
        function, options: What was asked, with the defaults filled in.
        stage: "gradients", "search", "polish" or "certify". A run's last result has "score".
        queries: The rows that f saw, scoring included.
        history: Each checkpoint's own score. It ends with this one.
        correlation, interval: The mean of f × witness on fresh points, and its 95% interval.
        sign_agreement, baseline_agreement: The share of those points where the witness has the
            sign of f, and where the best constant has. Points at which f is 0 are left out.
        baseline, ceiling: |E f|, which the best constant scores, and E|f|, which nothing passes.
        baseline_interval, ceiling_interval: Their 95% intervals.
        bound: Under `certify`, the `.name` of the bound that gave `upper`, and what it `.assumes`.
        uppers: Under `certify`, `upper` at each checkpoint of the history.
        borderline: In a list of witnesses, whether the interval leaves its place there in doubt.
        warning: What you should know about the values that f returned, if anything.
        eigenvalues, eigenvalue_errors: The top of E[∇P_t f ∇P_t fᵀ], and their standard errors.
        noise_floor, kept: What noise alone can reach, and how many eigenvalues clear it.
        resolved: False when a score is low, short of any bound, and the spectrum too noisy to tell.
        blur: Before polish, a direction of eigenvalue λ is known to an angle of atan √(blur/λ).
        link: The witness on R^k: `witness(X) = link(X @ subspace)`.
        regression: The estimate of E[f | u] whose sign is the link. Within a class, the link.
        used: How many of its k coordinates the link reads. The others are padding.
        averaged: Whether the link is an average of members of the class (Definition 5.6).
        member, parameters: The link's place in your list, and its parameters in your family.
        points, labels: Some scored points in the link's coordinates, and f at them.
        gradient_coordinates: Some sampled gradients, along the eigenvectors.
        subspace, eigenvectors: n × k, and n × len(eigenvalues). None under the implicit method.
        gradients: The rows of `gradient_coordinates`, in R^n. None under the implicit method.
        anchors: The points at which those gradients were taken. None under the implicit method.
        boundary_points, normals: Points on f's decision boundary and its unit normals there, as
            rows. For smooth values they are points and their gradients' directions. They have no
            rows if none were found, and are None if none were sought.
        gram: The gradients' inner products. None under the explicit method.
        link_axes: The link's axes along the eigenvectors. None under the explicit method.

    >>> result = explorer.estimate(explorer.functions.slab(n=10), k=1, queries=20_000)
    >>> result.subspace.shape, result.kept
    ((10, 1), 1)
    """

    function: Function
    options: Options
    stage: Stage
    queries: int
    history: tuple[Checkpoint, ...]
    correlation: float
    interval: tuple[float, float]
    sign_agreement: float
    baseline_agreement: float
    baseline: float
    baseline_interval: tuple[float, float]
    ceiling: float
    ceiling_interval: tuple[float, float]
    bound: Bound | None
    uppers: tuple[float, ...]
    borderline: bool = False
    warning: str = ""
    eigenvalues: Array
    eigenvalue_errors: Array
    noise_floor: float
    kept: int
    resolved: bool
    blur: float
    link: Link
    regression: Link
    used: int
    averaged: bool
    member: int | None
    parameters: Array | None
    points: Array
    labels: Array
    gradient_coordinates: Array
    subspace: Array | None
    eigenvectors: Array | None
    gradients: Array | None
    anchors: Array | None
    boundary_points: Array | None
    normals: Array | None
    gram: Array | None
    link_axes: Array | None

    @property
    def lower(self) -> float | None:
        """The best possible correlation lies between this and `upper`, with 95% confidence."""
        return None if self.bound is None else self.bound.lower

    @property
    def upper(self) -> float | None:
        """No member of the class scores more. Like `lower`, it is None without `certify`."""
        return None if self.bound is None else self.bound.value

    @property
    def converged(self) -> bool | None:
        """Whether `lower` and `upper` are within `tolerance`. None without one."""
        if self.bound is None or self.options.tolerance is None:
            return None
        return self.bound.value - self.bound.lower <= self.options.tolerance

    @property
    def witness(self) -> Link | None:
        """The function of k directions that was found. None under the implicit method."""
        return None if self.subspace is None else partial(_witness, self.link, self.subspace)

    @property
    def loadings(self) -> Loadings:
        """The directions that the link uses, on the named features of a user's model."""
        return metadata(self.function).loadings(self._subspace("loadings")[:, : self.used])

    def predict(self, rows: Any) -> Array:
        """The compressed model: original rows in, and the model's own labels or amounts out."""
        subspace, model = self._subspace("predict"), metadata(self.function)
        return model.predict(rows, lambda x: self.regression(x @ subspace), self.options.restricted)

    @property
    def agreement(self) -> float | None:
        """How often the witness takes the model's side on the user's own rows, if there are any."""
        rows = metadata(self.function).user_rows
        if rows is None or self.subspace is None or not len(rows[1]):
            return None
        return float(np.mean((self.link(rows[0] @ self.subspace) >= 0) == (rows[1] > 0)))

    @property
    def sentence(self) -> str:
        """The finding, in plain words: first the agreement, and then the correlation."""
        return f"{sentences.headline(self)} {sentences.details(self)}"

    @property
    def caveats(self) -> list[str]:
        """For a user's model: where the Gaussian misrepresents it, and what is not scored."""
        return metadata(self.function).caveats(self.labels)

    def summary(self) -> str:
        options = self.options
        eigenvalues = ", ".join(f"{value:.3g}" for value in self.eigenvalues[: options.k + 2])
        rows = sentences.scores(self)
        if metadata(self.function).is_model:
            rows["scored on"] = " against ".join(metadata(self.function).sides[::-1])
        if (agreement := self.agreement) is not None:
            rows["your rows"] = f"the witness agrees with the model on {percent(agreement, 1)}"
        rows["eigenvalues"] = (
            f"{eigenvalues}; {self.kept} above the noise floor of {self.noise_floor:.2g}"
        )
        rows["witness"] = self._class_name()
        if options.measures_t:
            rows["t"] = f"{options.t:.2g}, chosen for this function"
        if not self.resolved:
            rows["unresolved"] = "too few queries to see the directions; a low score proves nothing"
        lines = [f"  {name:<15}{text}" for name, text in rows.items()]
        words = [sentences.headline(self), sentences.details(self), *self.caveats]
        return "\n".join([*words, *lines])

    def figure(self, panel: str) -> Figure:
        """One panel as a plotly figure.

        `panel` is "function", "gradients", "spectrum", "subspace", "subspace3d", "correlation"
        or, if the run found any, "normals".
        """
        plane = Lazy(lambda: Oracle(self.function).finish(plane_of(self)))
        return figure(panel, result=self, plane=plane)

    def _subspace(self, wanted: str) -> Array:
        if self.subspace is None:
            raise AttributeError(f".{wanted} needs directions. Use method='explicit'.")
        return self.subspace

    def _class_name(self) -> str:
        name = self.options.witnesses.describe(self.options.k, self.member)
        if self.parameters is not None and self.parameters.size:
            name += f" with parameters {self.parameters.round(3).tolist()}"
        return name + (", averaged over directions outside the subspace" if self.averaged else "")


def _witness(link: Link, subspace: Array, points: Array) -> Array:
    return link(checks.points(points, len(subspace)) @ subspace)


def uphill(result: Result) -> Array:
    """For each eigenvector, the sign that points it towards larger values of f."""
    return np.where(result.gradient_coordinates.mean(axis=0) < 0, -1, 1)


def hidden_by_cut(result: Result, kept: int) -> float:
    """√(kλ): the most correlation with P_t f that lies past `kept` eigenvectors (Lemma 3.2)."""
    if kept >= result.options.n:
        return 0.0
    left_out = result.eigenvalues[min(kept, len(result.eigenvalues) - 1)]
    return float(np.sqrt(result.options.k * (max(left_out, 0) + result.noise_floor)))


def known_optimum(result: Result) -> Optimum | None:
    """What a test function knows of the best correlation in the result's class."""
    options = result.options
    if options.restricted and options.among is None:  # none is known under `s` or `surface_area`
        return None
    return metadata(result.function).optimum(options.k, options.among)


def plane_of(result: Result) -> Algorithm[Plane]:
    """The function on its hidden plane, or else on that of the top two eigenvectors."""
    top = None if result.eigenvectors is None else (result.eigenvectors * uphill(result))[:, :2]
    return sample_plane(result.function, result.options.n, result.options.t, top)
