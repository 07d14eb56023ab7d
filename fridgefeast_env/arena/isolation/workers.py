"""Where independent jobs run: in this process, or in one process for each core."""

import contextlib
import functools
import os
import queue
import tempfile
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from ...engine.threads import MAX_THREADS, cores
from ...io.card_lint import CardLintWarning
from ...io.checks import whole_number
from .processes import POLL_SECONDS, Child

JOBS_AT_ONCE = 1024  # submitted and not yet collected, which bounds memory however many there are
RETRIES = 3

Key = TypeVar("Key")
Result = TypeVar("Result")


class _ThisProcess(Executor):
    """Runs each job as it is submitted, where Ctrl-C reaches it."""

    def submit(self, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        future: Future[Result] = Future()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class _Processes(Executor):
    """A pool in which a worker's death costs no other job, and which stops at once, whatever its jobs are doing.

    The standard library's pool does neither. Here a thread looks after each worker.
    """

    def __init__(self, count: int, isolated: bool) -> None:
        self._isolated = isolated
        self._threads = ThreadPoolExecutor(count)
        self._folder = tempfile.TemporaryDirectory(prefix="ff", ignore_cleanup_errors=True)
        self._lock = threading.Lock()
        self._is_stopped = False
        self._idle: list[Child] = []
        self._busy: set[Child] = set()

    def submit(self, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return self._threads.submit(self._run, functools.partial(function, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """End the workers. Jobs that are not done are dropped."""
        with self._lock:
            self._is_stopped = True
            for worker in self._busy:
                worker.kill()
        with self._folder:
            try:
                self._threads.shutdown(cancel_futures=True)
                for worker in self._idle:
                    worker.send(None)
                for worker in self._idle:
                    worker.close()
            finally:
                while self._idle:
                    self._idle.pop().kill()

    def _run(self, job: Callable[[], Result]) -> Result:
        for _ in range(0 if self._isolated else RETRIES):
            try:
                return self._run_once(job)
            except ChildProcessError:
                continue
        return self._run_once(job)

    def _run_once(self, job: Callable[[], Result]) -> Result:
        with self._lock:
            if self._is_stopped:
                raise CancelledError
            worker = self._idle.pop() if self._idle else Child(functools.partial(_work, self._folder.name))
            self._busy.add(worker)
        try:
            worker.send(job)
            result, error = worker.receive()
        except ChildProcessError as death:
            raise ChildProcessError(f"a worker ended with {death}") from None
        finally:
            self._release(worker)
        if error is not None:
            raise error
        return result

    def _release(self, worker: Child) -> None:
        if self._isolated:
            worker.close()
        with self._lock:
            self._busy.remove(worker)
            if worker.is_alive():
                self._idle.append(worker)


def _work(folder: str, jobs: Iterator[Callable[[], object]], connection: Connection) -> None:
    """A worker keeps its temporary files in the pool's folder, since it cannot clear them away if it is killed."""
    os.environ["TMPDIR"] = folder
    tempfile.tempdir = folder
    warnings.simplefilter("ignore", CardLintWarning)  # The command has read the same cards, and warned.
    for job in jobs:
        try:
            connection.send((job(), None))
        except Exception as error:
            error.add_note(traceback.format_exc())
            connection.send((None, error))


def local_workers(workers: int | None, isolated: bool = False, trusted: bool = False) -> Executor:
    """An executor on this machine. Leaving its `with` block drops the jobs that are not done, and ends its processes.

    Args:
        workers: How many jobs run at once; by default, one for each core.
        isolated: Whether each job has a new process, whose death is that job's error. Otherwise processes are used
            again, and a job whose process dies is run again.
        trusted: Whether the jobs can neither hang nor crash, so that a single worker may be this process.
    """
    count = cores() if workers is None else whole_number(workers, "workers", 1, MAX_THREADS)
    return _ThisProcess() if trusted and count == 1 else _Processes(count, isolated)


def completed(executor: Executor, jobs: Iterable[tuple[Key, Callable[[], Result]]]) -> Iterator[tuple[Key, Result]]:
    """Run the jobs, and give each one's key and result as soon as it is done."""
    done: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
    keys: dict[Future[Result], Key] = {}

    def collect() -> tuple[Key, Result]:
        future = None
        while future is None:  # On Windows, a wait with no limit cannot be interrupted.
            with contextlib.suppress(queue.Empty):
                future = done.get(timeout=POLL_SECONDS)
        return keys.pop(future), future.result()

    for key, job in jobs:
        future = executor.submit(job)
        keys[future] = key
        future.add_done_callback(done.put)
        while len(keys) >= JOBS_AT_ONCE or not done.empty():
            yield collect()
    while keys:
        yield collect()
