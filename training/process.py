"""Every change that training makes to the whole process. This imports no torch, since one must come before it."""

import ctypes
import os
import platform
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_training = threading.RLock()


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
def borrowed_torch() -> Iterator[None]:
    """Torch's generators and its count of threads belong to the whole process. Take them, and give them back."""
    import torch

    if not _training.acquire(blocking=False):
        raise ValueError(
            "train is already running in another thread, and two runs would share torch's random numbers; "
            "give each run a process of its own, or with Optuna, use n_jobs=1"
        )
    threads = torch.get_num_threads()
    try:
        with torch.random.fork_rng(range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []):
            yield
    finally:
        torch.set_num_threads(threads)
        _training.release()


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
