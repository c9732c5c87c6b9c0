"""From what the tester reports at a checkpoint to results."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array, Function, Link
from explorer.learning.frames import padded
from explorer.questions.result import Checkpoint, Result
from explorer.questions.sentences import CLOSE
from explorer.tester.bounds.bound import Bound
from explorer.tester.options import Options
from explorer.tester.scoring import CEILING, MEAN, SHOWN_POINTS, Report

_HIGH = 0.7  # of the most that a function could score: such a witness has found its directions


@dataclass(frozen=True, eq=False)
class PaddedLink:
    """A link on R^k that reads only its first coordinates, times `signs`. NaN gives NaN."""

    link: Link
    signs: Array
    k: int

    def __call__(self, points: Array) -> Array:
        read = checks.points(points, self.k)[:, : len(self.signs)] * self.signs
        known = np.isfinite(read).all(axis=1)
        return np.where(known, self.link(np.where(known[:, None], read, 0)), np.nan)


def results_of(
    report: Report, f: Function, asked: Options, queries: int, earlier: list[Result]
) -> list[Result]:
    """One result for each fit that was scored. Their histories continue the `earlier` ones'."""
    stage, score, spectrum, span = report.stage, report.score, report.spectrum, report.span
    *correlations, mean, ceiling = score.means
    coordinates, labels = score.shown
    boundary_points, normals = report.local_gradients or (None, None)
    results = []
    for index, (fit, correlation) in enumerate(zip(score.fits, correlations, strict=True)):
        options = replace(asked, k=fit.k or asked.k, t=report.t)
        # Point each direction towards the +1 side, unless the class fixes the link's axes.
        against = (labels - mean) @ coordinates @ fit.frame < 0
        signs = np.where(against & (not options.witnesses.fixed_axes), -1, 1)
        frame = padded(fit.frame * signs, options.k)
        interval = score.interval(index, asked.score_risk)
        before = earlier[min(index, len(earlier) - 1)] if earlier else None
        history, uppers = (before.history, before.uppers) if before else ((), ())
        bound = report.bounds[index] if report.bounds else None
        result = Result(
            function=f,
            options=options,
            stage=stage,
            queries=queries,
            history=(*history, Checkpoint(queries, correlation, interval[0], interval[1], stage)),
            correlation=correlation,
            interval=interval,
            sign_agreement=score.agreements[index],
            baseline_agreement=score.agreements[-1],
            baseline=abs(mean),
            baseline_interval=_of_size(*score.interval(MEAN, asked.score_risk)),
            ceiling=ceiling,
            ceiling_interval=_of_size(*score.interval(CEILING, asked.score_risk)),
            bound=bound,
            uppers=(*uppers, bound.value) if bound else (),
            eigenvalues=spectrum.values,
            eigenvalue_errors=spectrum.errors,
            noise_floor=spectrum.floor,
            kept=spectrum.kept,
            resolved=bool(spectrum.resolves(options.k, options.t, ceiling))
            or _is_high(correlation, ceiling, bound),
            blur=spectrum.blur,
            link=PaddedLink(fit.link, signs, options.k),
            regression=PaddedLink(fit.mean or fit.link, signs, options.k),
            used=fit.frame.shape[1],
            averaged=fit.averaged,
            member=fit.member,
            parameters=fit.parameters,
            points=coordinates[:SHOWN_POINTS] @ frame,
            labels=labels[:SHOWN_POINTS],
            gradient_coordinates=spectrum.gradient_coordinates,
            subspace=None if span is None else span @ frame,
            eigenvectors=None if span is None else spectrum.vectors,
            gradients=spectrum.gradients,
            anchors=spectrum.anchors,
            gram=spectrum.gram,
            boundary_points=boundary_points,
            normals=normals,
            link_axes=frame if span is None else None,
        )
        results.append(result)
    return results


def _of_size(low: float, high: float) -> tuple[float, float]:
    """The interval of |x|, from that of x."""
    return max(low, -high, 0.0), max(high, -low)


def _is_high(correlation: float, ceiling: float, bound: Bound | None) -> bool:
    """Whether a score is high, or meets its bound, whatever the spectrum shows."""
    most = ceiling if bound is None else min(bound.value, ceiling)
    return correlation > min(_HIGH * most, most - CLOSE * ceiling)
