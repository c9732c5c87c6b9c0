"""What other directions than a run's would have scored: those of its top plane, or within a cut.

Each link is of the run's own class, and is scored on points that it was not fitted on. But the user
compares many of them on the same points, so the scores are exploratory, and back no interval.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from explorer.core.checks import Array, Link
from explorer.core.oracle import Algorithm, Oracle
from explorer.learning.frames import orthonormal
from explorer.learning.junta import Junta
from explorer.learning.regression import regress
from explorer.questions.result import Result, uphill
from explorer.questions.scores import Scores
from explorer.tester.classes.juntas import witness_of
from explorer.tester.samples import sample
from explorer.tester.scoring import RunningScore
from explorer.tester.search import SubspaceSearch

ANGLES = np.arange(-30, 150, 2)  # degrees from the first eigenvector towards the second
_POINTS = 12_000  # and at most a tenth of the run's budget


@dataclass(frozen=True, eq=False)
class Alternatives:
    """Fresh values of f, with their points' coordinates along a result's eigenvectors."""

    result: Result
    eigenvectors: Array
    coordinates: Array
    values: Array
    _along: dict[float, Result] = field(default_factory=dict)
    _within: dict[int, Result] = field(default_factory=dict)

    @property
    def cost(self) -> str:
        return f"It took {len(self.values):,} extra queries."

    @property
    def curve(self) -> Array:
        """The score of the best link along each of `ANGLES`."""
        return np.array([self.along(angle).score.value for angle in ANGLES.tolist()])

    def along(self, degrees: float) -> Result:
        """As if the run had chosen this one direction of the top plane."""
        if degrees not in self._along:
            frame = np.array([[np.cos(np.radians(degrees))], [np.sin(np.radians(degrees))]])
            self._along[degrees] = self._refitted(frame)
        return self._along[degrees]

    def within(self, kept: int) -> Result:
        """As if the run had seen only the top `kept` eigenvectors.

        With room for the witness, its directions move to the nearest ones there (Lemma 5.8).
        """
        if kept not in self._within:
            self._within[kept] = max(self._candidates(kept), key=lambda result: result.score.value)
        return self._within[kept]

    def _candidates(self, kept: int) -> list[Result]:
        run = self.result
        assert run.subspace is not None
        if kept < run.used:
            return [self._refitted(np.eye(kept))]
        frame = orthonormal(self.eigenvectors[:, :kept].T @ run.subspace[:, : run.used])
        link = Junta(run.axes[:, : run.used].T @ run.fit.directions, run.fit.link)
        return [self._scored(Junta(frame, link), slice(None)), self._refitted(frame)]

    def _refitted(self, frame: Array) -> Result:
        run, held = self.result, len(self.values) // 2
        points, values = self.coordinates[held:, : len(frame)] @ frame, self.values[held:]
        link = Oracle(run.function).finish(_best_link(run, points, values))  # it makes no queries
        return self._scored(Junta(frame, link), slice(held))

    def _scored(self, fit: Junta, rows: slice) -> Result:
        """As if the run had found this witness, and scored it on these rows."""
        run, kept = self.result, len(fit.directions)
        score = RunningScore([fit], run.options.reading)
        score.add(self.coordinates[rows, :kept], self.values[rows])
        return replace(
            run,
            options=replace(run.options, k=fit.k, s=None, surface_area=None, among=None),
            span=self.eigenvectors[:, :kept],
            fit=fit,
            scores=Scores.of(score, 0, run.options.score_risk, None),
            bound=None,
        )


def alternatives(result: Result, with_curve: bool = False) -> Algorithm[Alternatives]:
    """`with_curve`, it fits every angle now, in short steps."""
    assert result.eigenvectors is not None
    eigenvectors = result.eigenvectors * uphill(result)
    rng = np.random.default_rng([result.options.rng, _POINTS])  # not the run's own points
    count = min(_POINTS, result.options.queries // 10)
    sampling = result.options.reading.applied(sample(eigenvectors, count, rng))
    found = Alternatives(result, eigenvectors, *(yield from sampling))
    for angle in ANGLES.tolist() if with_curve and eigenvectors.shape[1] > 1 else ():
        found.along(angle)
        yield
    return found


def _best_link(run: Result, points: Array, values: Array) -> Algorithm[Link]:
    """The member of the run's class that it would find, if it saw only these coordinates."""
    options, seen = run.options, points.shape[1]
    rng = np.random.default_rng(options.rng)
    if not options.restricted:
        regression = yield from regress(points, values, run.amounts, rng)
        return witness_of(Junta(np.eye(seen), regression.mean), run.amounts)
    widened = np.eye(seen, max(seen, options.k))
    search = SubspaceSearch(points @ widened, values, kept=seen, effort=1, rng=rng)
    fits = yield from options.witnesses.members(search, options.k)
    return Junta(widened, max(fits, key=lambda fit: fit.merit))
