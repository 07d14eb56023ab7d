"""Keeping a forked child from inheriting a lock that another thread holds, which nothing would ever release."""

import os
import threading
import weakref
from typing import Any

import numpy as np

_locks: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
_forking = threading.local()


def fork_safe(generator: np.random.Generator) -> np.random.Generator:
    """NumPy's generators hold a lock while they draw. A fork now waits until this one's is free."""
    lock = generator.bit_generator.lock
    _locks[id(lock)] = lock
    return generator


def _acquire_all() -> None:
    _forking.held = [lock for reference in _locks.valuerefs() if (lock := reference()) is not None]
    for lock in _forking.held:
        lock.acquire()


def _release_all() -> None:
    while _forking.held:
        _forking.held.pop().release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_acquire_all, after_in_parent=_release_all, after_in_child=_release_all)
