"""Where independent jobs run: in this process, or in one process for each core."""

import multiprocessing
import signal
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any, Self

from ..documents.checks import whole_number
from ..engine.threads import MAX_THREADS, cores


class _Impatient(Executor):
    """Drops the jobs that are waiting when the block is left, so that Ctrl-C does not sit through them."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self.shutdown(cancel_futures=True)


class _OneThread(_Impatient, ThreadPoolExecutor):
    pass


class _Processes(_Impatient, ProcessPoolExecutor):
    pass


class _ProcessForEach(_OneThread):
    """Each job has a process to itself, so that even a crash costs no other job."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        def alone() -> Any:
            with _processes(1) as process:
                return process.submit(function, *args, **kwargs).result()

        return super().submit(alone)


def _processes(count: int) -> Executor:
    return _Processes(count, multiprocessing.get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_DFL))


def local_workers(workers: int | None, isolated: bool = False) -> Executor:
    count = cores() if workers is None else whole_number(workers, "workers", 1, MAX_THREADS)
    if isolated:
        return _ProcessForEach(count)
    return _OneThread(1) if count == 1 else _processes(count)
