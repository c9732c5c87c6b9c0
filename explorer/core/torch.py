"""A PyTorch module as a function of arrays. PyTorch is used only if the user has imported it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from threading import RLock
from typing import Any

import numpy as np

from explorer.core.checks import Array

_IN_USE = RLock()  # threads must not restore a module's mode under each other


def is_module(f: Any) -> bool:
    return "torch" in sys.modules and isinstance(f, sys.modules["torch"].nn.Module)


class TorchFunction:
    """Calls `module` in its own dtype and device, with dropout off, and leaves it as it was."""

    def __init__(self, module: Any) -> None:
        self.module = module

    @property
    def inputs(self) -> int | None:
        """How many it seems to take, if its first weights are those of a dense layer."""
        layers = (part for part in self.module.modules() if list(part.parameters(recurse=False)))
        return getattr(next(layers, None), "in_features", None)

    def __call__(self, rows: Any) -> Array:
        with self._evaluating(gradients=False):
            return _array(self.module(self._tensor(rows)))

    def gradient(self, rows: Any, weights: Array | None = None) -> Array:
        """For each row, the gradient of the sum of its outputs, each times its weight."""
        import torch

        with self._evaluating(gradients=True):
            inputs = self._tensor(rows).requires_grad_()
            outputs = self.module(inputs.clone())  # which a first layer may write into
            if not outputs.requires_grad:
                return np.zeros(inputs.shape)
            if weights is not None:
                outputs = outputs * self._tensor(weights).reshape(outputs.shape)
            return _array(torch.autograd.grad(outputs.sum(), inputs, materialize_grads=True)[0])

    def _tensor(self, rows: Any) -> Any:
        import torch

        own = chain(self.module.parameters(), self.module.buffers(), [torch.empty(0)])
        like = next(tensor for tensor in own if tensor.is_floating_point())
        return torch.tensor(np.ascontiguousarray(rows), dtype=like.dtype, device=like.device)

    @contextmanager
    def _evaluating(self, gradients: bool) -> Iterator[None]:
        import torch

        with _IN_USE, torch.inference_mode(False), torch.set_grad_enabled(gradients):
            training = [part for part in self.module.modules() if part.training]
            try:
                for part in training:
                    part.training = False
                yield
            finally:
                for part in training:
                    part.training = True


def _array(tensor: Any) -> Array:
    if not hasattr(tensor, "detach"):
        raise TypeError(f"The module returned a {type(tensor).__name__}. It must give a tensor.")
    tensor = tensor.detach().cpu()
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
