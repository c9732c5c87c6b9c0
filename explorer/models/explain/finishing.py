"""From the search's candidates to the explanation for one k."""

from dataclasses import replace

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.learning.junta import Junta
from explorer.models.explain.builder import ExplanationBuilder
from explorer.models.explain.explanation import Explanation
from explorer.models.explain.links import Sample
from explorer.models.explain.search import Candidate, Search
from explorer.models.explain.sparsity import Pruner, terms_in

_POLISH_STEPS, _LAST_STEPS, _REPLICATE_STEPS = 1200, 2500, 2700  # more fit better, and take longer
_REPLICATES = 2  # fits from other seeds. More would find rarer instabilities


class Finisher:
    """Given the `groups` of the columns, it looks for directions with few terms."""

    def __init__(
        self,
        builder: ExplanationBuilder,
        search: Search,
        groups: Array | None,
        rng: np.random.Generator,
    ) -> None:
        self._builder, self._search, self._rng = builder, search, rng
        self._fitter = replace(search.fitter, rng=rng, final_stage=True)
        self._pruner = None
        if groups is not None:
            self._pruner = Pruner(self._fitter, builder.space, builder.points, groups)

    def steps(self, k: int | None) -> Algorithm[Explanation]:
        """With k directions, of which those that add nothing are left at zero."""
        search, builder = self._search, self._builder
        best = search.worthwhile() if k is None else search.fewest(k)
        k = k or best.junta.k
        yield builder.build(builder.dense(best.junta), k)
        best = yield from self._improved(best, _POLISH_STEPS)
        yield builder.build(builder.dense(best.junta), k)
        if self._pruner is None:
            junta, scales = builder.dense(best.junta), None
        else:
            short = yield from self._pruner.sparsest(search, best)
            best = yield from self._improved(short, _LAST_STEPS)
            limit = search.tolerated(best.error, share=0.1)
            junta, scales = builder.formulas(
                best.junta, lambda rounded: search.judged(rounded).error <= limit
            )
        yield builder.build(junta, k, scales)
        replicates = []
        for _ in range(_REPLICATES):
            replicates.append((yield from self._replicate(best.junta)))
        return builder.build(junta, k, scales, replicates, search)

    def _improved(self, start: Candidate, steps: int) -> Algorithm[Candidate]:
        junta = yield from self._fitter.refit(self._search.training, start.junta, steps)
        return min(self._search.judged(junta), start, key=lambda one: one.error)

    def _replicate(self, like: Junta) -> Algorithm[Junta]:
        """The same kind of fit from scratch, on resampled real rows and their blends."""
        sample = _resampled(self._search.training, self._rng)
        junta = yield from self._fitter.from_scratch(sample, like, _REPLICATE_STEPS)
        if self._pruner is None:
            return self._builder.dense(junta)
        return (yield from self._pruner.down_to(junta, sample, terms_in(like)))


def _resampled(sample: Sample, rng: np.random.Generator) -> Sample:
    names, bases = np.unique(sample.bases, return_inverse=True)
    counts = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
    return sample.take(np.repeat(np.arange(len(bases)), counts[bases]))
