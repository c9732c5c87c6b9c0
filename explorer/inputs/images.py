"""Images. A blend of two is a fade, which stays in their range, and is whole where they are."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

from explorer.core.checks import Array
from explorer.inputs import guesses, tables
from explorer.inputs.base import Input, Space
from explorer.inputs.encoding import BlockEncoder, Column
from explorer.inputs.options import InputOptions

_COMPONENTS = 256  # principal components, in which directions are fitted; more add only speckle
_DEVIATION = 2  # of the leading ones: more lets a link start sharper, and makes it shakier


class Images(Input):
    default_queries = 100_000
    max_cells = 2**28  # fades are made a batch at a time, so this bounds time and not memory
    max_width = 2**20  # a direction has a term for each
    too_wide = "images. Pass smaller ones, and enlarge them inside the model"
    reach = 0.9
    traceable = readable = False
    scores = True
    panel = "image"
    table: Any

    @staticmethod
    def accepts(X: Any, options: InputOptions) -> bool:
        if options.images is not None or options.image_shape is not None:
            return options.images is not False and not isinstance(X, Mapping)
        if not (isinstance(X, Sequence) or len(getattr(X, "shape", ())) > 2):
            return False
        if len(shape := np.shape(X[:1])) not in (3, 4):
            return False
        return prod(shape) > Input.max_width or guesses.looks_like_images(np.asarray(X))

    def __init__(self, X: Any, options: InputOptions, rng: np.random.Generator) -> None:
        super().__init__(X, options, rng)
        if len(self.image_shape or ()) not in (2, 3):
            raise ValueError("images=True needs rows of two or three axes, or image_shape=.")
        pixels = self.table.dense
        if pixels.dtype.kind not in "biuf" or not np.isfinite(pixels).all():
            raise ValueError("The images have pixels that are missing or not numbers. Fill them.")
        self._whole = pixels.dtype.kind != "f" or bool((pixels == pixels.round()).all())
        self._pixels = pixels.astype(np.result_type(pixels.dtype, np.float32), copy=False)

    def description(self, whole: Space) -> str:
        return f"images of shape {self.image_shape}"

    def rows(self, blends: Array) -> Any:
        base = self._pixels[blends["base"]]
        steps = self._pixels[blends["donor"]] - base
        steps *= blends["share"][:, None].astype(steps.dtype)
        if self._whole:  # round up or down at random, so that even black and white pixels fade
            chances = self.blender.turns(blends["seed"][:, None], self.blender.groups)
            steps = np.floor(steps + chances)
        return self.table.like(base + steps)

    def space(self, read: Array | None = None, offered: Sequence[Column] = ()) -> Space:
        """Principal components, in which a direction is made of strokes and not of speckle."""
        free = self._pixels[self.free]
        kept = np.flatnonzero(np.ptp(free, axis=0) > 0)
        scale = float(np.sqrt(free.var(axis=0).max())) or 1.0
        names = self.table.names and tables.headings(self.table)
        scales = np.full(len(kept), scale)
        encoder = BlockEncoder(self.table.shape[1:], kept, scales, names, self.image_shape)
        centre = free[:, kept].mean(axis=0)
        centred = ((free[:, kept] - centre) / scale).astype(np.float32)
        sketch = self._rng.standard_normal((len(free), min(2 * _COMPONENTS, len(free))), np.float32)
        span = np.linalg.qr(centred.T @ (centred @ np.linalg.qr(centred.T @ sketch).Q)).Q
        _, sizes, axes = np.linalg.svd(centred @ span, full_matrices=False)
        count = min(_COMPONENTS, int((sizes > 1e-4 * sizes[:1]).sum()))
        # They are not whitened, so fine detail costs a fit more than a broad stroke does.
        basis = span @ axes[:count].T * _DEVIATION * np.sqrt(len(free)) / sizes[:8].mean()
        declared = self.options.images or self.options.image_shape
        guess = "The rows are images, which fade into each other; images=False reads them by cell."
        return Space(encoder, centre / scale, basis, [] if declared else [guess])

    def mix(self, space: Space, points: Any, blends: Array) -> Any:
        base = points[blends["base"]]
        return base + blends["share"][:, None].astype(np.float32) * (points[blends["donor"]] - base)
