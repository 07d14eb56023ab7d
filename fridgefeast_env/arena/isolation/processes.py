"""A child process that can always be stopped, and that never outlives its parent."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any

POLL_SECONDS = 0.2
FINISH_SECONDS = 5.0  # for a child to close its files once its work is done

_children: set["Child"] = set()  # this process's own


class Child:
    """A process that handles one message after another. Whatever it prints goes to standard error."""

    def __init__(self, serve: Callable[[Iterator[Any], Connection], None], fork: bool = False) -> None:
        """Start the process.

        Args:
            serve: Runs there, with the messages as they come and the connection for its replies.
            fork: Whether to copy this process where that is safe, which is far quicker than starting Python.
        """
        context: Any = multiprocessing.get_context("fork" if fork and sys.platform == "linux" else "spawn")
        self._connection, far_end = context.Pipe()
        self._process = context.Process(target=_live, args=(serve, far_end))
        with far_end, _ctrl_c_held_back():
            self._process.start()
            _children.add(self)

    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def send(self, message: object) -> None:
        """Send a message. If the child has died, `receive` says so."""
        with contextlib.suppress(ConnectionError):
            self._connection.send(message)

    def receive(self, seconds: float | None = None) -> Any:
        """The next reply.

        Raises:
            TimeoutError: None came within `seconds`.
            ChildProcessError: The child died. The message is the cause, such as `exit code 3` or `SIGSEGV`.
        """
        deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
        # The child's own children may hold the pipe open, so its death is looked for too.
        while not (is_ready := self._connection.poll(min(POLL_SECONDS, deadline - time.monotonic()))):
            if not self.is_alive():
                break
            if time.monotonic() >= deadline:
                raise TimeoutError
        with contextlib.suppress(EOFError, OSError):
            if is_ready or self._connection.poll():
                return self._connection.recv()
        self.close()
        raise ChildProcessError(_cause_of_death(self._process.exitcode))

    def kill(self) -> None:
        """End the child, and whatever it started, at once. Any thread may call this."""
        if self not in _children:
            return
        self._process.kill()
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self, seconds: float = FINISH_SECONDS) -> None:
        """Give the child this long to finish, and then end it."""
        if self not in _children:
            return
        try:
            self.send(None)
            self._process.join(seconds)
        finally:
            self.kill()
            self._process.join()
            self._connection.close()
            _children.discard(self)


def _cause_of_death(exit_code: int | None) -> str:
    with contextlib.suppress(ValueError):
        return signal.Signals(-(exit_code or 0)).name
    return f"exit code {exit_code}"


@contextlib.contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A child inherits this, so it prints no traceback if Ctrl-C comes before it has left the terminal's group."""
    if sys.platform == "win32":
        yield
        return
    if multiprocessing.parent_process() is None and threading.current_thread() is not threading.main_thread():
        resource_tracker.ensure_running()  # Starting it lets Ctrl-C through again.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _live(serve: Callable[[Iterator[Any], Connection], None], connection: Connection) -> None:
    """The whole life of a child. Only its parent decides when it stops."""
    _children.clear()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setpgid(0, 0)
    _die_with_parent()
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    with contextlib.suppress(EOFError, ConnectionError):
        serve(iter(connection.recv, None), connection)
    for child in list(_children):
        child.close()


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    if sys.platform == "linux":
        import fcntl

        # The kernel kills this group when the parent's pipe closes. That works even if C code never lets Python run.
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
        if not parent.is_alive():
            os._exit(1)
        return

    def wait_and_exit() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()
