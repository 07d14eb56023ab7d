"""The scheduler that shares a batch's rows among threads. It knows nothing of games.

The caller leads: it starts work at once, and never waits for a helper to wake. Helpers take whatever work is left
when they arrive. So a busy machine, several callers and a forked child all get the same result. Numba's own thread
pools cannot promise that.

Work is handed out in runs of rows. A compiled loop that is shared takes `tickets`, `calls` and `leads` as its first
arguments, and has the form of `loops.step_batch`.
"""

import functools
import os
import queue
import threading
from collections.abc import Callable

import numpy as np

from .arrays import Ints
from .compiled import inline
from .intrinsics import fetch_add

MAX_THREADS = 256
ROWS_A_RUN = 32
LINGERING_SPINS = 50_000  # about a tenth of a millisecond
TAKEN, FINISHED, TAKEN_FROM_BACK = range(3)  # the counts of runs that `tickets` holds
GIVEN_UP = 1 << 62  # as the count of finished runs, it frees a leader that waits for a run which raised


@inline
def join_call(calls: Ints, leads: bool) -> int:
    """Begin a thread's part in a call, and return the call's number. The leader counts it, which helpers watch for."""
    return fetch_add(calls, 0, leads)


@inline
def count_runs(rows: int) -> int:
    return (rows + ROWS_A_RUN - 1) // ROWS_A_RUN


@inline
def take_ticket(tickets: Ints, rows: int) -> bool:
    """Whether a run is left for this thread."""
    return fetch_add(tickets, TAKEN, 1) < count_runs(rows)


@inline
def next_run(tickets: Ints, rows: int, leads: bool, own_runs: int) -> tuple[int, int]:
    """The range of rows that a ticket stands for, given how many runs this thread has done.

    The leader works from the front and its helpers from the back, so that a row tends to stay in one core's cache.
    """
    run = own_runs if leads else count_runs(rows) - 1 - fetch_add(tickets, TAKEN_FROM_BACK, 1)
    return ROWS_A_RUN * run, min(ROWS_A_RUN * (run + 1), rows)


@inline
def finish_run(tickets: Ints) -> None:
    fetch_add(tickets, FINISHED, 1)


@inline
def leave_call(tickets: Ints, rows: int, leads: bool, calls: Ints, call: int) -> None:
    """The leader spins until every run is finished.

    A helper lingers a moment in case another call comes, since waking from sleep takes much of a step.
    """
    if leads:
        while fetch_add(tickets, FINISHED, 0) < count_runs(rows):
            pass
    else:
        for _ in range(LINGERING_SPINS):
            if fetch_add(calls, 0, 0) != call:
                break


@functools.cache
def cores() -> int:
    """How many cores this process may use, which in a container may be fewer than it can see."""
    import loky

    return int(loky.cpu_count())


_Job = tuple[Callable[..., None], Ints, tuple[object, ...], list[Exception]]  # The list gets a helper's error.


class _Helpers:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Start with no threads, as a forked child must."""
        self.jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self.count = 0
        self._hiring = threading.Lock()

    def hire(self, count: int) -> None:
        with self._hiring:
            while self.count < count:
                threading.Thread(target=self._work, name="fridgefeast-batch", daemon=True).start()
                self.count += 1

    def _work(self) -> None:
        while True:
            loop, tickets, arguments, errors = self.jobs.get()
            try:
                loop(tickets, _calls, False, *arguments)
            except Exception as error:
                errors.append(error)
                tickets[FINISHED] = GIVEN_UP
            del arguments


_calls = np.zeros(1, np.int64)
_helpers = _Helpers()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.forget)


def share(loop: Callable[..., None], threads: int, *arguments: object) -> None:
    """Run a compiled loop that hands out its work by tickets, on this thread and `threads - 1` helpers."""
    tickets = np.zeros(3, np.int64)
    errors: list[Exception] = []
    if threads > 1:
        if _helpers.count < threads - 1:
            _helpers.hire(threads - 1)
        # Jobs that no helper has reached yet keep their arrays alive, so few are left waiting.
        for _ in range(min(threads - 1, _helpers.count - _helpers.jobs.qsize())):
            _helpers.jobs.put((loop, tickets, arguments, errors))
    loop(tickets, _calls, True, *arguments)
    if errors:
        raise errors[0]
