"""From an exercise's name and an answer to what the student reads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from explorer.course.exercises import EXERCISES
from explorer.course.marking import Hint, closed_form

_ADDED: dict[str, Callable[[Any], str]] = {}


@dataclass(frozen=True, repr=False)
class Feedback:
    """True if the answer is right. It shows as plain text only, so nothing becomes markup."""

    right: bool
    text: str
    score: float = 0.0

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        return self.text


def check(exercise: str, answer: object) -> Feedback:
    """Check `answer` to an exercise such as "2.1". `None` and `...` count as unanswered.

    Returns:
        An outcome that is true if the answer is right, and prints as a confirmation or a hint.

    >>> check("3.1", 0.82)
    Not yet. That is how often they agree.
    """
    known = EXERCISES | _ADDED
    if str(exercise) not in known:
        raise ValueError(f"Unknown exercise {exercise!r}. Choose from {list(known)}.")
    return marked(f"Exercise {exercise}", known[str(exercise)], answer)


def add_exercise(name: str, right: Any, hints: Mapping[Any, str] | None = None) -> None:
    """Let `check` mark an exercise of your own. `hints` has one for each likely wrong answer.

    `right` is a number or a tuple, to be met within 1%, or a test that takes the answer.

    >>> add_exercise("A", 0.6, hints={0.8: "A flip cancels a good label."})
    >>> check("A", 0.8)
    Not yet. A flip cancels a good label.
    """
    if str(name) in EXERCISES:
        raise ValueError(f"The course has an exercise {name}. Choose another name.")
    _ADDED[str(name)] = closed_form(right, hints or {})


def marked(name: str, mark: Callable[[Any], str], answer: object) -> Feedback:
    unanswered = Feedback(False, f"{name} is not answered yet.")
    if answer is None or answer is ...:
        return unanswered
    try:
        return Feedback(True, f"Right. {mark(answer)}".strip(), 1.0)
    except Hint as hint:
        return Feedback(False, f"Not yet. {hint}", hint.credit) if hint.args else unanswered
