"""The classes that a witness may come from. Each finds its locally best members."""

from explorer.tester.classes import bounded, families, halfspaces
from explorer.tester.classes.bounded import sign_of
from explorer.tester.operators import AREA_PER_S
from explorer.tester.options import Options
from explorer.tester.oracle import Algorithm
from explorer.tester.search import Evidence, Fit

__all__ = ["members", "sign_of"]


def members(evidence: Evidence, options: Options, k: int) -> Algorithm[list[Fit]]:
    """Local optima of the class that `options` names, on at most k directions, best first."""
    if isinstance(options.among, str):
        fits = yield from halfspaces.members(evidence, 1 if options.among == "halfspace" else k)
    elif options.among is not None:
        fits = yield from families.members(evidence, options.among, k, options.n)
    elif (s := options.s) is not None:
        fits = yield from bounded.members(evidence, k, bounded.smooth, s, s * AREA_PER_S)
    elif (area := options.surface_area) is not None:
        fits = yield from bounded.members(evidence, k, bounded.level_set, area, area)
    else:
        fits = [sign_of(mean) for mean in (yield from evidence.means(k))]
    return sorted(fits, key=lambda fit: -fit.merit)
