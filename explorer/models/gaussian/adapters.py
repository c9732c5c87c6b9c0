"""Users' models and simulators, as functions of Gaussian coordinates."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np

from explorer.core.checks import Array
from explorer.inputs import blends, tables
from explorer.inputs.base import Input, input_for
from explorer.inputs.options import InputOptions
from explorer.models import calling
from explorer.models.gaussian import caveats, probes, spaces
from explorer.models.gaussian.model import GaussianModel, ask
from explorer.models.gaussian.outputs import FirstAnswers, Wanted, first_answers
from explorer.models.gaussian.spaces import Independent, Whitened

_OWN_ROWS = 10_000  # the most of a user's rows that the model is asked about
_SIMULATED_ROWS = 1000  # show what kind of answer a simulator gives


def from_model(
    model: Any,
    X: Any,
    *,
    positive: Any = None,
    negative: Any = None,
    output: str | None = None,
    threshold: float | None = None,
    features: Sequence[str] | None = None,
    image_shape: tuple[int, ...] | None = None,
    name: str | None = None,
) -> GaussianModel:
    """Wrap a fitted model, to be probed under the Gaussian that fits the table `X`.

    Args:
        model: A scikit-learn estimator or pipeline, a PyTorch module, or any callable on rows.
        X: An array or a data frame. The model gets rows of the same kind.
        positive: The class that counts as +1. Needed when there are more than two.
        negative: The class that counts as -1. By default, all the others.
        output: "label", "probability" (p becomes 2p - 1) or "value". By default, what the
            estimator's tags say, or else what its answers look like.
        threshold: Makes labels of amounts: those above it count as +1.
        features: Names for the columns of an array.
        image_shape: (height, width), if the columns are pixels.
        name: What plots call the model.

    Returns:
        A function for `estimate` and `Explorer`. Its results have `.loadings` and `.predict`.

    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> explorer.from_model(lambda rows: rows[:, 0] > 0, X, name="First")
    <First: True against False, on 3 features that span 3 directions>
    """
    if isinstance(X, Mapping):
        raise TypeError("The rows are a mapping. Pass an array or a data frame.")
    X, options = _as_fitted(model, X), InputOptions(features=features, image_shape=image_shape)
    source = input_for(X, options, np.random.default_rng(0))
    table, pool = tables.read(X), source.table.take(slice(_OWN_ROWS))
    wanted = Wanted(positive, negative, output, threshold)
    first = _first_answers(model, source, pool.shape[0], wanted, "probability")

    def at(rows: calling.RowSource) -> Callable[[Array], Array]:
        return lambda queries: first.coding.encode(ask(first.method, rows, queries))

    influence, read = probes.traced(at(source), source, first.values)
    spaces.refuse_faults(table, np.flatnonzero(read).tolist())
    places = [place for place in range(len(read)) if not spaces.fault(table, place)]
    space, own = Whitened(table, places, tables.headings(pool)), spaces.numbers(pool, places)
    probes.keep_what_is_read(at(space), space, own)
    user_rows = space.to_gaussian(own[first.counted]), first.values[first.counted]
    return GaussianModel(
        name=calling.name_of(model, name),
        method=first.method,
        space=space,
        coding=first.coding,
        features=[(pool.names or space.names)[place] for place in places],
        by_name=pool.names is not None,
        guess=first.guess,
        mismatches=caveats.of_table(space, own, read[places]),
        image_shape=source.image_shape,
        user_rows=user_rows if first.counted.any() else None,
        influence=None if influence is None else influence[places],
        read=read[places],
    )


def from_simulator(
    simulator: Callable[..., Any],
    inputs: Mapping[str, Any],
    *,
    positive: Any = None,
    negative: Any = None,
    output: str | None = None,
    threshold: float | None = None,
    name: str | None = None,
) -> GaussianModel:
    """Wrap a simulator of independent, named inputs.

    `inputs` maps each name to a (low, high) range or a `scipy.stats` distribution. The simulator
    gets one array for each, as keywords. The other options are those of `from_model`.

    Returns:
        A function for `estimate` and `Explorer`. Its results have `.loadings` and `.predict`.

    >>> explorer.from_simulator(lambda a, b: a / b, {"a": (1, 5), "b": (2, 3)}).n
    2
    """
    space, wanted = Independent(inputs), Wanted(positive, negative, output, threshold)
    source = input_for(inputs, InputOptions(), np.random.default_rng(0))
    first = _first_answers(simulator, source, _SIMULATED_ROWS, wanted, "value")
    return GaussianModel(
        name=calling.name_of(simulator, name),
        method=source.function(first.method),
        space=space,
        coding=first.coding,
        features=[*inputs],
        by_name=True,
        guess=first.guess,
        mismatches=caveats.of_simulator(space),
    )


def _as_fitted(model: Any, X: Any) -> Any:
    """The columns that an estimator was fitted on, in that order, if a frame has them all."""
    table = tables.read(X)
    # LightGBM writes an underscore for each space.
    places = {str(name).replace(" ", "_"): at for at, name in enumerate(table.names or ())}
    fitted = [
        places.get(str(name).replace(" ", "_")) for name in getattr(model, "feature_names_in_", ())
    ]
    if not fitted or None in fitted or fitted == list(range(table.shape[1])):
        return X
    return nw.from_native(X)[:, fitted].to_native()


def _first_answers(
    model: Any, source: Input, count: int, wanted: Wanted, prefer: Any
) -> FirstAnswers:
    rows = blends.real(np.arange(count))
    return first_answers(
        model, lambda method: ask(source.function(method), source, rows), wanted, prefer
    )
