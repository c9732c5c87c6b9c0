"""Settings worth looking at, each with a line on what to look for."""

from typing import Any, NamedTuple


class Preset(NamedTuple):
    title: str
    look: str
    settings: dict[str, Any]


PRESETS = {
    "parity": Preset(
        "Two hidden directions",
        "Two eigenvalues rise above the floor, and the chequerboard reappears from 100 inputs.",
        {},
    ),
    "halfspace": Preset(
        "One hidden direction",
        "Every gradient points the same way, so only one eigenvalue rises.",
        {"function": "halfspace"},
    ),
    "solid": Preset(
        "Three, in 3D",
        "Three eigenvalues rise. Drag the subspace panel to see eight alternating corners.",
        {"halfspaces": 3, "three_d": True},
    ),
    "decoy": Preset(
        "The decoy",
        "The largest eigenvalue belongs to the stripes along v, yet the search picks u.",
        {"function": "decoy", "noise": 0.0},
    ),
    "blurred": Preset(
        "Too much smoothing",
        "Pₜf is blank, and no eigenvalue rises. Lower t to 0.02 to find the stripes.",
        {"function": "stripes", "t": 0.3, "noise": 0.0},
    ),
    "starved": Preset(
        "Too few queries",
        "The noise floor swallows the signal, so the low score proves nothing. Raise the budget.",
        {"n": 500, "queries": 5000},
    ),
    "ball": Preset(
        "No junta",
        "The spectrum is flat, and two directions explain almost nothing.",
        {"function": "ball", "n": 50, "noise": 0.0},
    ),
    "smooth": Preset(
        "A smooth witness",
        "The bound s turns the witness's step into a ramp, and costs correlation.",
        {"function": "halfspace", "s": 0.45, "noise": 0.0},
    ),
    "verdict": Preset(
        "Near or far?",
        "Raise the noise from 0.10 to 0.20, and the verdict turns from accept to reject.",
        {"function": "halfspace", "question": "test"},
    ),
    "implicit": Preset(
        "The paper's tester",
        "Raise n to 10,000: the same queries give the same correlation.",
        {"function": "halfspace", "method": "implicit", "n": 1000},
    ),
    "scaling": Preset(
        "Accuracy against n",
        "The explicit method wins at small n, then falls through the implicit method's flat line.",
        {"function": "halfspace", "question": "scaling"},
    ),
    "list": Preset(
        "Two equal answers",
        "With one direction allowed, the two diagonals each explain half of a parity.",
        {"k": 1, "noise": 0.0, "question": "list"},
    ),
    "count": Preset(
        "How many directions?",
        "The correlation climbs until k = 3, and more directions add nothing.",
        {"function": "majority", "noise": 0.0, "question": "count"},
    ),
}
