"""What a user can do with the panels. Each module is one tool."""

from explorer.app.tools.base import Gesture, Tool
from explorer.app.tools.paint import Paint
from explorer.app.tools.pin import Pin
from explorer.app.tools.probe import ProbeTool
from explorer.app.tools.search import SearchTool
from explorer.app.tools.steps import Steps
from explorer.app.tools.sweep import SweepTool
from explorer.app.tools.why import Why

__all__ = [
    "Gesture",
    "Paint",
    "Pin",
    "ProbeTool",
    "SearchTool",
    "Steps",
    "SweepTool",
    "Tool",
    "Why",
]
