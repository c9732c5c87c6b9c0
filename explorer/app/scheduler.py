"""One task on the kernel's event loop does the work of all explorers, one at a time.

Widgets stay on that loop: updates from a thread fail on some ipykernel versions, and
callbacks may arrive on a subshell's thread. `soon` brings those back to the loop.
"""

import asyncio
from collections.abc import Callable
from typing import Any, Protocol

from IPython import get_ipython

_IDLE = 0.01  # seconds between polls while every explorer waits for its browser


class Worker(Protocol):
    def _has_work(self) -> bool: ...

    def _work(self) -> bool:
        """Work for a short slice. Returns False if it could only wait."""


class Scheduler:
    def __init__(self, loop: asyncio.AbstractEventLoop | None) -> None:
        self._loop = loop
        self._queue: list[Worker] = []
        self._task: asyncio.Task[None] | None = None

    def soon(self, action: Callable[..., Any], *arguments: Any) -> None:
        """Run `action` on the loop's thread: now, if this is that thread."""
        if self._loop is None or self._loop is _running_loop():
            action(*arguments)
        else:
            self._loop.call_soon_threadsafe(action, *arguments)

    def wake(self, worker: Worker, first: bool = False) -> None:
        """Queue `worker`. The one that the user touched last goes `first`."""
        if self._loop is None:
            return
        if first and worker in self._queue:
            self._queue.remove(worker)
        if worker not in self._queue:
            self._queue.insert(0 if first else len(self._queue), worker)
        if self._task is None or self._task.done():
            self._task = self._loop.create_task(self._serve())

    async def _serve(self) -> None:
        while self._queue:
            self._queue = [worker for worker in self._queue if worker._has_work()]
            worked = any(worker._work() for worker in list(self._queue))
            # A real pause, so that the kernel handles the messages that have come in.
            await asyncio.sleep(0.001 if worked else _IDLE)


_schedulers: dict[asyncio.AbstractEventLoop | None, Scheduler] = {}


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def obstacle() -> str:
    """Why no work gets done, if a desktop toolkit's event loop has displaced the kernel's own."""
    toolkit = getattr(get_ipython(), "active_eventloop", None)
    if toolkit in (None, "asyncio"):
        return ""
    return f"The explorer cannot run while {toolkit} holds the kernel. To free it, run %gui alone."


def shared() -> Scheduler:
    """The scheduler of the running loop. Without one, as in a script, it runs nothing."""
    loop = _running_loop()
    return _schedulers.setdefault(loop, Scheduler(loop))
