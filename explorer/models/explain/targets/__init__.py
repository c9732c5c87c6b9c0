"""What `explain` fits and scores. Inside, an answer is a class's place, or one or more amounts.

Every target has the members of `Amounts`, which describes them.
"""

from typing import Any, TypeAlias

import numpy as np

from explorer.models.explain.targets.amounts import Amounts, Probabilities
from explorer.models.explain.targets.labels import Labels
from explorer.models.explain.targets.vectors import Vectors
from explorer.models.layouts import Layout

__all__ = ["Amounts", "Labels", "Probabilities", "Target", "Vectors", "from_json"]

Target: TypeAlias = Amounts | Labels


def from_json(saved: dict[str, Any]) -> Target:
    if "classes" in saved:
        return Labels(np.array(saved["classes"], saved["dtype"]), saved["rest"])
    if "layout" in saved:
        centre, scale = np.array([saved["centre"], saved["scale"]])
        return Vectors(centre, scale, saved["heavy"], layout=Layout(*saved["layout"]))
    return Probabilities(**saved) if "names" in saved else Amounts(**saved)
