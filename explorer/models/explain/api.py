"""The call that explains a model on its own data."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, Literal

from explorer.core.checks import Seed
from explorer.core.run import attach_answer
from explorer.models.explain.explainer import Explainer
from explorer.models.explain.explanation import Explanation

_RUNS = "The runs so far are in this exception's .runs. Pass them to explain as runs= to go on."


def explain(
    model: Any,
    X: Any,
    *,
    k: int | None = None,
    queries: int | None = None,
    basis: Literal["formulas", "dense"] = "formulas",
    output: Literal["label", "value", "probability"] | None = None,
    positive: Any = None,
    heavy_tails: bool | None = None,
    features: Sequence[str] | None = None,
    columns: Mapping[Any, Literal["number", "category"]] | None = None,
    groups: Any = None,
    images: bool | None = None,
    image_shape: tuple[int, ...] | None = None,
    vectorized: bool = True,
    runs: tuple[Any, Any] | None = None,
    skip: type[Exception] | tuple[type[Exception], ...] = (),
    name: str | None = None,
    rng: Seed = 0,
    executor: Executor | None = None,
    progress: bool = True,
) -> Explanation:
    """Find a few directions of `X` that decide what `model` answers, and score them on real rows.

    Where an option is left out, the summary says what was guessed in its place.

    Args:
        model: A fitted estimator or pipeline, a PyTorch module, any callable on rows, or a
            simulator. It gives a label, an amount, or several amounts or scores for each row.
        X: A pandas, polars or pyarrow table, an array, a sparse matrix or a stack of images. The
            model gets rows of the same type. For a simulator, a mapping from each of its keywords
            to a (low, high) range or a `scipy.stats` distribution.
        k: The number of directions, up to 16. By default, each must add 0.01 to the fidelity.
        queries: The most rows that the model may be given. By default 60,000 for a table, 100,000
            for images, 20,000 for a PyTorch module or a simulator, and 20 for each input of a
            simulator that is not `vectorized`.
        basis: "formulas" gives directions with few terms, in your own units. "dense" gives
            uncorrelated coordinates of unit variance.
        output: Whether the answers are classes, amounts, or a classifier's probabilities.
        positive: A class to explain against the rest. By default, all classes at once.
        heavy_tails: Whether amounts are fitted and scored through asinh.
        features: Names for the columns of an array.
        columns: "number" or "category" for some columns, by name, whatever they look like.
        groups: A label for each row, which rows that belong together share, as in scikit-learn.
            Whole groups are held out, so the score is for new groups.
        images: Whether the rows of an array with three or four axes are images.
        image_shape: The shape of an image, if X holds them as flat rows.
        vectorized: False for a simulator that takes one run at a time, as single numbers.
        runs: (rows, answers) that you already have. They cost no queries.
        skip: Rows that raise such an exception are left out. Finding them takes extra queries.
        name: What the summary and the plots call the model.
        rng: The seed. The same seed gives the same result.
        executor: Spreads the calls to the model over workers. The model then runs only there.
        progress: Whether a long run shows a progress bar, on a terminal or in a notebook.

    Returns:
        An `Explanation`, with `.formulas`, `.fidelity`, `.why`, `.predict` and `.save`.

    >>> inputs = {"load": (1, 5), "width": (2, 3), "paint": (0, 1)}
    >>> found = explorer.explain(lambda load, width, paint: load - 3 * width, inputs, queries=30)
    >>> found.formulas, round(found.fidelity, 3)
    (['load - 3 width'], 1.0)
    """
    options = {name: value for name, value in locals().items() if name not in ("k", "progress")}
    explainer = Explainer(**options)

    def attach(error: BaseException, latest: Explanation | None) -> None:
        found = explainer.so_far(latest)
        attach_answer(error, found)
        vars(error)["runs"] = kept = explainer.runs
        if kept is not None and len(kept.answers):
            error.add_note(_RUNS)

    return deque(explainer.run(k).checkpoints(progress, attach), maxlen=1)[0]
