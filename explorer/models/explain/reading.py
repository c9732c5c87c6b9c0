"""From the model and its first answers to the target that is fitted."""

from typing import Any

from explorer.core.checks import Array
from explorer.inputs.base import Input
from explorer.models import answers, calling
from explorer.models.explain.record import Record
from explorer.models.explain.targets import Amounts, Labels, Probabilities, Target

_FEWEST_HELD, _FEWEST_FITTED = 2, 3  # answers: the least that give a variance, and a fit


class AnswerReader:
    """Holds the options of `explain` that are about the answers.

    Attributes:
        method: What to call on rows.
        column: What picks the wanted probability from a row of them, if one is wanted.
        guesses: Those that the latest `target` rests on.
    """

    def __init__(
        self, model: Any, output: answers.Kind | None, positive: Any, heavy_tails: bool | None
    ) -> None:
        if heavy_tails not in (None, True, False):
            raise TypeError(f"heavy_tails must be True, False or None, but it is {heavy_tails!r}.")
        self._model, self._output = model, output
        self._positive, self._heavy = positive, heavy_tails
        self.method = calling.method_of(model, output)
        self.column = self._probability if output == "probability" else None
        self.guesses: list[str] = []
        self._known = answers.classes_of(model)
        if self.column and self._known:
            answers.positive_class(self._known, positive)

    def target(self, source: Input, record: Record) -> Target:
        """It refuses answers that leave nothing to explain."""
        real, self.guesses = record.answers(real=True), []
        held = len(record.scored().answers)
        if held < _FEWEST_HELD or len(real) - held < _FEWEST_FITTED:
            cause = record.left_out or "raise queries"
            raise ValueError(
                f"Only {len(real)} rows have answers, too few to fit and score: {cause}."
            )
        scores = record.scores > 0 and not self.column
        if scores and self._output != "label":
            if self._output or source.several_outputs or answers.tagged_kind(self._model):
                raise ValueError(answers.SEVERAL_OUTPUTS)
            self.guesses.append(f"{answers.AS_SCORES} output='label' confirms this reading.")
        if len(set(real.tolist())) == 1:
            only = real.tolist()[0]
            gave = f"its highest score to class {only}" if scores else repr(only)
            advice = f"Include rows on which it answers otherwise. {answers.AS_SCORES * scores}"
            raise ValueError(
                f"The model gave {gave} for all {len(real):,} rows, so there is nothing to "
                f"explain. {advice.strip()}"
            )
        output = "label" if scores else self._output
        kind, guess = answers.output_kind(self._model, real, output, self._positive)
        self.guesses += [guess] if guess else []
        if self._heavy and kind in ("label", "probability"):
            raise ValueError(f"heavy_tails=True is for amounts, but each answer is a {kind}.")
        if kind == "label":
            return Labels.of(record.answers(), self._known, self._positive)
        if kind == "probability":
            answers.refuse_non_probabilities(record.answers())
            return Probabilities(0, 1, names=self._names(record.scores or 2))
        return self._amounts(real)

    def _amounts(self, real: Array) -> Amounts:
        if not answers.are_numbers(real):
            raise ValueError(f"output='value' needs numbers, but the model gave {real[0]!r}.")
        if self._positive is not None:
            raise ValueError("The model returns amounts, not classes. Leave out positive=.")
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

    def _probability(self, rows: Array) -> Array:
        return rows[:, self._place(rows.shape[1])[1]]

    def _names(self, count: int) -> list[str]:
        names, place = self._place(count)
        other = names[1 - place] if len(names) == 2 else f"not {names[place]}"
        return [str(other), str(names[place])]
