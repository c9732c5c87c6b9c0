"""The search for the junta that follows a model best, for each k. It makes no queries.

A network with many directions is a smooth version of the model. PCA of its gradients ranks those
directions. The weakest are cut, the network is refitted, and so on down to one. A linear model is
a candidate too. For amounts, so are a linear model of their logarithm, and polynomials.
"""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.inputs.base import Space
from explorer.learning import polynomial
from explorer.learning.junta import Junta
from explorer.models.explain.fitters import (
    AMPLE,
    POLYNOMIAL_ROWS,
    Fitter,
    dense,
    linear_fit,
    narrowed,
    polynomial_fit,
)
from explorer.models.explain.links import Sample
from explorer.models.explain.targets import Amounts, Target

MAX_K = 16
_WIDE_STEPS, _REFIT_STEPS = 2500, 500  # more steps fit better, and take longer
_VALIDATION = 0.15  # the share of the answers that is kept back, to choose among candidates
_FEW = 400  # with fewer exact answers none is kept back, and no network is a candidate
_MOST_DEGREE, _MOST_PARAMETERS = 7, 120  # of a polynomial; these bound its time
_SMOOTH = 0.02  # a polynomial can beat only a network whose error is already this small
PRICE = 0.01  # the error that a further direction must remove, if k is left to the search
# A simpler junta may add 0.02·√error, and 0.007 at most. Blends feel a missing term more than real
# rows do, so this is about 0.005 of fidelity.
_TOLERANCE, _MOST_TOLERANCE = 0.02, 0.007
_LEAST_TOLERANCE = 0.003  # for labels, where two fits of one junta differ by almost this much
_EXACT = 1e-10  # no smaller error is better: the points are in single precision


class Candidate(NamedTuple):
    junta: Junta
    error: float


class Search:
    """After `explore`, it has `candidates` for each k, and `linear` and `widest` fits.

    Its `price` is the error that it must remove, to be preferred to a search in a simpler `space`.
    """

    linear: Junta
    widest: Junta

    def __init__(
        self,
        space: Space,
        sample: Sample,
        target: Target,
        rng: np.random.Generator,
        price: float = 0,
        gradients: Array | None = None,
    ) -> None:
        self.space, self.target, self.price = space, target, price
        self.fitter, size = Fitter(target, rng, gradients), len(sample.values)
        self._few = target.polynomial and size < _FEW
        kept_back = rng.permutation(size) < (0 if self._few else int(_VALIDATION * size))
        self.training = sample.take(np.flatnonzero(~kept_back))
        self.validation = sample.take(np.flatnonzero(kept_back)) if kept_back.any() else sample
        self.candidates: list[Candidate] = []

    def start(self, widest: int) -> Algorithm[None]:
        """Fit the linear models, and one network."""
        sample = self.training
        yield
        self.linear = linear_fit(self.target.plain, sample)
        self.candidates.append(self.judged(self.linear))
        if isinstance(self.target, Amounts) and self.target.polynomial and sample.values.min() > 0:
            product = linear_fit(self.target.logarithmic(sample.values), sample)
            self.candidates.append(self.judged(product))
        self.widest = yield from self.fitter.network(sample, widest, _WIDE_STEPS)
        self.candidates.append(self.judged(self.widest))

    def explore(self) -> Algorithm[None]:
        yield from self.start(min(self.space.sources, MAX_K))
        sample, networks = self.training, self.candidates[-1:]
        for k in reversed(range(1, self.widest.k)):
            junta = narrowed(networks[-1].junta, sample, k)
            networks.append(
                self.judged((yield from self.fitter.refit(sample, junta, _REFIT_STEPS)))
            )
        self.candidates += networks[1:]
        for fit in reversed(networks if self.target.polynomial else []):
            if (self._few or fit.error < _SMOOTH) and self.best(fit.junta.k).error > _EXACT:
                yield from self._polynomials(fit.junta)

    def best(self, k: int = MAX_K) -> Candidate:
        """Of those with at most k directions. On a tie the earliest, which is the simplest."""
        return min((c for c in self.candidates if c.junta.k <= k), key=lambda c: c.error)

    def fewest(self, k: int = MAX_K) -> Candidate:
        """The candidate with the fewest directions that is as good as any with at most k."""
        limit = self.tolerated(self.best(k).error, share=0.3)
        return self.best(min(c.junta.k for c in self.candidates if c.error <= limit))

    def worthwhile(self) -> Candidate:
        """The candidate to report if k is left to the search."""
        allowed = (c for c in self.candidates if c.junta.k <= MAX_K)
        return min(allowed, key=lambda c: c.error + PRICE * c.junta.k)

    def tolerated(self, error: float, share: float = 1.0) -> float:
        """The largest error that counts as no worse, if this `share` of the tolerance is spent."""
        tolerance = min(_TOLERANCE * error**0.5, _MOST_TOLERANCE)
        if not self.target.continuous:
            tolerance = max(tolerance, _LEAST_TOLERANCE) + 2 / len(self.validation.values)
        return error + share * tolerance

    def judged(self, junta: Junta, on_training: bool = False) -> Candidate:
        """With its error on answers that it was not fitted to.

        With `on_training`, the training answers serve instead if they are ample. They are less
        noisy, and can only flatter the junta with more terms.
        """
        ample = on_training and len(self.training.values) >= AMPLE
        points, values, _ = self.training if ample else self.validation
        if not self._few:
            error = self.target.error(values, junta(points))
        elif junta.link.degree:
            # The error of leaving each run out, raised for the freedom that the search had.
            leverages = polynomial.leverages(dense(points), junta.directions, junta.link.scores)
            misses = self.target.distance(values, junta(points))
            error = np.mean((misses / np.maximum(1 - leverages, 1e-3)) ** 2)
            variance = self.target.scaled(values).var(axis=0).mean() or 1
            error /= max(1 - leverages.mean(), 1e-3) ** 2 * variance
        else:
            error = np.inf
        return Candidate(junta, max(float(np.nan_to_num(error, nan=np.inf)), _EXACT))

    def _polynomials(self, start: Junta) -> Algorithm[None]:
        """Raise the degree for as long as the answers can pay for it, and it helps."""
        (terms, k), errors = start.directions.shape, [np.inf, np.inf]
        most = min(_MOST_PARAMETERS, 2 / 3 * min(len(self.training.values), POLYNOMIAL_ROWS))
        for degree in range(2, _MOST_DEGREE + 1):
            if comb(degree + k, k) + k * (terms - k) > most:
                break
            yield
            start = polynomial_fit(self.target, self.training, start, degree)
            self.candidates.append(found := self.judged(start))
            # An odd or an even function gains only from every second degree.
            if found.error <= _EXACT or found.error > errors[-2]:
                break
            errors.append(found.error)


def preferred(searches: Sequence[Search], k: int | None) -> Search:
    """The one that does best with at most k directions, or with as many as are worthwhile."""

    def cost(search: Search) -> float:
        best = search.worthwhile() if k is None else search.best(k)
        return best.error + search.price + PRICE * best.junta.k * (k is None)

    return min(searches, key=cost)
