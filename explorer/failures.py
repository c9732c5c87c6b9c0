"""An error or Ctrl-C during a run carries what the run had found."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_RUNS = "The runs so far are in this exception's .runs. Pass them to explain as runs= to go on."
_WHERE = "The answer so far is in this exception's .answer: sys.last_value.answer"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. Any other exception from a run gets the same two attributes.

    Attributes:
        answer: What the call would return, had the run ended at its last checkpoint.
        result: That checkpoint's first result. Both are None before the first checkpoint.
    """

    def __init__(self, result: Any, answer: Any = None) -> None:
        super().__init__(_WHERE if answer is not None else "There was no answer yet.")
        self.result, self.answer = result, answer


@contextmanager
def carrying(so_far: Callable[[], dict[str, Any]]) -> Iterator[None]:
    """Give an exception the attributes `so_far()`, of which two are `result` and `answer`."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        kept = so_far()
        stop = Interrupted(kept["result"], kept["answer"])
        raise _with(stop, kept) from interrupt
    except Exception as error:
        kept = so_far()
        if kept["answer"] is not None:
            error.add_note(_WHERE)
        _with(error, kept)
        raise


def _with(error: BaseException, kept: dict[str, Any]) -> BaseException:
    vars(error).update(kept)
    if kept.get("runs") is not None and len(kept["runs"].answers):
        error.add_note(_RUNS)
    return error
