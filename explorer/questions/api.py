"""The calls that ask the questions."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, Unpack

from explorer.core import checks
from explorer.core.checks import Function
from explorer.core.run import Run
from explorer.questions.answers import DirectionCount
from explorer.questions.keywords import SharedOptions, refuse_unknown, with_options
from explorer.questions.registry import QUESTIONS
from explorer.questions.result import Result
from explorer.questions.running import followed, start
from explorer.questions.verdict import Verdict, thresholds
from explorer.tester.options import MAX_K, Options, dimension


def _start(
    name: str, f: Function, options: SharedOptions, **parameters: float
) -> Run[list[Result]]:
    question = QUESTIONS[name]
    refuse_unknown(options)
    if question.certifies and options.setdefault("certify", True) is False:
        raise ValueError(f"{question.call} needs the upper bound. Leave certify out.")
    keywords: dict[str, Any] = {**options}
    executor = keywords.pop("executor", None)
    goal = replace(question.goal, is_settled=partial(question.is_settled, **parameters))
    return start(f, Options.checked(f, **keywords), goal, executor)


def _ask(
    name: str, f: Function, options: SharedOptions, progress: bool, **parameters: float
) -> Any:
    answer = partial(QUESTIONS[name].answer, **parameters)
    run = _start(name, f, options, **parameters)
    (results,) = deque(followed(run, progress, answer), maxlen=1)
    return answer(results)


@with_options()
def estimate(f: Function, *, progress: bool = True, **options: Unpack[SharedOptions]) -> Result:
    """Estimate the best correlation of `f` with a function of `k` directions (Theorem 1.3).

    Args:
        f: Maps an (m, n) array of standard Gaussian points to m values in [-1, 1].
        progress: Whether a long run shows a progress bar, on a terminal or in a notebook.

    Returns:
        A `Result`: the witness that was found, its correlation on fresh points and, under
        `certify` or `tolerance`, a bound that no other witness passes.

    >>> f = explorer.functions.halfspace(n=20).with_noise(0.1)
    >>> round(explorer.estimate(f, k=1, queries=50_000).correlation, 1)
    0.8
    >>> round(explorer.estimate(f, k=1, queries=50_000, certify=True).upper, 1)
    0.8
    """
    return _ask("estimate", f, options, progress)


@with_options()
def iterate(
    f: Function, *, progress: bool = False, **options: Unpack[SharedOptions]
) -> Iterator[Result]:
    """Successive results of `estimate`, as its run refines them.

    Args:
        f, progress: As for `estimate`.

    Returns:
        An iterator over each checkpoint's `Result`. The last is the one that `estimate` returns.

    >>> first, *_, last = explorer.iterate(explorer.functions.slab(n=10), k=1, queries=5000)
    >>> first.stage, last.stage
    ('gradients', 'score')
    """
    run = _start("estimate", f, options)
    return (results[0] for results in followed(run, progress, itemgetter(0)))


@with_options("certify")
def tolerant_test(
    f: Function,
    *,
    near: float = 0.1,
    far: float = 0.2,
    progress: bool = True,
    **options: Unpack[SharedOptions],
) -> Verdict:
    """Is `f` within distance `near` of the class, or at least `far` from it (Theorem 1.2)?

    It always certifies, and `t` is "auto" unless you give it.

    Args:
        f, progress: As for `estimate`.
        near, far: Distances, which are (1 − correlation/E|f|)/2.

    Returns:
        A `Verdict`: "accept", "reject" or "undecided", with its reason, and whether it is
        certified.

    >>> explorer.tolerant_test(explorer.functions.halfspace(n=10), k=1, queries=20_000).verdict
    'accept'
    """
    thresholds(near, far)
    # Measuring t is adaptive, so a run without polish does that only when it is asked to.
    adaptive = options.get("polish", True) or options.get("method") == "implicit"
    bounded = options.get("s") is not None or options.get("surface_area") is not None
    if options.get("t") is None and (adaptive or bounded):
        options["t"] = "auto"
    return _ask("test", f, options, progress, near=near, far=far)


@with_options()
def list_decode(
    f: Function,
    *,
    rho: float,
    epsilon: float = 0.05,
    progress: bool = True,
    **options: Unpack[SharedOptions],
) -> list[Result]:
    """Each local optimum with a correlation of at least `rho` − `epsilon` (Theorem 1.4).

    Args:
        f, progress: As for `estimate`.
        rho, epsilon: The level to reach, and how far below it still counts.

    Returns:
        At most 8 results, best first. Optima that nearly agree are merged. One whose interval
        includes the level is `.borderline`.

    >>> len(explorer.list_decode(explorer.functions.parity(n=10), k=1, rho=0.5))  # its diagonals
    2
    """
    rho, epsilon = checks.number("rho", rho, 0, 1), checks.number("epsilon", epsilon, 0, 1)
    return _ask("list", f, options, progress, rho=rho, epsilon=epsilon)


@with_options("k", "certify")
def count_directions(
    f: Function,
    *,
    target: float = 0.9,
    max_k: int = 5,
    progress: bool = True,
    **options: Unpack[SharedOptions],
) -> DirectionCount:
    """The correlation for each k up to `max_k`, and the smallest k that reaches `target`.

    Args:
        f, progress: As for `estimate`.
        target: A share: of what any smooth function could score for `.enough`, and of the
            ceiling E|f| for `.k`.
        max_k: The largest k to try. All k share one budget.

    Returns:
        A `DirectionCount`, with a result for each k.

    >>> f = explorer.functions.parity(n=10).with_noise(0.1)
    >>> count = explorer.count_directions(f, max_k=2, queries=40_000)
    >>> count.enough, count.ruled_out, count.k
    (2, [0, 1], None)
    """
    target = checks.number("target", target, 0, 1)
    if "k" in options:
        raise TypeError("count_directions tries every k. Pass the largest as max_k, not as k.")
    options["k"] = min(checks.whole("max_k", max_k, 1, MAX_K), dimension(f, options.get("n")))
    return _ask("count", f, options, progress, target=target)
