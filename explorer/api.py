"""The questions that one can ask about a function."""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

from explorer import checks
from explorer.answers import DirectionCount, Verdict, structures
from explorer.checks import Function, Seed
from explorer.result import Result
from explorer.run import Run
from explorer.tester.goals import EACH_K, LOCAL_OPTIMA
from explorer.tester.options import MAX_K, Among, dimension
from explorer.tester.verdict import thresholds


def estimate(
    f: Function,
    *,
    n: int | None = None,
    k: int = 2,
    s: float | None = None,
    surface_area: float | None = None,
    among: Among = None,
    t: float | None = None,
    queries: int | None = None,
    method: str = "explicit",
    polish: bool = True,
    rng: Seed = 0,
    executor: Executor | None = None,
    progress: bool = True,
) -> Result:
    """Estimate the best correlation of `f` with a function of `k` directions (Theorem 1.3).

    Args:
        f: Maps an (m, n) array of standard Gaussian points to m values in [-1, 1].
        n: The number of inputs. Leave it out when `f` has an `.n`.
        k: The most directions that the witness may use.
        s: Allow only s-smooth witnesses (Definition 2.6).
        surface_area: Allow only ±1 witnesses of at most this Gaussian surface area.
        among: Allow only "halfspace", "intersection", a list of links or a `Family`.
        t: The smoothing time: 0.15 by default, or 0.2 for the implicit method.
        queries: The budget: 200,000 by default, or 4,000,000 for the implicit method.
        method: "explicit" finds the directions. "implicit" is the paper's dimension-free,
            non-adaptive tester, which finds only the link.
        polish: Whether the explicit method refines its fit with adaptive queries.
        rng: The seed. The same seed gives the same result.
        executor: Spreads the calls to `f` over workers.
        progress: Whether a long run shows a progress bar.
    """
    return Run(
        f,
        n=n,
        k=k,
        s=s,
        surface_area=surface_area,
        among=among,
        t=t,
        queries=queries,
        method=method,
        polish=polish,
        rng=rng,
        executor=executor,
    ).finish(progress)[0]


def iterate(f: Function, *, progress: bool = False, **options: Any) -> Iterator[Result]:
    """Successive results of `estimate(f, **options)`. The last is the one that it returns."""
    run = Run(f, **options)
    return (results[0] for results in run.checkpoints(progress))


def tolerant_test(f: Function, *, near: float = 0.1, far: float = 0.2, **options: Any) -> Verdict:
    """Is `f` within distance `near` of the class, or at least `far` from it (Theorem 1.2)?

    Distance is (1 − correlation/E|f|)/2. The other options are those of `estimate`.
    """
    thresholds(near, far)
    return Verdict.of(estimate(f, **options), near, far)


def list_decode(
    f: Function, *, rho: float, epsilon: float = 0.05, progress: bool = True, **options: Any
) -> list[Result]:
    """Each local optimum with a correlation of at least `rho` − `epsilon` (Theorem 1.4).

    The best comes first. Optima that nearly agree are merged, and at most 8 are returned.
    The other options are those of `estimate`.
    """
    least = checks.number("rho", rho, 0, 1) - checks.number("epsilon", epsilon, 0, 1)
    return structures(Run(f, LOCAL_OPTIMA, **options).finish(progress), least)


def count_directions(
    f: Function,
    *,
    target: float = 0.9,
    max_k: int = 5,
    progress: bool = True,
    **options: Any,
) -> DirectionCount:
    """The correlation for each k up to `max_k`, and the smallest k that reaches `target`.

    `target` is a share of the ceiling E|f|, which is 1 for labels. All k share one budget.
    The other options are those of `estimate`.
    """
    target = checks.number("target", target, 0, 1)
    if "k" in options:
        raise TypeError("count_directions tries every k. Pass the largest as max_k, not as k.")
    if not isinstance(options.get("among"), str | None):
        raise TypeError("Your own links have a fixed k. Use estimate with among=, for that k.")
    most = min(checks.whole("max_k", max_k, 1, MAX_K), dimension(f, options.get("n")))
    return DirectionCount(Run(f, EACH_K, k=most, **options).finish(progress), target)
