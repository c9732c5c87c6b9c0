"""What `explain` fits and scores. Labels, amounts and the rest follow one protocol."""

from typing import Any

import numpy as np

from explorer.models.explain.targets.amounts import Amounts, Probabilities
from explorer.models.explain.targets.base import Target
from explorer.models.explain.targets.labels import Labels
from explorer.models.explain.targets.vectors import Vectors
from explorer.models.layouts import Layout

__all__ = ["Amounts", "Labels", "Probabilities", "Target", "Vectors", "from_json"]


def from_json(saved: dict[str, Any]) -> Target:
    if "classes" in saved:
        return Labels(np.array(saved["classes"], saved["dtype"]), saved["rest"])
    if "layout" in saved:
        centre, scale = np.array([saved["centre"], saved["scale"]])
        return Vectors(centre, scale, saved["heavy"], layout=Layout(*saved["layout"]))
    return Probabilities(**saved) if "names" in saved else Amounts(**saved)
