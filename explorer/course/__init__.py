"""The checks, pictures and mystery functions of the course in `notebooks/`."""

from explorer.course.charts import chart
from explorer.course.feedback import add_exercise, check
from explorer.course.mysteries import mystery

__all__ = ["add_exercise", "chart", "check", "mystery"]
