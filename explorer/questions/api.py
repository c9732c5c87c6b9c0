"""The calls that ask the questions."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from explorer.core import checks
from explorer.core.checks import Function, Seed
from explorer.questions.answers import DirectionCount
from explorer.questions.options import checked, dimension
from explorer.questions.registry import QUESTIONS
from explorer.questions.result import Result
from explorer.questions.running import start
from explorer.questions.verdict import Verdict, thresholds
from explorer.tester.classes import Among
from explorer.tester.options import MAX_K, Options


def estimate(
    f: Function,
    *,
    n: int | None = None,
    k: int = 2,
    s: float | None = None,
    surface_area: float | None = None,
    among: Among = None,
    t: float | Literal["auto"] = "auto",
    queries: int | None = None,
    method: str = "explicit",
    polish: bool | None = None,
    certify: bool = False,
    tolerance: float | None = None,
    gradient: Function | None = None,
    rng: Seed = 0,
    executor: Executor | None = None,
    progress: bool = True,
) -> Result:
    """Search for the function of `k` directions that explains `f` best (Theorem 1.3).

    Args:
        f: Maps an (m, n) array of standard Gaussian points to m values. Booleans, ±1, and 0 and 1
            are labels. Any other finite numbers are amounts. It may be a PyTorch module.
        n: The number of inputs. Leave it out when `f` has an `.n`.
        k: The most directions that the witness may use.
        s: Allow only s-smooth witnesses (Definition 2.6).
        surface_area: Allow only ±1 witnesses of at most this Gaussian surface area.
        among: Allow only "halfspace", "intersection", a list of links or a `Family`.
        t: The smoothing time. By default it is measured, to suit f.
        queries: The budget: 200,000 by default, or 4,000,000 for the implicit method.
        method: "explicit" finds the directions. "implicit" is the paper's, and finds only the link.
        polish: Whether to refine the fit with adaptive queries, as the explicit method does.
        certify: Spend part of the budget on a bound that no member of the class passes.
        tolerance: Certify, and stop once the two bounds are this close, and a test has its verdict.
        gradient: Maps the same points to f's (m, n) gradients. Each row counts as one query.
        rng: The seed. The same seed gives the same result.
        executor: Spreads the calls to `f` over workers.
        progress: Whether a long run shows a progress bar, on a terminal or in a notebook.

    Returns:
        A `Result`: the witness that was found, its score on fresh points and, under `certify` or
        `tolerance`, bounds on the best possible score.

    >>> f = explorer.functions.halfspace(n=20).with_noise(0.1)
    >>> round(explorer.estimate(f, k=1, queries=50_000).correlation, 1)
    0.8
    >>> result = explorer.estimate(lambda X: 50 * X[:, 0] * X[:, 1], n=20, k=1, queries=50_000)
    >>> round(result.variance.explained, 1)
    0.5
    """
    options = dict(locals())
    return _ask("estimate", options.pop("f"), options)


def iterate(f: Function, *, progress: bool = False, **options: Any) -> Iterator[Result]:
    """Successive results of `estimate`, as its run refines them. It takes the same options.

    Returns:
        An iterator over each checkpoint's `Result`. The last is the one that `estimate` returns.

    >>> first, *_, last = explorer.iterate(explorer.functions.slab(n=10), k=1, queries=5000)
    >>> first.stage, last.stage
    ('gradients', 'score')
    """
    return _answers("estimate", f, options, progress=progress)


def tolerant_test(f: Function, *, near: float = 0.1, far: float = 0.2, **options: Any) -> Verdict:
    """Is `f` within distance `near` of the class, or at least `far` from it (Theorem 1.2)?

    It takes the options of `estimate`, and always certifies.

    Args:
        near, far: Distances. For labels, that is the share of points that disagree. For amounts,
            it is the share of the variance that is left unexplained.

    Returns:
        A `Verdict`: "accept", "reject" or "undecided", with its reason, and whether it is
        certified.

    >>> explorer.tolerant_test(explorer.functions.halfspace(n=10), k=1, queries=20_000).verdict
    'accept'
    """
    near, far = thresholds(near, far)
    return _ask("test", f, options, near=near, far=far)


def list_decode(f: Function, *, rho: float, epsilon: float = 0.05, **options: Any) -> list[Result]:
    """Each local optimum with a score of at least `rho` − `epsilon` (Theorem 1.4).

    It takes the options of `estimate`.

    Args:
        rho, epsilon: The level to reach, and how far below it still counts. It is a correlation for
            labels, and a share of the variance for amounts.

    Returns:
        At most 8 results, best first. Optima that nearly agree are merged. One whose interval
        includes the level is `.borderline`.

    >>> len(explorer.list_decode(explorer.functions.parity(n=10), k=1, rho=0.5))  # its diagonals
    2
    """
    rho, epsilon = checks.number("rho", rho, 0, 1), checks.number("epsilon", epsilon, 0, 1)
    return _ask("list", f, options, rho=rho, epsilon=epsilon)


def count_directions(
    f: Function, *, target: float = 0.9, max_k: int = 5, **options: Any
) -> DirectionCount:
    """The score for each k up to `max_k`, and the smallest k that reaches `target`.

    It takes the options of `estimate` but for `k`, and always certifies.

    Args:
        target: The share that is enough, of the score that f's noise allows.
        max_k: The largest k to try. All k share one budget.

    Returns:
        A `DirectionCount`, with a result for each k.

    >>> f = explorer.functions.parity(n=10).with_noise(0.1)
    >>> count = explorer.count_directions(f, max_k=2, queries=40_000)
    >>> count.enough, count.ruled_out
    (2, [0, 1])
    """
    target = checks.number("target", target, 0, 1)
    if "k" in options:
        raise TypeError("count_directions tries every k. Pass the largest as max_k, not as k.")
    options["k"] = min(checks.whole("max_k", max_k, 1, MAX_K), dimension(f, options.get("n")))
    return _ask("count", f, options, target=target)


def options_of(f: Function, **options: Any) -> Options:
    """Some keywords of `estimate`, checked and with its defaults."""
    return checked(f, _with_defaults(options))


def _with_defaults(options: dict[str, Any]) -> dict[str, Any]:
    defaults = estimate.__kwdefaults__ or {}
    if unknown := [name for name in options if name not in defaults]:
        raise TypeError(f"Unknown option {unknown[0]!r}. Choose from {list(defaults)}.")
    return defaults | options


def _answers(name: str, f: Function, options: dict[str, Any], **named: Any) -> Iterator[Any]:
    """The answer to a question at each checkpoint. An exception carries the last one.

    `named` has the keywords that the public call names itself, such as the question's parameters.
    """
    question = QUESTIONS[name]
    parameters = {key: named.pop(key) for key in question.parameters}
    options = options | named
    if question.certifies and options.setdefault("certify", True) is False:
        raise ValueError(f"{question.call} needs the upper bound. Leave certify out.")
    asked = _with_defaults(options)
    goal = replace(question.goal, is_settled=partial(question.is_settled, **parameters))
    run = start(f, checked(f, asked), goal, asked["executor"], gradient=asked["gradient"])
    return run.answers(partial(question.answer, **parameters), asked["progress"])


def _ask(name: str, f: Function, options: dict[str, Any], **named: Any) -> Any:
    return deque(_answers(name, f, options, **named), maxlen=1)[0]
