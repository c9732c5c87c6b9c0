"""Asking a user's model about an array of rows in its own units."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, Oracle
from explorer.inputs import tables
from explorer.models import answers, calling


def _no_hint(error: Exception | None) -> str:
    return ""


@dataclass(frozen=True)
class Caller:
    """A `RowSource` whose queries are the rows. `wrap` gives them the model's type."""

    wrap: Callable[[Array], Any]
    names: list[str]
    advice: str  # for a row on which the model fails
    hints: Callable[[Exception | None], str] = _no_hint

    def rows(self, queries: Array) -> Any:
        return self.wrap(queries.copy())

    def describe(self, query: Array) -> str:
        return f"{tables.describe(tables.read(query), self.names)}.\n{self.advice}"

    def hint(self, error: Exception | None) -> str:
        return self.hints(error)

    def ask(self, method: Callable[[Any], Any], rows: Array) -> Array:
        """The model's own answers, in one call. Every row must get one."""
        batches = [np.empty(0)]

        def keep(raw: Array, queries: Array) -> Array:
            if (missing := np.flatnonzero(answers.unanswered(raw))).size:
                raise ValueError(
                    f"The model returned NaN or a masked value for {len(missing):,} of "
                    f"{len(raw):,} rows, such as: {self.describe(queries[missing[:1]])}"
                )
            batches.append(raw)
            return np.zeros(len(raw))

        def request() -> Algorithm[None]:
            yield rows

        Oracle(calling.ModelBox(method, self, keep, batch_rows=len(rows))).finish(request())
        return batches[-1]
