"""What `explain` fits and scores. Labels, amounts and probabilities follow one protocol."""

from typing import Any

import numpy as np

from explorer.models.explain.targets.amounts import Amounts, Probabilities
from explorer.models.explain.targets.base import Target
from explorer.models.explain.targets.labels import Labels

__all__ = ["Amounts", "Labels", "Probabilities", "Target", "from_json"]


def from_json(saved: dict[str, Any]) -> Target:
    if "classes" in saved:
        return Labels(np.array(saved["classes"], saved["dtype"]), saved["rest"])
    return Probabilities(**saved) if "names" in saved else Amounts(**saved)
