"""A simulator's inputs: independent draws from ranges and distributions, passed as keywords."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import qmc

from explorer.core.checks import Array
from explorer.inputs import repeats, tables
from explorer.inputs.base import Input, Space
from explorer.inputs.distributions import distributions
from explorer.inputs.options import InputOptions, Plan
from explorer.inputs.tables import MappingTable, Table

_RUNS_PER_INPUT, _FEWEST_RUNS = 20, 100  # the default budget, if each run is a call of its own
_SPARE_DRAWS = 2000  # never run; they set the inputs' scales, and supply blends
# What NumPy says when code for single numbers is given arrays.
_WANTS_SCALARS = re.compile("converted to (a )?(Python )?scalar|truth value of an array|ndarray")


class Simulator(Input):
    noun = "runs"
    default_queries = 20_000
    scores = False

    @staticmethod
    def accepts(X: Any, options: InputOptions) -> bool:
        return isinstance(X, Mapping)

    def description(self, whole: Space) -> str:
        return f"{tables.width(self.table):,} independent inputs"

    def function(self, method: Callable[..., Any]) -> Callable[[Any], Any]:
        return partial(with_keywords if self.vectorized else _run_by_run, method)

    def copies(self, runs: Table) -> Array | None:
        """Equal draws of a continuous input do not come by chance."""
        places = range(tables.width(runs))
        return None if self._discrete.all() else repeats.fingerprints(runs, places)

    def runs(self, blends: Array, earlier: Table | None) -> dict[str, Array]:
        inputs: dict[str, Array] = self.rows(blends)
        if earlier is None:
            return inputs
        places = tables.locate(earlier, list(inputs), range(len(inputs)), by_name=True)
        pairs = zip(inputs.items(), places, strict=True)
        return {name: np.r_[earlier.column(place), new] for (name, new), place in pairs}

    def hint(self, error: Exception | None) -> str:
        return scalars_hint(error) if self.vectorized else ""

    def _advice(self, blend: Array) -> str:
        return "To leave out such runs, return NaN for them, or name the exception in skip=."

    def _pool(self, X: Any) -> tuple[Table, Plan, None, None]:
        """Independent draws to score on, and a Latin hypercube to fit."""
        options, rng, inputs = self.options, self._rng, distributions(X)
        for name in ("features", "groups", "images", "image_shape"):
            if getattr(options, name) is not None:
                raise TypeError(f"{name}= is for a table, not for a simulator.")
        count, self.vectorized = len(inputs), options.vectorized
        self._discrete = np.array([one.discrete for one in inputs.values()])
        few = max(_RUNS_PER_INPUT * count, _FEWEST_RUNS)
        default = self.default_queries if self.vectorized else few
        plan = Plan.of(options, default, self.max_cells // count)
        design = qmc.LatinHypercube(count, rng=rng).random(plan.real)
        shares = np.r_[rng.random((plan.held, count)), design, rng.random((_SPARE_DRAWS, count))]
        pairs = zip(inputs.items(), shares.T, strict=True)
        draws = MappingTable({name: one.values(column) for (name, one), column in pairs})
        return draws, plan, None, None


def with_keywords(simulator: Callable[..., Any], inputs: Mapping[str, Array]) -> Any:
    return simulator(**inputs)


def _run_by_run(simulator: Callable[..., Any], inputs: Mapping[str, Array]) -> Any:
    """Call a simulator with single numbers."""
    runs = zip(*(values.tolist() for values in inputs.values()), strict=True)
    return [simulator(**dict(zip(inputs, run, strict=True))) for run in runs]


def scalars_hint(error: Exception | None) -> str:
    """Advice for a simulator that seems to be written for single numbers."""
    if error is not None and not _WANTS_SCALARS.search(str(error)):
        return ""
    return (
        "It got arrays of many runs. If it takes one at a time, use explorer.explain with "
        "vectorized=False."
    )
