"""Keeping a forked child from inheriting a lock that another thread holds, which nothing would ever release."""

import os
import threading
import weakref
from typing import Any

import numpy as np

_locks: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()  # A fork waits for each of these.
_listing = threading.RLock()
_held: list[Any] = []


def _wait_at_forks_for(lock: object) -> None:
    with _listing:
        _locks[id(lock)] = lock


def fork_safe(generator: np.random.Generator) -> np.random.Generator:
    """NumPy's generators hold a lock while they draw."""
    _wait_at_forks_for(generator.bit_generator.lock)
    return generator


class _ThisThread(threading.local):
    def __init__(self) -> None:
        self.no_fork = threading.RLock()
        _wait_at_forks_for(self.no_fork)


this_thread = _ThisThread()  # Call a library that has locks of its own inside `with this_thread.no_fork:`.


def _acquire_all() -> None:
    _listing.acquire()
    _held.extend(_locks.values())
    for lock in _held:
        lock.acquire()


def _release_all() -> None:
    while _held:
        _held.pop().release()
    _listing.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_acquire_all, after_in_parent=_release_all, after_in_child=_release_all)
