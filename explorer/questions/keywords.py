"""The options that the calls share, written once, and shown in each call's signature and help."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from inspect import cleandoc, signature
from textwrap import indent
from typing import Any, Literal, TypedDict, TypeVar

from explorer.core.checks import Seed
from explorer.tester.classes import Among
from explorer.tester.options import Options

Call = TypeVar("Call", bound=Callable[..., Any])


class SharedOptions(TypedDict, total=False):
    """
    n: The number of inputs. Leave it out when `f` has an `.n`.
    k: The most directions that the witness may use.
    s: Allow only s-smooth witnesses (Definition 2.6).
    surface_area: Allow only ±1 witnesses of at most this Gaussian surface area.
    among: Allow only "halfspace", "intersection", a list of links or a `Family`.
    t: The smoothing time: 0.15 by default, 0.2 for the implicit method, or "auto" to suit f.
    queries: The budget: 200,000 by default, or 4,000,000 for the implicit method.
    method: "explicit" finds the directions. "implicit" is the paper's, and finds only the link.
    polish: Whether the explicit method refines its fit with adaptive queries.
    certify: Spend part of the budget on `.upper`, a bound that no member of the class passes.
    tolerance: Certify, and stop once the two bounds are this close, and a test has its verdict.
    rng: The seed. The same seed gives the same result.
    executor: Spreads the calls to `f` over workers.
    """

    n: int | None
    k: int
    s: float | None
    surface_area: float | None
    among: Among
    t: float | Literal["auto"] | None
    queries: int | None
    method: str
    polish: bool
    certify: bool
    tolerance: float | None
    rng: Seed
    executor: Executor | None


def with_options(*but: str) -> Callable[[Call], Call]:
    """Spell out a call's `**options`, all `but` some. The defaults are `Options.checked`'s."""
    shared = dict(signature(Options.checked).parameters)
    shared["executor"] = shared["n"].replace(name="executor", annotation="Executor | None")
    names = [name for name in SharedOptions.__annotations__ if name not in but]
    lines = cleandoc(SharedOptions.__doc__ or "").splitlines()
    about = indent("\n".join(line for line in lines if line.split(":")[0] in names), " " * 4)

    def spell_out(call: Any) -> Any:
        own = signature(call)
        parameters = [*list(own.parameters.values())[:-1], *(shared[name] for name in names)]
        call.__signature__ = own.replace(parameters=parameters)
        call.__doc__ = cleandoc(call.__doc__ or "").replace(
            "\n\nReturns:", f"\n{about}\n\nReturns:"
        )
        return call

    return spell_out


def refuse_unknown(options: Any) -> None:
    if unknown := [name for name in options if name not in SharedOptions.__annotations__]:
        raise TypeError(
            f"Unknown option {unknown[0]!r}. Choose from {[*SharedOptions.__annotations__]}."
        )
