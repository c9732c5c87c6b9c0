"""A picture of + and − regions: a link on two coordinates that can be painted, and written as text.

Version 1 of the text is "v1-" and then, in unpadded lower-case base 32, the zlib stream of
64 × 64 bits. Rows run upwards, and each bit says whether its cell differs from the one below.
"""

from __future__ import annotations

import zlib
from base64 import b32decode, b32encode
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import map_coordinates

from explorer.core.checks import Array

CELLS = 64  # along each side. Saved drawings and links depend on it
CELL_WIDTH = 0.1  # so the picture covers ±3.2. Beyond it, a drawing keeps its value at the edge
LONGEST_TEXT = 850  # characters, which even a picture of pure noise stays within
_VERSION = "v1-"
TICKS = (np.arange(CELLS) - (CELLS - 1) / 2) * CELL_WIDTH
_CENTRES = np.stack(np.meshgrid(TICKS, TICKS), axis=-1)  # (row, column, [u, v])


@dataclass(frozen=True, eq=False)
class Drawing:
    """+1 where `cells` is true and −1 elsewhere, with edges that run between the cells' centres."""

    cells: Array

    def __call__(self, points: Array) -> Array:
        position = points.T[::-1] / CELL_WIDTH + (CELLS - 1) / 2
        share = map_coordinates(self.cells, position, output=float, order=1, mode="nearest")
        return np.where(share > 0.5, 1.0, -1.0)

    @classmethod
    def blank(cls) -> Drawing:
        return cls(np.zeros((CELLS, CELLS), dtype=bool))

    def painted(self, path: Sequence[Sequence[float]], radius: float, ink: Array | bool) -> Drawing:
        """A copy in which the cells within `radius` of `path` are `ink`, or are taken from it."""
        touched = np.zeros_like(self.cells)
        for start, end in pairwise(np.array([path[0], *path], dtype=float)):
            stride, offsets = end - start, _CENTRES - start
            along = (offsets @ stride / max(stride @ stride, 1e-12)).clip(0, 1)
            touched |= np.linalg.norm(offsets - along[..., None] * stride, axis=-1) <= radius
        return Drawing(np.where(touched, ink, self.cells))

    def to_text(self) -> str:
        changes = np.diff(self.cells, axis=0, prepend=False)
        stream = zlib.compress(np.packbits(changes).tobytes(), level=9)
        return _VERSION + b32encode(stream).decode().rstrip("=").lower()

    @classmethod
    def from_text(cls, text: str) -> Drawing:
        if not isinstance(text, str):
            raise TypeError(f"drawing must be the text that the app writes, but it is {text!r}.")
        if len(text) > LONGEST_TEXT:
            raise ValueError(f"The drawing is past the limit of {LONGEST_TEXT} characters.")
        if not text.startswith(_VERSION):
            raise ValueError(
                f"The drawing does not start with {_VERSION!r}. "
                "If a newer junta-explorer wrote it, upgrade."
            )
        digits = text.removeprefix(_VERSION)
        try:
            stream = b32decode(digits + "=" * (-len(digits) % 8), casefold=True)
            bits = np.unpackbits(np.frombuffer(zlib.decompress(stream), np.uint8))
            return cls(np.logical_xor.accumulate(bits.reshape(CELLS, CELLS), axis=0))
        except (ValueError, zlib.error):
            raise ValueError("The drawing is damaged or cut short. Copy it again, whole.") from None


BLANK = Drawing.blank().to_text()
