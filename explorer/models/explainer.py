"""`explain` as a `Run`, for the app."""

from typing import Any

from explorer.core.oracle import Algorithm, Failure, Oracle
from explorer.core.run import Run
from explorer.models.explaining import MAX_K, Explaining
from explorer.models.explanation import Explanation

__all__ = ["MAX_K", "Explainer"]


class Explainer:
    """Takes the options of `explain` but `k` and `progress`, and `paced`. Bad input raises here."""

    def __init__(self, model: Any, X: Any, **options: Any) -> None:
        self._inner = Explaining(model, X, **options)
        self.name = self._inner.name
        directions = "image" if self._inner.image_shape else "loadings"
        self.panels = (directions, "rows", "fidelity", "agreement", "eigenvalues")

    def run(self, k: int | None) -> Run[Explanation]:
        """A run for this k. It reuses every answer that an earlier run got."""
        inner, oracle = self._inner, Oracle(abs)
        inner.aim(k)

        def steps() -> Algorithm[Explanation]:
            while not inner.done:
                try:
                    report: Any = inner.found if inner.step() else inner.progress
                except Exception as error:
                    report = Failure(error)
                oracle.queries = inner.queries
                if not inner.done:
                    yield report
            assert inner.found is not None
            return inner.found

        return Run(oracle, steps(), inner.budget, lambda latest: inner.found)
