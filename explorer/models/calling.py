"""Calling a user's model through the oracle, and saying why it failed."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np

from explorer.core.calls import raised_by_f
from explorer.core.checks import Array
from explorer.core.oracle import BlackBox
from explorer.core.torch import TorchFunction, is_module
from explorer.models import answers


class RowSource(Protocol):
    """Turns queries into the rows that a model takes. Every `Input` is one."""

    def rows(self, queries: Array, /) -> Any: ...

    def describe(self, query: Array, /) -> str:
        """One row, and what to do about a model that fails on it."""

    def hint(self, error: Exception | None) -> str:
        """What else may explain an `error`, or without one a single answer to many rows."""


class ModelBox(BlackBox):
    """`keep` takes the answers that `read` finds and their queries, and gives a float for each."""

    task_rows = 1  # one run of a simulator may take minutes
    seeks_failing_row = True

    def __init__(
        self,
        function: Callable[[Any], Any],
        source: RowSource,
        keep: Callable[[Array, Array], Array],
        batch_rows: int = BlackBox.batch_rows,
        vectorized: bool = True,
        read: Callable[[Any, int, str], Array] = answers.read,
    ) -> None:
        super().__init__(function)
        self._source, self._keep, self._read = source, keep, read
        self.batch_rows, self.vectorized = batch_rows, vectorized

    def argument(self, queries: Array) -> Any:
        return self._source.rows(queries)

    def values(self, output: Any, queries: Array) -> Array:
        return self._keep(self._read(output, len(queries), self._source.hint(None)), queries)

    def error(self, error: Exception, queries: Array, failing: Array | None) -> Exception:
        name = type(error).__name__
        if name == "NotFittedError":
            return ValueError("The model is not fitted. Call its .fit(X, y) first.")
        if not raised_by_f(error):
            return ValueError(
                f"The executor raised {name}: {error}\nIf a worker died, the model may have "
                "crashed it. Which row did that is not known."
            )
        cause = self._source.hint(error) if len(queries) > 1 else ""
        if not cause and failing is not None:
            cause = f"It fails on the row: {self._source.describe(failing)}"
        cause = cause or f"It failed on {len(queries):,} rows, and none was seen to fail alone."
        return ValueError(f"The model raised {name}: {error}\n{cause}")


class GradientBox(BlackBox):
    """A module's gradients, each of a random contrast of its outputs, or of its only one."""

    def __init__(self, module: TorchFunction, source: RowSource) -> None:
        super().__init__(partial(_contrast_gradients, module))
        self._source = source

    def argument(self, queries: Array) -> Any:
        return self._source.rows(queries)

    def values(self, output: Any, queries: Array) -> Array:
        return output.reshape(len(queries), -1)


def _contrast_gradients(module: TorchFunction, rows: Any) -> Array:
    weights = np.random.default_rng(0).normal(size=(len(rows), module(rows[:1]).size))
    weights -= weights.mean(axis=1, keepdims=True) * (weights.shape[1] > 1)
    try:
        return module.gradient(rows, weights)
    except RuntimeError:  # autograd cannot pass through it
        return np.zeros(np.shape(rows))


def method_of(model: Any, output: answers.Kind | None = None) -> Callable[[Any], Any]:
    """What gives the model's own answers, or under that `output` its probabilities."""
    if isinstance(model, type):
        raise TypeError(f"The model is the class {model.__name__}. Pass a fitted instance of it.")
    if not (callable(model) or hasattr(model, "predict")):
        raise TypeError(f"The model is a {type(model).__name__}. Pass an estimator or a callable.")
    if is_module(model):
        return TorchFunction(model)
    if output == "probability" and hasattr(model, "predict_proba"):
        return model.predict_proba
    if output == "probability" and answers.tagged_kind(model) == "label":
        raise TypeError(f"output='probability' needs predict_proba, which {model!r} lacks.")
    if "xgboost" in sys.modules and isinstance(model, sys.modules["xgboost"].Booster):
        return partial(_booster_predict, model)
    return getattr(model, "predict", model)


def _booster_predict(booster: Any, rows: Any) -> Any:
    return booster.predict(sys.modules["xgboost"].DMatrix(rows, enable_categorical=True))


def name_of(model: Any, given: str | None = None) -> str:
    name = str(given or getattr(model, "__name__", type(model).__name__))
    return "model" if name == "<lambda>" else name
