"""Ctrl-C and SIGTERM, with which schedulers and containers stop a program. Both are taken the same way.

Only the main thread may set a signal's handler, so on any other thread all of this does nothing.
"""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

# Tools such as `timeout` signal a process and then its group. The echo must not cut short what the first began.
ECHO_SECONDS = 1.0
REPEAT_SECONDS = 0.1


class StopSignals:
    """Inside `handled()`, both signals raise KeyboardInterrupt.

    Attributes:
        is_deferred: While this is set, the first signal is only noted, for a loop that stops at a safe point.
        received: The first signal, or None.
    """

    def __init__(self) -> None:
        self.is_deferred = False
        self.received: int | None = None
        self._echoes_until = 0.0
        self._other_hook = sys.unraisablehook

    @property
    def exit_code(self) -> int:
        """What a shell reports for a program that the signal stopped."""
        return 128 + (self.received or signal.SIGINT)

    @contextmanager
    def handled(self) -> Iterator["StopSignals"]:
        """Handle both signals inside the block. A program's own handler of SIGTERM has its turn after it."""
        own_handler = signal.getsignal(signal.SIGTERM)
        try:
            with handlers_kept():
                for number in _handlers():
                    signal.signal(number, self._stop)
                    sys.unraisablehook = self._repeat_if_lost
                yield self
        finally:
            if sys.unraisablehook == self._repeat_if_lost:
                sys.unraisablehook = self._other_hook
            if self.received == signal.SIGTERM and callable(own_handler):
                with suppress(KeyboardInterrupt):  # The caller raises one that says what was saved.
                    own_handler(signal.SIGTERM, None)

    def _stop(self, number: int, frame: FrameType | None) -> None:
        if time.monotonic() < self._echoes_until:
            return
        self._echoes_until = time.monotonic() + ECHO_SECONDS
        if self.received is None:
            self.received = number
            if self.is_deferred:
                return
        raise KeyboardInterrupt

    def _repeat_if_lost(self, lost: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that is raised in a finaliser, or in a callback from C such as Numba's."""
        if lost.exc_type is not KeyboardInterrupt:
            self._other_hook(lost)
            return
        self._echoes_until = 0.0
        threading.Timer(REPEAT_SECONDS, signal.raise_signal, [self.received or signal.SIGINT]).start()


@contextmanager
def handlers_kept() -> Iterator[None]:
    """Put both signals' handlers back after the block."""
    before = _handlers()
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)


@contextmanager
def ended_by_the_system() -> Iterator[None]:
    """Inside this block, either signal ends the process at once, even in C code, and nothing is cleaned up."""
    with handlers_kept():
        for number in _handlers():
            signal.signal(number, signal.SIG_DFL)
        yield


def listen_in(callback: Callable[[], object]) -> None:
    """From now on, call this before the handlers of a program that has its own, such as an ASGI server."""
    handlers = _handlers()

    def on_signal(number: int, frame: FrameType | None) -> None:
        callback()
        handlers[number](number, frame)

    if callable(handlers.get(signal.SIGTERM)):
        for number, handler in handlers.items():
            if callable(handler):
                signal.signal(number, on_signal)


def _handlers() -> dict[int, Any]:
    """The handlers that this thread may replace. A background job ignores Ctrl-C, and goes on ignoring it."""
    if threading.current_thread() is not threading.main_thread():
        return {}
    handlers: dict[int, Any] = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    if handlers[signal.SIGINT] is signal.SIG_IGN:
        del handlers[signal.SIGINT]
    return handlers
