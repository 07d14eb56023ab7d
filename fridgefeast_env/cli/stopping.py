"""Schedulers and containers stop a program with SIGTERM. Every command takes it as Ctrl-C."""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Iterator
from types import FrameType

# Tools such as `timeout` signal a process and then its group. The echo must not cut short what the first began.
ECHO_SECONDS = 1.0
REPEAT_SECONDS = 0.1


class StopSignals:
    """Inside this block, SIGTERM does whatever Ctrl-C would do at that moment: by default, raise KeyboardInterrupt."""

    def __init__(self) -> None:
        self._number: int = signal.SIGINT
        self._echoes_until = 0.0
        self._handler_before = signal.getsignal(signal.SIGTERM)
        self._hook_before = sys.unraisablehook

    @property
    def exit_code(self) -> int:
        """What a shell reports for a program that the signal stopped."""
        return 128 + self._number

    def __enter__(self) -> None:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, self._stop)
            sys.unraisablehook = self._repeat_if_lost

    def __exit__(self, *error: object) -> None:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, self._handler_before or signal.SIG_DFL)
            sys.unraisablehook = self._hook_before

    def _repeat_if_lost(self, lost: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that is raised in a finaliser, or in a callback from C such as Numba's."""
        if lost.exc_type is not KeyboardInterrupt:
            self._hook_before(lost)
            return
        self._echoes_until = 0.0
        threading.Timer(REPEAT_SECONDS, signal.raise_signal, [self._number]).start()

    def _stop(self, number: int, frame: FrameType | None) -> None:
        if time.monotonic() < self._echoes_until:
            return
        self._echoes_until = time.monotonic() + ECHO_SECONDS
        self._number = number
        on_ctrl_c = signal.getsignal(signal.SIGINT)
        if not callable(on_ctrl_c):  # A background job ignores Ctrl-C.
            raise KeyboardInterrupt
        on_ctrl_c(signal.SIGINT, frame)


@contextlib.contextmanager
def ended_by_the_system() -> Iterator[None]:
    """Inside this block, Ctrl-C and SIGTERM end the process at once, even in C code, and nothing is cleaned up."""
    before = {}
    if threading.current_thread() is threading.main_thread():
        handled = [number for number in (signal.SIGINT, signal.SIGTERM) if callable(signal.getsignal(number))]
        before = {number: signal.signal(number, signal.SIG_DFL) for number in handled}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
