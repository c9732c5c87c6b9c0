"""How a model lays out several numbers for each row, so that `predict` can do the same."""

from collections.abc import Mapping
from math import prod
from typing import Any, NamedTuple, Self

import narwhals as nw
import numpy as np

from explorer.core.checks import Array
from explorer.inputs import tables

MAX_AMOUNTS = 1000  # in one answer


class Layout(NamedTuple):
    """Some parts in a `container`: "array", "tuple", "dict", or the library of a data frame."""

    container: str
    keys: list[Any]
    shapes: list[Any]  # of one row's share of each part

    @classmethod
    def of(cls, output: Any, answers: Array) -> Self:
        """The layout of a model's `output`, which was read as `answers`."""
        if parts := parts_of(output, len(answers)):
            shapes = [np.shape(part)[1:] for part in parts.values()]
            return cls("tuple" if isinstance(output, tuple) else "dict", [*parts], shapes)
        if isinstance(table := tables.read(output), tables.FrameTable):
            return cls(str(table.frame.implementation), table.names, [()] * len(table.names))
        return cls("array", [""], [table.shape[1:]])

    @property
    def sizes(self) -> list[int]:
        return [prod(shape) for shape in self.shapes]

    @property
    def names(self) -> list[str]:
        """One for each number, as in "stress" or "answer[3]"."""
        stems = [tables.text(key) for key in self.keys]
        stems = stems if self.container != "tuple" else [f"answer[{stem}]" for stem in stems]
        return [
            f"{stem or 'answer'}{list(place) or ''}"
            for stem, shape in zip(stems, self.shapes, strict=True)
            for place in np.ndindex(*shape)
        ]

    def restore(self, values: Array) -> Any:
        """(rows, numbers), as the model would give them."""
        blocks = zip(np.split(values, np.cumsum(self.sizes)[:-1], axis=1), self.shapes, strict=True)
        parts = [block.reshape(len(values), *shape) for block, shape in blocks]
        if self.container in ("array", "tuple"):
            return parts[0] if self.container == "array" else tuple(parts)
        named = dict(zip(self.keys, parts, strict=True))
        if self.container == "dict":
            return named
        return nw.from_dict(named, backend=self.container).to_native()  # type: ignore[arg-type]


def each_row(answers: Any) -> list[Any]:
    """Answers in any layout, as a list with one entry for each row."""
    if isinstance(answers, tuple):
        return [*zip(*map(each_row, answers), strict=True)]
    if isinstance(answers, np.ndarray):
        return answers.tolist()
    if isinstance(answers, dict):
        return [dict(zip(answers, row, strict=True)) for row in each_row((*answers.values(),))]
    return nw.from_native(answers).rows(named=True)


def parts_of(output: Any, count: int) -> dict[Any, Any]:
    """The parts of a mapping, of a list of mappings, or of a tuple of `count` answers each."""
    if isinstance(output, list) and (runs := [one for one in output if isinstance(one, Mapping)]):
        gaps = {key: np.full(np.shape(part), np.nan) for key, part in runs[0].items()}
        filled = [one if isinstance(one, Mapping) else gaps for one in output]
        output = {key: [one.get(key, gaps[key]) for one in filled] for key in gaps}
    if isinstance(output, tuple) and all(np.shape(part)[:1] == (count,) for part in output):
        return dict(enumerate(output))
    return dict(output) if isinstance(output, Mapping) else {}
