"""Threads that help with a batch's step.

The caller starts work at once and never waits for a helper to wake: helpers take whatever work is left when they
arrive. So a busy machine, several callers and a forked child all get the same result. Numba's own thread pools
cannot promise that.
"""

import os
import queue
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

MAX_THREADS = 256


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Helpers:
    def __init__(self) -> None:
        self.jobs: queue.SimpleQueue[tuple[Callable[..., None], Any, tuple[Any, ...]]] = queue.SimpleQueue()
        self.count = 0
        self._hiring = threading.Lock()

    def hire(self, count: int) -> None:
        with self._hiring:
            while self.count < count:
                threading.Thread(target=self._work, name="fridgefeast-batch", daemon=True).start()
                self.count += 1

    def _work(self) -> None:
        while True:
            loop, tickets, arguments = self.jobs.get()
            loop(tickets, _calls, False, *arguments)
            del arguments


_calls = np.zeros(1, np.int64)
_helpers = _Helpers()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.__init__)  # type: ignore[misc]


def share(loop: Callable[..., None], threads: int, *arguments: Any) -> None:
    """Run a compiled loop that hands out its work by tickets, on this thread and `threads - 1` helpers."""
    tickets = np.zeros(3, np.int64)
    if threads > 1:
        if _helpers.count < threads - 1:
            _helpers.hire(threads - 1)
        # Jobs that no helper has reached yet keep their arrays alive, so few are left waiting.
        for _ in range(min(threads - 1, _helpers.count - _helpers.jobs.qsize())):
            _helpers.jobs.put((loop, tickets, arguments))
    loop(tickets, _calls, True, *arguments)
