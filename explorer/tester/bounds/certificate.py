"""All the bounds of a round. They share one risk, so any sentence that joins them holds too."""

from dataclasses import replace

import numpy as np

from explorer.core.checks import Array
from explorer.tester.bounds.bound import Bound, Name
from explorer.tester.bounds.confidence import BoundedMean
from explorer.tester.bounds.noise import DETAIL, DETAIL_TIME, Noise
from explorer.tester.bounds.spread import Spread
from explorer.tester.operators import AREA_PER_S
from explorer.tester.options import MAX_K, Options
from explorer.tester.scoring import MEAN, Report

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
# Of the noise bound: a signal above this is no mere chance, nor a fit's score a mere part of it.
_MEASURED, _MEASURED_BY_FIT = 0.75, 0.6
_SHOWN = 0.01  # the risk at which neighbours show more signal than a fit explains
_NARROW = 0.1  # the width of an interval, under which a share of variance is well measured
_FEWEST_CENTRES = 40  # of neighbours: with fewer, an approximate margin on their share fails
_ASSUMED_S = 100  # of a class that sets no smoothness of its own
_ASSUMED_DETAIL = float(_ASSUMED_S * np.sqrt(DETAIL_TIME))  # what such a witness can gain from it
_ASSUMPTION = (
    f"detail finer than {DETAIL:g} of a standard deviation counts as noise, "
    f"and a witness is {_ASSUMED_S}-smooth"
)
_COVERED = f"no rougher than stripes {1 / (_ASSUMED_S * AREA_PER_S):.2f} wide ({_ASSUMED_S}-smooth)"
_CEILING: Name = "ceiling"
_TOO_FINE = "nothing: f has detail too fine to tell from noise, so only the ceiling bounds it"
_APPROXIMATE = f"f has no rare, huge values, and detail finer than {DETAIL:g} counts as noise"
_HEAVY = 0.2  # of what the upper bound allows: if one point carries more, the next may break it
_TOO_HEAVY = (
    "There are no bounds, since one point alone carries {:.0%} of the variance that was seen: f's "
    "tails are too heavy for this many queries. Raise the budget, or take a logarithm of f."
)
_CONSTANT = "There are no bounds, since f showed no variance."


