"""What is known of a function besides its values. The tester reads none of it."""

from __future__ import annotations

from typing import Any, NamedTuple

from explorer.core.checks import Array, Function
from explorer.core.torch import TorchFunction, is_module


class Optimum(NamedTuple):
    """The best score if `exact`, and otherwise a lower bound on it."""

    value: float
    exact: bool


class HasMetadata:
    """A kind of function inherits this, and overrides what it has. A plain callable has nothing."""

    sides = ("f < 0", "f > 0")  # what negative and positive values mean
    result_type: Any = None  # a subclass of `Result`, if its results have more to say

    # The truth, which a test function knows. Such a function also has `with_noise`.
    plane: Array | None = None  # two directions for pictures, the hidden ones first
    directions: Array | None = None  # the hidden ones, if it is a junta
    coordinates: tuple[str, ...] = ()  # their names
    noise, noise_model = 0.0, "random"

    # A user's model.
    features: list[Any] | None = None
    gradient: Function | None = None
    panel = "loadings"  # that shows a direction
    user_rows: tuple[Array, Array] | None = None  # their Gaussian coordinates, and their values

    @property
    def is_test_function(self) -> bool:
        return self.plane is not None

    @property
    def is_model(self) -> bool:
        return self.features is not None

    def optimum(self, k: int, among: Any = None) -> Optimum | None:
        """What is known of the best correlation with a k-junta, or with the class `among`."""
        return None

    def variance_optimum(self, k: int) -> Optimum | None:
        """What is known of the largest share of variance that k directions explain."""
        return None

    def for_workers(self) -> Function | None:
        """A lighter copy that gives the same values, if there is one, for an executor to send."""
        return None


def callable_of(f: Function) -> Function:
    """What the oracle calls for the values of `f`."""
    return TorchFunction(f) if is_module(f) else metadata(f).for_workers() or f


def gradient_of(f: Function) -> Function | None:
    """The gradient that `f` brings with it, as a PyTorch module does."""
    return TorchFunction(f).gradient if is_module(f) else metadata(f).gradient


def metadata(f: Function | None) -> HasMetadata:
    """What is known of `f`."""
    return f if isinstance(f, HasMetadata) else HasMetadata()
