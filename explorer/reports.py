"""From what the tester reports at a checkpoint to results."""

from dataclasses import dataclass, replace

import numpy as np

from explorer import checks
from explorer.checks import Array, Function, Link
from explorer.result import Checkpoint, Result
from explorer.tester.frames import padded
from explorer.tester.options import Options
from explorer.tester.scoring import SHOWN_POINTS, Report


@dataclass(frozen=True, eq=False)
class PaddedLink:
    """A link on R^k that reads only its first coordinates, times `signs`."""

    link: Link
    signs: Array
    k: int

    def __call__(self, points: Array) -> Array:
        return self.link(checks.points(points, self.k)[:, : len(self.signs)] * self.signs)


def results_of(
    report: Report, f: Function, asked: Options, queries: int, earlier: list[Result]
) -> list[Result]:
    """One result for each fit that was scored. Their histories continue the `earlier` ones'."""
    stage, score, spectrum, span = report
    *correlations, mean, ceiling = score.means
    coordinates, labels = score.shown
    results = []
    for index, (fit, correlation) in enumerate(zip(score.fits, correlations, strict=True)):
        options = replace(asked, k=fit.k or asked.k)
        # Point each direction towards the +1 side, unless the class fixes the link's axes.
        against = (labels - mean) @ coordinates @ fit.frame < 0
        signs = np.where(against & (not options.witnesses.fixed_axes), -1, 1)
        frame = padded(fit.frame * signs, options.k)
        interval = score.interval(index)
        history = earlier[min(index, len(earlier) - 1)].history if earlier else ()
        result = Result(
            function=f,
            options=options,
            stage=stage,
            queries=queries,
            history=(*history, Checkpoint(queries, correlation, interval[0], interval[1], stage)),
            correlation=correlation,
            interval=interval,
            baseline=abs(mean),
            ceiling=ceiling,
            eigenvalues=spectrum.values,
            eigenvalue_errors=spectrum.errors,
            noise_floor=spectrum.floor,
            kept=spectrum.kept,
            resolved=bool(spectrum.resolves(options.k, options.t)),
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
            link_axes=frame if span is None else None,
        )
        results.append(result)
    return results
