"""How many queries each stage of the explicit method gets."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from explorer.tester import budget
from explorer.tester.options import Options

LEAST_POLISHED = 300  # the smallest budget that gets adaptive queries

_LINK_HALVES_AT = 12  # inputs: a gradient's cost grows with n, and the link's does not

# Counts. More anchors steady the spectrum, and more offsets for each lower its noise floor.
_ANCHORS = (12, 48, 2048)  # the fewest; the fewest that an average budget gets; the most
_ANCHOR_FLOATS, _ANCHORS_THAT_FIT = 500_000, 64  # a cap on memory, which spares this many
_OFFSETS = 20  # times √n, for each anchor
_FEWEST_PAIRS = 16  # that an anchor keeps, where that takes fewer than the usual anchors
# More of each of these is more accurate, and takes longer.
_EARLY = (12, 6, 3)  # a checkpoint after one in each of these many anchors
_HELD_OUT = (500, 1500)  # see `ExplicitSchedule.held_out`
_HELD_OUT_FLOATS = 2**21


@dataclass(frozen=True)
class ExplicitSchedule:
    """How the budget is spent. It depends on the options alone."""

    polish: bool  # spends what the other stages leave
    anchors: tuple[int, ...]  # how many there are at each checkpoint
    offsets: int  # for each of an anchor's two estimates
    previewed: int  # points for an early fit
    reserved: int  # points that local gradients must leave for the search
    fitted: int  # points for the search
    refitted: int  # points for a second search, after the polish
    scored: int  # the fewest points for the last score
    held_out: tuple[int, int]  # of those, the ones that early and later checkpoints score on

    @classmethod
    def of(cls, options: Options, refit: bool) -> Self:
        queries, n = options.queries, options.n
        polish = options.polish and queries >= LEAST_POLISHED
        shares = budget.GRADIENTS.share, budget.GRADIENTS_IF_AMPLE.share
        cost = 1 if options.has_gradient else n  # of a gradient, roughly
        share = np.clip(shares[1] * queries / (budget.AMPLE * cost * max(options.k, 2)), *shares)
        pairs = int(queries * (share if polish else budget.GRADIENTS_UNPOLISHED.share) / 2)
        fewest, usual, most = _ANCHORS
        count = min(
            pairs // (_OFFSETS * np.sqrt(n)), max(_ANCHOR_FLOATS // n, _ANCHORS_THAT_FIT), most
        )
        count = int(max(count, min(pairs // _FEWEST_PAIRS, usual), min(fewest, queries // 8)))
        offsets = max(pairs // (2 * count), 1)
        if options.has_gradient:  # which has little noise, so each estimate is one query
            count, offsets = min(pairs, max(_ANCHOR_FLOATS // n, _ANCHORS_THAT_FIT), most), 1
        early = [count // part for part in _EARLY if count // part >= fewest]
        scored = budget.SCORE.of(queries)
        held = min(scored, max(_HELD_OUT_FLOATS // n, _HELD_OUT[0]))
        return cls(
            polish=polish,
            anchors=(*early, count),
            offsets=offsets,
            previewed=budget.PREVIEW.of(queries),
            reserved=budget.LINK.of(queries / (1 + n / _LINK_HALVES_AT)),
            fitted=(budget.SEARCH_BEFORE_POLISH if polish else budget.SEARCH).of(queries),
            refitted=budget.SEARCH.of(queries) if polish and refit else 0,
            scored=scored,
            held_out=(min(held, _HELD_OUT[0]), min(held, _HELD_OUT[1])),
        )
