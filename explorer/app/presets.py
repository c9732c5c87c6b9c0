"""Settings worth looking at, each with a line on where to look.

A line never says what will be seen, because a class votes on that first.
"""

from typing import Any, NamedTuple

from explorer.app.settings import changed, defaults
from explorer.functions.drawing import Drawing


class Preset(NamedTuple):
    title: str
    look: str
    settings: dict[str, Any]


_SMILE = [(-1.3, -0.4), (-0.9, -0.95), (-0.3, -1.25), (0.3, -1.25), (0.9, -0.95), (1.3, -0.4)]
FACE = (
    Drawing.blank()
    .painted([(-0.7, 0.6), (-0.7, 1.1)], 0.3, True)
    .painted([(0.7, 0.6), (0.7, 1.1)], 0.3, True)
    .painted(_SMILE, 0.3, True)
    .to_text()
)

PRESETS = {
    "parity": Preset(
        "Two hidden directions",
        "Count the eigenvalues above the noise floor, and compare the witness with f.",
        {},
    ),
    "halfspace": Preset(
        "One hidden direction",
        "Watch which way the gradients point, and count the eigenvalues above the noise floor.",
        {"function": "halfspace"},
    ),
    "drawing": Preset(
        "A face in 100 dimensions",
        "Paint on the left, and watch the right.",
        {"function": "drawn", "drawing": FACE},
    ),
    "solid": Preset(
        "Three, in 3D",
        "Count the eigenvalues above the noise floor. Drag the witness's panel to turn it.",
        {"halfspaces": 3, "three_d": True},
    ),
    "decoy": Preset(
        "The decoy",
        "Which direction has the largest eigenvalue, u or v? Which does the search pick?",
        # The two eigenvalues are close, so the budget goes to telling them apart.
        {"function": "decoy", "noise": 0.0, "t": 0.02, "search": True}
        | {"polish": False, "certify": False},
    ),
    "blurred": Preset(
        "Nothing stands out",
        "Is this f far from every junta? Decide, and then untick Hide f.",
        {"function": "stripes", "t": 0.3, "noise": 0.0, "polish": False, "hide": True},
    ),
    "starved": Preset(
        "Too few queries",
        "Compare the eigenvalues with the noise floor. Then raise the budget.",
        {"n": 500, "queries": 3000},
    ),
    "ball": Preset(
        "No junta",
        "Does any eigenvalue stand out? How much do two directions explain?",
        {"function": "ball", "n": 50, "noise": 0.0},
    ),
    "smooth": Preset(
        "A smooth witness",
        "Watch the witness's shape and its correlation as you move s.",
        {"function": "halfspace", "s": 0.45, "noise": 0.0},
    ),
    "verdict": Preset(
        "Near or far?",
        "Raise the noise slowly, and watch the verdict.",
        {"function": "halfspace", "question": "test"},
    ),
    "implicit": Preset(
        "The paper's tester",
        "Raise n, and watch the correlation and the number of queries.",
        {"function": "halfspace", "method": "implicit", "n": 1000},
    ),
    "scaling": Preset(
        "Accuracy against n",
        "Follow both methods as n grows, at one budget.",
        {"function": "halfspace", "question": "scaling"},
    ),
    "network": Preset(
        "A network as it trains",
        "Move the training steps, and watch how much two directions explain.",
        {"function": "trained_network", "n": 30, "noise": 0.0},
    ),
    "list": Preset(
        "Two equal answers",
        "With one direction allowed, which ones explain a parity, and how well?",
        {"k": 1, "noise": 0.0, "question": "list"},
    ),
    "count": Preset(
        "How many directions?",
        "At which k does the correlation stop climbing?",
        {"function": "majority", "noise": 0.0, "question": "count"},
    ),
}


def preset_values(name: str) -> dict[str, Any]:
    """Every setting, as the preset leaves it."""
    return changed(defaults(), PRESETS[name].settings)