class Certificate:
    """The evidence of one round. `least` holds the least upper bound so far for each k."""

    def __init__(self, options: Options, noise: Noise, least: dict[int, tuple[float, Name]]):
        self.noise = noise
        self.spread: Spread | None = None
        self.distance = BoundedMean(0, 2)  # of the stand-in from f's signal
        self.nets: dict[int, float] = {}  # bounds on the best correlation with the stand-in, by k
        self.stand_in: Spread | None = None  # in their place, if it has many directions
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
        bounds = self._on_correlation(report)
        if not self._options.reading.amounts:
            return bounds
        return [self._on_variance(report, index, bound) for index, bound in enumerate(bounds)]

    def _on_variance(self, report: Report, index: int, bound: Bound) -> Bound:
        """`bound`, with the share of variance as its score."""
        variance, noise = report.score.variance, self.noise
        any_k = self._noise_share()
        # The score's own variance divides it, so that their chance errors cancel.
        signal = 1 - (1 - noise.share.explained(0)) * noise.share.total / (variance.total or 1)
        scores = [variance.explained(each) for each in range(len(report.ks))]
        signal, measured = self._signal(report, signal, scores, any_k)
        lower, upper = bound.variance
        # The whole run meets a rare, huge value sooner than the score's points do.
        reading = self._options.reading
        in_run = reading.farthest**2 / (reading.count * (variance.total or 1) + reading.farthest**2)
        largest = max(variance.largest_share, in_run)
        withheld = _TOO_HEAVY.format(largest) if variance.total else _CONSTANT
        if lower is None or upper is None or largest > _HEAVY * upper:
            lower, upper = 0.0, 1.0
            bound = replace(bound, variance=(None, None), shares=(), withheld=withheld)
        return replace(
            bound,
            value=upper,
            name=_CEILING if noise.too_fine else "spread" if upper < any_k else "noise",
            assumes=_TOO_FINE if noise.too_fine else _APPROXIMATE,
            lower=lower,
            distance=(1 - upper, 1 - lower),
            constant=0.0,
            proved=False,
            signal=signal,
            measured=measured,
        )

    def _signal(
        self, report: Report, estimate: float, scores: list[float], any_k: float
    ) -> tuple[float, bool]:
        """What noise allows, and whether that was measured.

        The neighbours' `estimate` errs upwards. If they show no more variance than a well-measured
        fit may explain, that fit's score is the better estimate.
        """
        least, shown = _MEASURED, self.noise.share.interval(0, _SHOWN)[0]
        intervals = map(report.score.variance.interval, range(len(scores)))
        if any(shown <= high < low + _NARROW for low, high in intervals):
            least, estimate = _MEASURED_BY_FIT, max(scores)
        measured = not self.noise.too_fine and estimate > least * any_k
        return (estimate if measured else any_k), measured

    def _noise_share(self) -> float:
        """The share of variance that noise allows, at most."""
        most = self.noise.share.interval(0, self._options.risk / 2)[1] + _ASSUMED_DETAIL
        unknown = self.noise.too_fine or self.noise.ceiling.count < _FEWEST_CENTRES
        return 1.0 if unknown else min(most, 1.0)

    def _shares(self, report: Report, risks: dict[str, float]) -> Array:
        """Upper bounds on the share of variance of any function of 1, 2, … directions."""
        options, score = self._options, report.score
        ks = range(1, min(options.n, MAX_K) + 1)
        shares = np.ones(len(ks))
        if options.reading.amounts and self.spread:
            shares *= self.spread.shares(options.risk / 2 / len(set(report.ks)))
        elif not options.reading.amounts:
            tail = risks["constant"] / 2
            constant = max(score.mean.lower(tail), -score.mean.upper(tail), 0) ** 2
            most = max(score.variance.total + score.means[MEAN] ** 2 - constant, 1e-300)
            shares = (np.array([self._energy(k, risks) for k in ks]) - constant) / most
        shares = np.minimum.accumulate(shares[::-1])[::-1] + _ASSUMED_DETAIL
        return shares.clip(float(self.noise.too_fine), self._noise_share())

    def _energy(self, k: int, risks: dict[str, float]) -> float:
        """A bound on ‖A_E φ‖², which is also at most the best correlation."""
        found = [self.spread.upper(k, risks["spread"]) ** 2 if self.spread else 1.0]
        if self.stand_in:  # ‖A_E φ‖² = E[φ·A_E φ] ≤ ‖A_E h‖·‖A_E φ‖ + distance
            distance = self.distance.upper(risks["distance"])
            found.append(self.stand_in.upper(k, risks["net"]) ** 2 + 2 * distance)
        if k in self.nets and not self._options.witnesses.halfspaces:
            found.append(self.nets[k] + self.distance.upper(risks["distance"]))
        return min(found)

    def _on_correlation(self, report: Report) -> list[Bound]:
        """Those on the correlation have a meaning only if f's values lie in [-1, 1]."""
        score, risks, witnesses = report.score, self.risks(report), self._options.witnesses
        ceiling = score.ceiling if score.independent else self.noise.ceiling
        least, most = ceiling.lower(risks["ceiling"] / 2), ceiling.upper(risks["ceiling"] / 2)
        tail = risks["constant"] / 2
        constant = max(score.mean.upper(tail), -score.mean.lower(tail))
        s = witnesses.smoothness
        too_fine = s is None and self.noise.too_fine
        assumes = _ASSUMPTION if s is None else "nothing but the class's own smoothness"
        # The upper bounds are on φ = P_ε f, and E[f·g] ≤ E[φ·g] + s√ε for an s-smooth g.
        detail = _ASSUMED_DETAIL if s is None else float(s * np.sqrt(DETAIL_TIME))
        any_k = most if too_fine else min(self.noise.upper(risks["noise"]) + detail, most)
        signal, measured = self._signal(report, self.noise.signal, score.means[:MEAN], any_k)
        bounds, shares = [], self._shares(report, risks)
        for index, k in enumerate(report.ks):
            upper, name = (most, _CEILING) if too_fine else self._upper(k, any_k, detail, risks)
            upper = max(upper, score.means[index])  # which chance can lift above the truth
            farthest = score.distance(index, risks["lower"])
            if not witnesses.fixed_k:  # the class holds both constants
                farthest = min(farthest, 0.5)
            lower = (1 - 2 * farthest) * (least if farthest <= 0.5 else most)
            nearest = (1 - upper / least) / 2 if upper < least else 0.0
            lower = min(lower, max(score.means[index], 0))
            reached = score.variance.interval(index, self._options.risk / len(report.ks))[0]
            shares[k - 1 :] = shares[k - 1 :].clip(score.variance.explained(index))
            bound = Bound(
                correlation=(lower, upper) if score.reading.bounded else (None, None),
                variance=(reached, float(shares[k - 1])),
                shares=tuple(shares.tolist()),
                value=upper,
                name=name,
                covers=_COVERED if s is None and not witnesses.halfspaces and not too_fine else "",
                assumes=_TOO_FINE if too_fine else assumes,
                lower=lower,
                distance=(min(nearest, farthest), farthest),
                constant=constant,
                proved=score.independent and not witnesses.is_averaged(score.fits[index].link),
                signal=signal,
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
        directions = 1 if self._options.witnesses.halfspaces else k
        if self.spread and self._options.reading.bounded:
            found.append((self.spread.upper(directions, risks["spread"]) + detail, "spread"))
        if k in self.nets or self.stand_in:
            on_h = self.stand_in.upper(directions, risks["net"]) if self.stand_in else self.nets[k]
            found.append((on_h + self.distance.upper(risks["distance"]) + detail, "stand-in"))
        self._least[k] = min(found)
        return self._least[k]
