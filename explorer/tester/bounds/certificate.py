"""All the bounds of a round. They share one risk, so any sentence that joins them holds too."""

import numpy as np

from explorer.tester.bounds.bound import Bound, Name
from explorer.tester.bounds.confidence import BoundedMean
from explorer.tester.bounds.noise import DETAIL, DETAIL_TIME, Noise
from explorer.tester.bounds.spread import Spread
from explorer.tester.operators import AREA_PER_S
from explorer.tester.options import Options
from explorer.tester.scoring import Report

# Shares of the risk, which sum to 1. A bound with a larger share has a narrower margin.
RISKS = {
    "lower": 0.4,
    "noise": 0.22,
    "spread": 0.2,
    "distance": 0.08,
    "net": 0.04,
    "ceiling": 0.04,
    "constant": 0.02,
}
_MEASURED = 0.75  # of the noise bound: an estimate of the signal above this is no mere chance
_ASSUMED_S = 100  # of a class that sets no smoothness of its own
_ASSUMPTION = (
    f"detail finer than {DETAIL:g} of a standard deviation counts as noise, "
    f"and a witness is {_ASSUMED_S}-smooth"
)
_COVERED = f"no rougher than stripes {1 / (_ASSUMED_S * AREA_PER_S):.2f} wide ({_ASSUMED_S}-smooth)"
_CEILING: Name = "ceiling"
_TOO_FINE = "nothing: f has detail too fine to tell from noise, so only the ceiling bounds it"


class Certificate:
    """The evidence of one round. `least` holds the least upper bound so far for each k."""

    def __init__(self, options: Options, noise: Noise, least: dict[int, tuple[float, Name]]):
        self.noise = noise
        self.spread: Spread | None = None
        self.distance = BoundedMean(0, 2)  # of the stand-in from f's signal
        self.nets: dict[int, float] = {}  # bounds on the best correlation with the stand-in, by k
        self.suggested: float | None = None
        self._options, self._least = options, least

    def risks(self, report: Report) -> dict[str, float]:
        """A bound that is taken for each fit, or for each k, divides its share among them."""
        risks = {name: share * self._options.risk for name, share in RISKS.items()}
        risks["lower"] = RISKS["lower"] * self._options.score_risk / len(report.ks)
        for name in ("spread", "net"):
            risks[name] /= len(set(report.ks))
        return risks

    def bounds(self, report: Report) -> list[Bound]:
        """For each fit that was scored."""
        score, risks, witnesses = report.score, self.risks(report), self._options.witnesses
        ceiling = score.ceiling if score.independent else self.noise.ceiling
        least, most = ceiling.lower(risks["ceiling"] / 2), ceiling.upper(risks["ceiling"] / 2)
        tail = risks["constant"] / 2
        constant = max(score.mean.upper(tail), -score.mean.lower(tail))
        s = witnesses.smoothness
        too_fine = s is None and self.noise.too_fine
        assumes = _ASSUMPTION if s is None else "nothing but the class's own smoothness"
        # The upper bounds are on φ = P_ε f, and E[f·g] ≤ E[φ·g] + s√ε for an s-smooth g.
        detail = float((_ASSUMED_S if s is None else s) * np.sqrt(DETAIL_TIME))
        any_k = most if too_fine else min(self.noise.upper(risks["noise"]) + detail, most)
        measured = not too_fine and self.noise.signal > _MEASURED * any_k
        bounds = []
        for index, k in enumerate(report.ks):
            upper, name = (most, _CEILING) if too_fine else self._upper(k, any_k, detail, risks)
            upper = max(upper, score.means[index])  # which chance can lift above the truth
            farthest = score.distance(index, risks["lower"])
            if not witnesses.fixed_k:  # the class holds both constants
                farthest = min(farthest, 0.5)
            lower = (1 - 2 * farthest) * (least if farthest <= 0.5 else most)
            nearest = (1 - upper / least) / 2 if upper < least else 0.0
            lower = min(lower, max(score.means[index], 0))
            bound = Bound(
                correlation=(lower, upper),
                variance=(score.variance.interval(index)[0], 1.0),
                value=upper,
                name=name,
                covers=_COVERED if s is None and not witnesses.halfspaces and not too_fine else "",
                assumes=_TOO_FINE if too_fine else assumes,
                lower=lower,
                distance=(min(nearest, farthest), farthest),
                constant=constant,
                proved=score.independent and not witnesses.is_averaged(score.fits[index].link),
                signal=self.noise.signal if measured else any_k,
                measured=measured,
                suggested=None if too_fine else self.suggested,
            )
            bounds.append(bound)
        return bounds

    def _upper(
        self, k: int, any_k: float, detail: float, risks: dict[str, float]
    ) -> tuple[float, Name]:
        """The least of the three upper bounds, in this round or an earlier one."""
        found: list[tuple[float, Name]] = [self._least.get(k, (1.0, "noise")), (any_k, "noise")]
        if self.spread is not None:
            directions = 1 if self._options.witnesses.halfspaces else k
            found.append((self.spread.upper(directions, risks["spread"]) + detail, "spread"))
        if k in self.nets:
            distance = self.distance.upper(risks["distance"])
            found.append((self.nets[k] + distance + detail, "stand-in"))
        self._least[k] = min(found)
        return self._least[k]
