"""From a fitted junta to an `Explanation`: its axes, its score and its loadings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.core.checks import Array
from explorer.models import calls, fidelity
from explorer.models.asking import Asker
from explorer.models.evidence import Evidence
from explorer.models.explanation import Explanation
from explorer.models.gradients import GradientSpectrum
from explorer.models.juntas import Junta
from explorer.models.plan import Plan
from explorer.models.pools import Space
from explorer.models.targets import Amounts, Labels
from explorer.models.tracing import Reading
from explorer.models.weighing import Scales

_WEIGHED_ROWS = 3000  # real rows that set the axes, and the columns' deviations
_SHOWN_ROWS = 400
_WAVERS = (
    "asked again, the model answered some rows differently. It may be random, or read the index "
    "or the rest of its batch. No direction can follow that part."
)


class Reporter:
    """`linear` is the baseline's fidelity. Without one, the junta is that baseline."""

    def __init__(
        self,
        name: str,
        plan: Plan,
        asker: Asker,
        evidence: Evidence,
        space: Space,
        target: Labels | Amounts,
        reading: Reading | None = None,
        spectrum: GradientSpectrum | None = None,
        linear: float | None = None,
        wavers: bool = False,
    ) -> None:
        self.risk = fidelity.RISK
        self.curve: dict[int, float] = {}
        self._name, self._asker, self._evidence = name, asker, evidence
        self._space, self._target, self._spectrum, self._linear = space, target, spectrum, linear
        rows = plan.pool.table.take(plan.pool.free[:_WEIGHED_ROWS])
        self._scales = Scales(space, rows, reading, plan.image_shape)
        self._points, self._answers = evidence.scored(space)
        self._notes: dict[str, str] = {}
        if plan.copies:
            self._notes["copies"] = f"{plan.copies:,} rows that copy others were left out"
        if asker.scores:
            self._notes["classes"] = f"the place of the model's highest answer. {calls.AS_SCORES}"
        if wavers:
            self._notes["not steady"] = _WAVERS

    def score(self, junta: Junta) -> fidelity.Score:
        junta = replace(junta, directions=self._scales.centred(junta.directions))
        return fidelity.score(junta, self._points, self._answers, self._target, self.risk)

    def compare(self, linear: Junta) -> None:
        """The baseline is the better of two linear models: on the real rows, and on all answers."""
        self._linear = max(self._linear or -np.inf, self.score(linear).value)

    def report(self, junta: Junta, k: int = 0, refits: Sequence[Array] = ()) -> Explanation:
        """With at least k directions. The report with `refits` is the last."""
        score, spectrum = self.score(junta), self._spectrum
        junta = replace(junta, directions=self._scales.centred(junta.directions))
        junta, importance = junta.ordered(self._scales.points)
        spare = max(k - junta.k, 0)
        junta = junta.extended(np.zeros((len(junta.directions), spare)))
        directions, offset = self._space.lift(junta.directions)
        points = self._points[:_SHOWN_ROWS]
        answers, predicted = self._answers[:_SHOWN_ROWS], junta.predict(points)
        if isinstance(self._target, Labels):
            answers, predicted = self._target.encode(answers), self._target.encode(predicted)
        return Explanation(
            name=self._name,
            score=score,
            linear=score.value if self._linear is None else self._linear,
            curve=self.curve or {junta.k: score.value},
            loadings=self._scales.loadings(
                junta.directions, np.pad(importance, (0, spare)), refits
            ),
            eigenvalues=spectrum.eigenvalues if spectrum else np.empty(0),
            noise_floor=spectrum.noise_floor if spectrum else 0.0,
            queries=self._asker.queries,
            left_out=self._asker.left_out + self._evidence.left_out,
            points=np.asarray(points @ junta.directions[:, :2], np.float32),
            answers=answers,
            predicted=predicted,
            finished=bool(refits),
            held_out=self._evidence.held_out,
            notes=self._notes,
            encoder=self._space.encoder,
            junta=replace(junta, directions=directions.astype(np.float32)),
            offset=offset,
            target=self._target,
        )
