"""From the model and its answers to the target that is fitted."""

from typing import Any

import numpy as np

from explorer.core.checks import Array
from explorer.models import answers, calling
from explorer.models.explain.record import Record, described
from explorer.models.explain.targets import Amounts, Labels, Probabilities, Target, Vectors
from explorer.models.layouts import MAX_AMOUNTS, Layout

_FEWEST_HELD, _FEWEST_FITTED = 2, 3  # answers: the least that give a variance, and a fit


class AnswerReader:
    """Holds the options of `explain` that are about the answers.

    `scores` says whether rows of numbers are likely to be scores for classes, if that is known.

    Attributes:
        method: What to call on rows.
        layout: That of the model's amounts, if it gives several.
        guesses: Those that the latest `target` rests on.
    """

    def __init__(
        self,
        model: Any,
        output: answers.Kind | None,
        positive: Any,
        heavy_tails: bool | None,
        scores: bool | None,
    ) -> None:
        if heavy_tails not in (None, True, False):
            raise TypeError(f"heavy_tails must be True, False or None, but it is {heavy_tails!r}.")
        self._model, self._output = model, output
        self._positive, self._heavy = positive, heavy_tails
        self.method = calling.method_of(model, output)
        self.layout: Layout | None = None
        self.guesses: list[str] = []
        self._likely, self._scores, self._about_rows = scores, 0, ""
        self._known = answers.classes_of(model)
        if output == "probability" and self._known:
            answers.positive_class(self._known, positive)

    def read(self, output: Any, count: int, hint: str = "") -> Array:
        """As `answers.read`. Of scores it keeps the highest's place, or one probability."""
        rows = answers.read(output, count, hint)
        if rows.ndim == 1 or (missing := answers.unanswered(rows)).all():
            return rows if rows.ndim == 1 else np.full(count, np.nan)
        if not (self.layout or self._scores):
            self._first_rows(Layout.of(output, rows), rows[~missing])
        answers.refuse_several_labels(rows[~missing], self.layout is None)
        if rows.shape[1] != (expected := len(self.layout.names) if self.layout else self._scores):
            raise ValueError(f"The model gave {expected} numbers for a row, then {rows.shape[1]}.")
        rows = np.where(missing[:, None], np.nan, rows).astype(float)
        if self.layout:
            order = Layout.of(output, rows).names if self.layout.container == "dict" else None
            return rows[:, [order.index(name) for name in self.layout.names]] if order else rows
        if self._output == "probability":
            return rows[:, self._place(self._scores)[1]]
        places = rows.argmax(axis=1)
        return np.where(missing, np.array(None), places) if missing.any() else places

    def _first_rows(self, layout: Layout, rows: Array) -> None:
        """Decide whether a row of numbers is scores or amounts."""
        answers.refuse_several_labels(rows, scores=False)
        likely = self._likely if layout.container == "array" else False
        scores, self._about_rows = answers.are_scores(self._model, rows * 1.0, self._output, likely)
        if not scores and rows.shape[1] > MAX_AMOUNTS:
            raise ValueError(
                f"The model gave {rows.shape[1]:,} amounts for a row, past the limit of "
                f"{MAX_AMOUNTS:,}. Return fewer, such as every tenth point of a curve."
            )
        self._scores, self.layout = (rows.shape[1], None) if scores else (0, layout)

    def target(self, record: Record) -> Target:
        """It refuses answers that leave nothing to explain."""
        real, self.guesses = record.answers(real=True), [*filter(None, [self._about_rows])]
        held = len(record.scored().answers)
        if held < _FEWEST_HELD or len(real) - held < _FEWEST_FITTED:
            cause = described(record.left_out) or "raise queries"
            raise ValueError(
                f"Only {len(real)} rows have answers, too few to fit and score: {cause}."
            )
        scores = self._scores > 0 and self._output != "probability"
        if (real == real[0]).all():
            only = real.tolist()[0]
            gave = f"its highest score to class {only}" if scores else f"{only!r:.80}"
            advice = f"Include rows on which it answers otherwise. {self._about_rows}"
            raise ValueError(
                f"The model gave {gave} for all {len(real):,} rows, so there is nothing to "
                f"explain. {advice.strip()}"
            )
        output = "label" if scores else "value" if self.layout else self._output
        kind, guess = answers.output_kind(self._model, real, output, self._positive)
        self.guesses += [guess] if guess else []
        if self._heavy and kind in ("label", "probability"):
            raise ValueError(f"heavy_tails=True is for amounts, but each answer is a {kind}.")
        if kind == "label":
            return Labels.of(record.answers(), self._known, self._positive)
        if kind == "probability":
            answers.refuse_non_probabilities(record.answers())
            return Probabilities(0, 1, names=self._names(self._scores or 2))
        return self._amounts(real)

    def _amounts(self, real: Array) -> Amounts:
        if not answers.are_numbers(real):
            raise ValueError(f"output='value' needs numbers, but the model gave {real[0]!r}.")
        if self._positive is not None:
            advice = self._about_rows or "Leave out positive=."
            raise ValueError(f"The model returns amounts, not classes. {advice}")
        if self.layout:
            amounts: Amounts = Vectors.laid_out(real, self.layout, self._heavy)
        else:
            amounts = Amounts.of(real.astype(float), self._heavy)
        if amounts.heavy and self._heavy is None:
            self.guesses.append(
                "The amounts have heavy tails, and so are fitted and scored through asinh; "
                "heavy_tails=False uses them as they are."
            )
        return amounts

    def _place(self, count: int) -> tuple[list[Any], int]:
        """The names of `count` classes, and the place of the one whose probability is wanted."""
        names = self._known or list(range(count))
        return names, names.index(answers.positive_class(names, self._positive))

    def _names(self, count: int) -> list[str]:
        names, place = self._place(count)
        other = names[1 - place] if len(names) == 2 else f"not {names[place]}"
        return [str(other), str(names[place])]
