"""Keeping two commands out of one folder."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

LOCK = ".lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make a folder and hold it. If it is new and nothing was written to it, it is removed again.

    The system frees the lock of a process that dies, so a file left by one keeps nobody out.
    """
    made = list(itertools.takewhile(lambda path: not path.exists(), [folder, *folder.parents]))
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ValueError(f"{folder} is in use by another run; wait for that to end, or choose another --out") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses, and there the lock removes its own file.
            (folder / LOCK).unlink()
        lock.release()
        with suppress(OSError):
            for path in made:
                path.rmdir()
