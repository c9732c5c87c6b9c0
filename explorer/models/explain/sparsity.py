"""Directions with few terms: change the basis, drop the weakest terms, refit, and repeat."""

from dataclasses import replace
from itertools import permutations

import numpy as np
from scipy import linalg

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.inputs.base import Space
from explorer.learning.junta import Junta
from explorer.models.explain.fitters import Fitter, dense
from explorer.models.explain.links import Sample, turned
from explorer.models.explain.search import Candidate, Search

_STEPS = 400  # of each refit
_PIVOTS = 30  # a direction's largest terms, each of which may be cleared from another direction
_SWEEPS = 5  # over the pairs of directions, at most: more may clear more terms
_ROWS = 8000  # that measure each term: more are steadier, and take longer
_COMPARED = 200  # terms, at most, that can make up for one another: the time grows with its cube
_DAMPING = 1e-3  # more makes up less for a dropped term, and less trusts a near copy too far


class Pruner:
    """`points` are those of real rows, in `space`. `groups` has each column's group."""

    def __init__(self, fitter: Fitter, space: Space, points: Array, groups: Array) -> None:
        self._fitter = fitter
        terms = dense(points[:_ROWS]) + (0 if space.centre is None else space.centre)
        # A term is measured from a column's median, so the commonest level costs most to keep.
        self._sizes = np.sqrt((terms**2).mean(axis=0))[:, None] + 1e-9
        # A category's 0/1 terms sum to 1. Adding them all to a direction changes nothing.
        scales = np.array([term.scale for term in space.encoder.terms])
        sums = [scales * np.isin(range(len(scales)), family) for family in space.families(groups)]
        self._neutral = [one for one in sums if abs(points @ one).max() < 1e-4]

    def sparsest(self, search: Search, start: Candidate) -> Algorithm[Candidate]:
        """The fewest terms that are as good as `start`. After a failure, it drops half as many."""
        best = search.judged(self.rebased(start.junta), on_training=True)
        stride, limit = terms_in(best.junta), search.tolerated(best.error)
        while stride := min(stride, (terms_in(best.junta) - best.junta.k + 1) // 2):
            junta = self._pruned(best.junta, search.training, terms_in(best.junta) - stride)
            refitted = yield from self._fitter.refit(search.training, junta, _STEPS)
            # A brief refit is noisy, so it can spoil a fit that has lost only a tiny term.
            trials = [search.judged(self.rebased(j), on_training=True) for j in (refitted, junta)]
            trial = min(trials, key=lambda one: one.error)
            if trial.error <= limit:
                best = trial
            else:
                stride //= 2
        return search.judged(best.junta)

    def down_to(self, junta: Junta, sample: Sample, count: int) -> Algorithm[Junta]:
        """With `count` terms, whatever that costs."""
        junta = self.rebased(junta)
        for kept in (4 * count, 2 * count, 4 * count // 3, count):
            if kept < terms_in(junta):
                junta = self._pruned(junta, sample, kept)
                junta = self.rebased((yield from self._fitter.refit(sample, junta, _STEPS // 2)))
        return junta

    def rebased(self, junta: Junta) -> Junta:
        """The same function, on a basis with few large terms. It need not be orthogonal.

        This is Gaussian elimination. It subtracts a multiple of one direction from another
        whenever that lowers the sum of the roots of the terms' sizes.
        """
        k = junta.k
        basis = np.column_stack([junta.directions, *self._neutral]) * self._sizes
        mix = np.eye(basis.shape[1], k)  # the new directions, from the old and the neutral ones

        def eliminate(pairs: list[tuple[int, int]]) -> bool:
            changed = False
            for target, source in pairs:
                if multiple := _best_multiple(basis[:, target], basis[:, source]):
                    before = abs(basis[:, target])
                    basis[:, target] -= multiple * basis[:, source]
                    basis[abs(basis[:, target]) < 1e-9 * before, target] = 0
                    mix[:, target] -= multiple * (
                        mix[:, source] if source < k else np.eye(len(mix))[source]
                    )
                    changed = True
            return changed

        neutral = [(target, source) for target in range(k) for source in range(k, len(mix))]
        if junta.directions.all():  # start from the echelon form, with pivots that are far apart
            eliminate(neutral)
            pivots = linalg.qr(np.linalg.qr(basis[:, :k]).Q.T, pivoting=True)[2][:k]
            echelon = np.linalg.pinv(basis[pivots, :k])
            basis[:, :k], mix = basis[:, :k] @ echelon, mix @ echelon
            basis[pivots, :k] = np.eye(k)
        for _ in range(_SWEEPS):
            if not eliminate([*permutations(range(k), 2), *neutral]):
                break
        return replace(turned(junta, mix[:k]), directions=basis[:, :k] / self._sizes)

    def _pruned(self, junta: Junta, sample: Sample, kept: int) -> Junta:
        """With `kept` terms. Where there are too many to compare, the smallest go first."""
        sizes = abs(junta.directions * self._sizes)
        sizes /= np.linalg.norm(sizes, axis=0) + 1e-30
        sizes[sizes.argmax(axis=0), np.arange(junta.k)] = np.inf  # each direction keeps a term
        keep = np.zeros(sizes.shape, bool)
        keep.flat[np.argsort(-sizes, axis=None, kind="stable")[: max(kept, _COMPARED)]] = True
        junta = replace(junta, directions=junta.directions * keep)
        if terms_in(junta) <= kept:
            return junta
        return _backward_eliminated(junta, dense(sample.at_most(_ROWS).points), kept)


def terms_in(junta: Junta) -> int:
    return int(np.count_nonzero(junta.directions))


def _backward_eliminated(junta: Junta, points: Array, kept: int) -> Junta:
    """Drop the term that the others can best make up for, and repeat until `kept` are left.

    This is Hassibi and Stork's Optimal Brain Surgeon: backward elimination for the linearised fit.
    """
    terms, owners = np.nonzero(junta.directions)
    coordinates = junta.coordinates(points)
    deviations = coordinates.std(axis=0) + 1e-30
    slopes = junta.link.slopes(coordinates, np.diag(deviations))
    # Each point stands for one side of the answer: the steepest along each direction in turn.
    rows = np.arange(len(points))
    steepest = slopes[:, rows, abs(slopes[rows % junta.k, rows]).argmax(axis=1)].T / deviations
    jacobian = np.c_[points[:, terms] * steepest[:, owners], steepest]  # the link can shift too
    curvature = jacobian.T @ jacobian
    curvature += np.diag(_DAMPING * np.diag(curvature) + 1e-12)
    inverse = np.linalg.inv(curvature)[: len(terms), : len(terms)]

    weights, left = junta.directions[terms, owners].astype(float), np.ones(len(terms), bool)
    for _ in range(len(terms) - kept):
        spare = np.flatnonzero(left & (np.bincount(owners, left)[owners] > 1))
        drop = spare[np.argmin(weights[spare] ** 2 / np.diag(inverse)[spare])]
        change = inverse[:, drop] / inverse[drop, drop]
        weights -= weights[drop] * change
        inverse -= np.outer(change, inverse[drop])
        left[drop] = False
    directions = np.zeros_like(junta.directions)
    directions[terms, owners] = weights * left
    return replace(junta, directions=directions)


def _best_multiple(target: Array, source: Array) -> float:
    """How much of `source` to subtract from `target`, to clear one of its terms. Maybe none."""
    rows = np.flatnonzero(source)
    pivots = rows[np.argsort(-abs(source[rows]))[:_PIVOTS]]
    multiples = np.r_[0, target[pivots] / source[pivots]]
    costs = np.sqrt(abs(target[rows, None] - source[rows, None] * multiples)).sum(axis=0)
    return float(multiples[costs.argmin()]) if costs.min() < (1 - 1e-6) * costs[0] else 0.0
