"""The three bounds side by side. They share one risk, so the least of them holds."""

import numpy as np

from explorer.tester.bounds.bound import Bound, Name
from explorer.tester.bounds.noise import DETAIL, DETAIL_TIME, Noise
from explorer.tester.bounds.spread import Spread
from explorer.tester.bounds.standin import StandIn
from explorer.tester.options import Options

# Shares of the risk, which sum to 1.
_RISKS = {"noise": 0.3, "ceiling": 0.1, "spread": 0.35, "distance": 0.15, "net": 0.1}
_MEASURED = 0.75  # of the noise bound: an estimate of the signal above this is no mere chance
_ASSUMED_S = 100  # of a class that sets no smoothness of its own
_ASSUMPTION = (
    f"detail finer than {DETAIL:g} of a standard deviation counts as noise, "
    f"and a witness is {_ASSUMED_S}-smooth"
)
_TOO_FINE = "nothing: f has structure too fine to tell from noise, so only the ceiling bounds it"


class Certificate:
    """The evidence of one round. `least` holds the best bound so far for each k."""

    def __init__(self, options: Options, noise: Noise, least: dict[int, tuple[float, Name]]):
        self.noise = noise
        self.spread: Spread | None = None
        self.stand_in: StandIn | None = None
        self.nets: dict[int, float] = {}  # bounds on the stand-in's own optimum, by k
        self.suggested: float | None = None
        self.risks = {name: share * options.risk for name, share in _RISKS.items()}
        self._witnesses, self._least = options.witnesses, least

    def bound(self, k: int) -> Bound:
        risks, s = self.risks, self._witnesses.smoothness
        most = self.noise.ceiling.upper(risks["ceiling"] / 2)
        least = self.noise.ceiling.lower(risks["ceiling"] / 2)
        if s is None and self.noise.too_fine:
            return Bound(most, "ceiling", _TOO_FINE, most, False, least)
        # The bounds are on φ = P_ε f, and E[f·g] ≤ E[φ·g] + s√ε for an s-smooth g.
        detail = float((_ASSUMED_S if s is None else s) * np.sqrt(DETAIL_TIME))
        any_k = min(self.noise.upper(risks["noise"]) + detail, most)
        found: list[tuple[float, Name]] = [self._least.get(k, (1.0, "noise")), (any_k, "noise")]
        if self.spread is not None:
            directions = 1 if self._witnesses.halfspaces else k
            found.append((self.spread.upper(directions, risks["spread"]) + detail, "spread"))
        if self.stand_in is not None and k in self.nets:
            distance = self.stand_in.distance.upper(risks["distance"])
            found.append((self.nets[k] + distance + detail, "stand-in"))
        self._least[k] = value, name = min(found)
        assumes = _ASSUMPTION if s is None else "nothing but the class's own smoothness"
        measured = self.noise.signal > _MEASURED * any_k
        signal = self.noise.signal if measured else any_k
        return Bound(value, name, assumes, signal, measured, least, self.suggested)
