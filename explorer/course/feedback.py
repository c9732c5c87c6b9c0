"""From an exercise's name and an answer to what the student reads."""

from dataclasses import dataclass

from explorer.course.exercises import EXERCISES
from explorer.course.marking import Hint


@dataclass(frozen=True, repr=False)
class Feedback:
    """True if the answer is right. It shows as plain text only, so nothing becomes markup."""

    _right: bool
    _text: str

    def __bool__(self) -> bool:
        return self._right

    def __repr__(self) -> str:
        return self._text


def check(exercise: str, answer: object) -> Feedback:
    """Check `answer` to an exercise such as "2.1". `None` and `...` count as unanswered.

    Returns:
        An outcome that is true if the answer is right, and prints as a confirmation or a hint.

    >>> check("3.1", 0.82)
    ✘ Not yet. That is how often they agree.
    """
    mark = EXERCISES.get(str(exercise))
    if mark is None:
        raise ValueError(f"Unknown exercise {exercise!r}. Choose from {list(EXERCISES)}.")
    unanswered = Feedback(False, f"○ Exercise {exercise} is not answered yet.")
    if answer is None or answer is ...:
        return unanswered
    try:
        return Feedback(True, f"✔ Right. {mark(answer)}")
    except Hint as hint:
        return Feedback(False, f"✘ Not yet. {hint}") if hint.args else unanswered
