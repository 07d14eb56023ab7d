"""The disk cache of compiled kernels, which stands in for Numba's own.

Numba's cache misses edits outside a function's own file, and runs whatever machine code its files hold. Here each
file is named by a fingerprint of all that went into it, and begins with a checksum. A file that fails its check,
because it is damaged or still being written, is compiled again and replaced.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.compiler import CompileResult
from numba.core.cpu import CPUContext
from numba.misc.appdirs import user_cache_dir

from .fingerprint import fingerprint

SUFFIX = ".kernel"
MAX_FILES = 200  # a game has about twenty
CHECKSUM_SIZE = hashlib.sha256().digest_size
# Numba's settings that change the machine code.
SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE")


def folders() -> list[Path]:
    """A file is read from any of these, as from a read-only image, and written to the first that takes it."""
    if chosen := numba.config.CACHE_DIR:  # type: ignore[attr-defined]
        return [Path(chosen, "fridgefeast")]
    return [Path(__file__).with_name("__pycache__"), Path(user_cache_dir("numba", appauthor=False), "fridgefeast")]


class _Storing(CompileResultCacheImpl):
    """Numba's way of storing machine code, without its search for a folder that it can write to."""

    def __init__(self) -> None:
        pass


class KernelCache(NullCache):
    """One kernel's files. Numba calls `load_overload` before it compiles, and `save_overload` after."""

    def __init__(self, function: FunctionType, label: str, may_save: Callable[[], bool]) -> None:
        self._function = function
        self._label = label
        self._may_save = may_save

    def load_overload(self, sig: object, target_context: CPUContext) -> CompileResult | None:
        name = self._name(sig, target_context)
        # Machine code is linked by name, so two kernels that differ must never share one.
        self._function.__qualname__ = name
        for folder in folders():
            if payload := _read(folder / (name + SUFFIX)):
                target_context.refresh()
                with suppress(ImportError):  # The code names its rules' modules, and a script's cannot be imported.
                    return _Storing().rebuild(target_context, pickle.loads(payload))
        return None

    def save_overload(self, sig: object, cres: CompileResult) -> None:
        if cres.library.has_dynamic_globals or not self._may_save():  # type: ignore[attr-defined]
            return
        name = self._name(sig, cres.target_context)  # type: ignore[attr-defined]
        payload = serialize.dumps(_Storing().reduce(cres))
        for folder in folders():
            with suppress(OSError):  # A full disk costs only the time to compile again.
                folder.mkdir(parents=True, exist_ok=True)
                (folder / (name + SUFFIX)).write_bytes(_checksum(name, payload) + payload)
                _prune(folder)
                return

    def _name(self, signature: object, context: CPUContext) -> str:
        versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
        settings = [getattr(numba.config, setting, None) for setting in SETTINGS]
        processor = context.codegen().magic_tuple()
        return f"{self._label}_{fingerprint(self._function, signature, versions, settings, processor)}"


def _read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    payload = stored[CHECKSUM_SIZE:]
    if stored[:CHECKSUM_SIZE] != _checksum(path.stem, payload):
        return None
    with suppress(OSError):
        os.utime(path)  # The files that were used last are the ones that are kept.
    return payload


def _checksum(name: str, payload: bytes) -> bytes:
    return hashlib.sha256(name.encode() + payload).digest()


def _prune(folder: Path) -> None:
    newest_first = sorted(folder.glob(f"*{SUFFIX}"), key=os.path.getmtime, reverse=True)
    for path in newest_first[MAX_FILES:]:
        path.unlink(missing_ok=True)
