"""Keeping two commands from writing to the same place."""

import errno
import itertools
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import filelock

FOLDER_LOCK = ".lock"
LEASE_SECONDS = 15.0
_NO_FLOCK = errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP


@contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """Hold a lock file inside the block. A holder that has died keeps nobody out.

    The file's folder is made if it is missing, and removed again if nothing was written to it.

    Raises:
        ValueError: With the text `refusal`, if another holder is alive.
    """
    made = list(itertools.takewhile(lambda folder: not folder.exists(), path.parents))
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = _acquire(path)
    except filelock.Timeout:
        raise ValueError(refusal) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses, and there the lock removes its own file.
            path.unlink()
        lock.release()
        with suppress(OSError):
            for folder in made:
                folder.rmdir()


def locked_folder(folder: Path) -> AbstractContextManager[None]:
    """Hold the folder of a run, with `locked`."""
    refusal = f"{folder} is in use by another run; wait for that to end, or choose another --out"
    return locked(folder / FOLDER_LOCK, refusal)


def _acquire(path: Path) -> filelock.BaseFileLock:
    """The system frees a dead process's `flock`. Some clusters' file systems have none, so there we hold a lease.

    A lease lapses when its holder stops renewing it, so a job that is requeued on another machine waits that long.
    """
    lock: filelock.BaseFileLock = filelock.FileLock(path, fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
        lock = filelock.SoftFileLease(f"{path}.lease", lease_duration=LEASE_SECONDS)
        lock.acquire(timeout=2 * LEASE_SECONDS)
    return lock
