"""Every change that training makes to the whole process. This imports no torch, since one must come before it."""

import ctypes
import os
import platform
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from types import FrameType

STOP_SIGNALS = signal.SIGINT, signal.SIGTERM
ECHO_SECONDS = 1.0  # `timeout` and some schedulers send one signal twice: to the process, and then to its group.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def limit_spinning() -> None:
    """Keep torch's threads from spinning for milliseconds as they wait for each other.

    That makes training many times slower as soon as another program takes a core. OpenMP reads the variable once,
    when torch is first imported.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "3000")


def turn_off_ray_statistics() -> None:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")


def keep_freed_memory() -> None:
    """Ask glibc not to hand large blocks back after each step, only to fault them in again at the next."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 1 << 30)


def set_up_torch(seed: int, threads: int | None) -> None:
    """Seed torch's global generator, and set its number of threads unless that is None."""
    import torch

    torch.manual_seed(seed)
    if threads is not None:
        torch.set_num_threads(threads)


@contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set these variables inside the block, for the processes that it starts."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def signal_handlers_kept() -> Iterator[bool]:
    """Put the handlers of Ctrl-C and SIGTERM back after the block. Yield whether this thread may set them."""
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in STOP_SIGNALS if is_main}
    try:
        yield is_main
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)


class StopSignals:
    """Ctrl-C and SIGTERM raise KeyboardInterrupt. Once `is_deferred` is set, the first is only noted in `received`."""

    def __init__(self) -> None:
        self.is_deferred = False
        self.received: int | None = None
        self._received_at = 0.0

    def handle(self, number: int, frame: FrameType | None) -> None:
        if self.received is None:
            self.received = number
            self._received_at = time.monotonic()
            if self.is_deferred:
                return
        elif time.monotonic() - self._received_at < ECHO_SECONDS:
            return
        raise KeyboardInterrupt


@contextmanager
def stop_signals() -> Iterator[StopSignals]:
    """Handle both signals inside the block. A program's own handler of SIGTERM has its turn after it."""
    signals, own_handler = StopSignals(), signal.getsignal(signal.SIGTERM)
    try:
        with signal_handlers_kept() as may_set:
            for number in STOP_SIGNALS if may_set else ():
                signal.signal(number, signals.handle)
            yield signals
    finally:
        if signals.received == signal.SIGTERM and callable(own_handler):
            with suppress(KeyboardInterrupt):  # The caller raises one that says what was saved.
                own_handler(signal.SIGTERM, None)
