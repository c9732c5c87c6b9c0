"""What a user does on a panel, by mouse, touch, pen or keyboard. web/gestures.js reports it."""

from collections.abc import Sequence
from typing import NamedTuple


class Gesture(NamedTuple):
    """One act, on a panel that `listens` for it.

    | It listens for | It gets these kinds |
    | "click"  | "click" |
    | "drag"   | "down", any number of "move", and "up" |
    | "hover"  | "hover" and "leave" |
    | "keys"   | "key", for a letter, Delete, Backspace, Ctrl+z or Ctrl+y |
    | "arrows" | "key", for an arrow. Otherwise the arrows move a crosshair, which points |

    A press of one of its tools is a "tool".
    """

    panel: str
    kind: str
    subplot: int = 0
    path: Sequence[Sequence[float]] = ()  # the (x, y) since the last gesture, in data coordinates
    name: str = ""  # of the key or the tool
