"""The call that explains a model on its own data."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any, Literal

from explorer.core.checks import Seed
from explorer.models.explaining import Explaining
from explorer.models.explanation import Explanation


def explain(
    model: Any,
    X: Any,
    *,
    k: int | None = None,
    queries: int | None = None,
    output: Literal["label", "value"] | None = None,
    positive: Any = None,
    features: Sequence[str] | None = None,
    image_shape: tuple[int, ...] | None = None,
    vectorized: bool = True,
    runs: tuple[Any, Any] | None = None,
    name: str | None = None,
    rng: Seed = 0,
    executor: Executor | None = None,
    progress: bool = True,
) -> Explanation:
    """Find a few directions of `X` that decide what `model` answers, and score them on real rows.

    Args:
        model: A fitted estimator or pipeline, any callable on rows, or a simulator.
        X: A pandas, polars or pyarrow table, an array, a sparse matrix or a stack of images. The
            model gets rows of the same type. For a simulator, a mapping from each of its keywords
            to a (low, high) range or a `scipy.stats` distribution.
        k: The number of directions, up to 16. By default, the fewest that do nearly as well as any.
        queries: The most rows that the model may be given. By default 60,000 for a table, 100,000
            for images, and 20,000 for a simulator, or 20 for each input if not `vectorized`.
        output: Whether the answers are classes or amounts. By default, what they look like.
        positive: A class to explain against the rest. By default, all classes at once.
        features: Names for the columns of an array.
        image_shape: The shape of an image, if X holds them as flat rows.
        vectorized: False for a simulator that takes one run at a time, as single numbers.
        runs: (rows, answers) that you already have. They cost no queries.
        name: What the summary and the plots call the model.
        rng: The seed. The same seed gives the same result.
        executor: Spreads the calls to the model over workers.
        progress: Whether a long run shows a progress bar, on a terminal or in a notebook.

    Returns:
        An `Explanation`, with `.fidelity`, `.loadings`, `.predict`, `.transform` and `.save`.

    >>> inputs = {"load": (1, 5), "width": (2, 3), "paint": (0, 1)}
    >>> sag = lambda load, width, paint: load - 4 * width
    >>> found = explorer.explain(sag, inputs, k=1, queries=30)
    >>> round(found.fidelity, 3), found.loadings.weights.T.round(1) + 0
    (1.0, array([[ 0.7, -0.7,  0. ]]))
    """
    return Explaining(
        model,
        X,
        k=k,
        queries=queries,
        output=output,
        positive=positive,
        features=features,
        image_shape=image_shape,
        vectorized=vectorized,
        runs=runs,
        name=name,
        rng=rng,
        executor=executor,
    ).finish(progress)
