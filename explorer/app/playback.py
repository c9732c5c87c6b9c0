"""Plays a session in short slices: fast or slowly, with pauses, and past a call that hangs.

A user's function is called on a thread of its own, so that the kernel stays free however long a
call takes. That thread touches no widget. In a browser, Python has no threads.
"""

import sys
from concurrent.futures import Future, ThreadPoolExecutor, wait
from time import monotonic

from explorer.app.session import Session

_SLICE = 0.025  # seconds of work between looks at the browser's messages
_FLICKER = 0.5  # seconds for which a new run leaves the old panels up, since blank ones flicker
_HEAD_START = 0.1  # seconds, at most, that the browser has to itself for a run's first snapshot
_DWELL = 0.5  # seconds that a replay lingers on each checkpoint
_HUNG = 3.0  # seconds after which the user is told that a call has not returned


class Playback:
    """`work` does a slice of the session that `start` was last given."""

    session: Session

    def __init__(self, users_function: bool) -> None:
        self._thread = _new_thread() if users_function and sys.platform != "emscripten" else None
        self._slice: Future[bool] | None = None  # the one on the thread
        self._sliced_at, self._hung = 0.0, False

    def start(self, session: Session) -> None:
        self.session = session
        self._started_at, self._shown_at, self._showings = monotonic(), 0.0, 0
        self.play()

    def play(self) -> None:
        """Go on. After a failure, that begins with the call that failed."""
        self._playing, self.session.error = True, None

    def pause(self) -> None:
        self._playing = False

    def abandon_call(self) -> None:
        """Stop waiting for a call that hangs. Python cannot end it, so it keeps the old thread."""
        if self._hung:
            self.close()
            self._thread = _new_thread()

    def close(self) -> None:
        self._playing, self._slice, self._hung = False, None, False
        if self._thread is not None:
            self._thread.shutdown(wait=False)

    @property
    def stopped(self) -> bool:
        """Whether the session has ended or failed."""
        return self.session.done or self.session.error is not None

    @property
    def running(self) -> bool:
        return self._playing and not self.stopped

    @property
    def busy(self) -> bool:
        return self.running or self._slice is not None

    @property
    def starting(self) -> bool:
        young = monotonic() - self._started_at < _FLICKER
        return young and self.running and not self.session.latest

    @property
    def unfinished(self) -> str:
        """A sentence that marks the numbers as not final. Empty once they are."""
        session = self.session
        if session.run is None or session.run.done and session.error is None and not session.replay:
            return ""
        state = "Stopped" if session.error else "Still running" if self._playing else "Paused"
        return f"{state} after {session.now.queries:,} queries. These numbers are not final."

    @property
    def status(self) -> str:
        """Why nothing moves, and what would help."""
        sentences = [] if self.running else [self.unfinished]
        if self._hung:
            sentences.append("Waiting for a call to the function. Restart gives it up.")
        return " ".join(filter(None, sentences))

    def shown(self) -> None:
        self._shown_at, self._showings = monotonic(), self._showings + 1

    def work(self, caught_up: bool) -> tuple[bool, bool]:
        """Returns whether it did more than wait, and whether there is something new to show."""
        if self._slice is None:
            first = self._showings == 1 and not caught_up
            rest = _DWELL if self.session.replay else _HEAD_START if first else 0
            if not self.running or monotonic() - self._shown_at < rest:
                return False, False
            if self._thread is None:
                return True, self._compute(self.session)
            self._slice = self._thread.submit(self._compute, self.session)
            self._sliced_at = monotonic()
            wait([self._slice], timeout=2 * _SLICE)
        if self._slice.done():
            return True, self._collect()
        was_hung, self._hung = self._hung, monotonic() - self._sliced_at > _HUNG
        return False, self._hung != was_hung

    def advance(self, to_the_end: bool) -> bool:
        """Work on this thread, to the end or to the first result. Returns whether it had to."""
        worked = False
        while not self.stopped and (to_the_end or not self.session.latest):
            worked = True
            if self._slice is None:
                self.session.advance()
            else:
                self._collect()
        return worked

    def _compute(self, session: Session) -> bool:
        end = monotonic() + _SLICE
        while session is self.session and self.running and monotonic() < end:
            if session.advance():
                return True
        return False

    def _collect(self) -> bool:
        assert self._slice is not None
        news = self._slice.result() or self._hung or not self._playing
        self._slice, self._hung = None, False
        return news


def _new_thread() -> ThreadPoolExecutor:
    thread = ThreadPoolExecutor(1, "junta-explorer")
    # scikit-learn keeps its settings by thread, and a pipeline may depend on them.
    if sklearn := sys.modules.get("sklearn"):
        thread.submit(sklearn.set_config, **sklearn.get_config())
    return thread
