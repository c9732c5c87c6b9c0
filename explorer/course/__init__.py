"""Checks the exercises of the course in `notebooks/`."""

from explorer.course.feedback import check

__all__ = ["check"]
