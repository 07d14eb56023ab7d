"""How engine code is compiled and cached. It never allocates, and it does not check bounds."""

import functools
import hashlib
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# NumPy records, whose fields a type checker cannot see.
State = Any
Tables = Any
Array = Any

# Without Numba's runtime, passing an array costs no reference counting.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def rule(function: F) -> F:
    """Mark a function that compiled code calls."""
    return register_jitable(**_OPTIONS)(function)


def inline(function: F) -> F:
    """The same for a few instructions, which would cost more to call than to run."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def kernel(function: Callable[..., Any], label: str = "", **names: Any) -> Callable[..., Any]:
    """Compile a function that Python calls, with `names` added to its globals. It runs without the GIL.

    Numba's cache notices edits only in the function's own file. So the copy's name, which names its cache
    file, carries a digest of all the code that it could call.
    """
    copy = types.FunctionType(function.__code__, function.__globals__ | names, function.__name__)
    copy.__qualname__ = f"{function.__name__}_{label}_{_source_digest()}"
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(copy)
    except RuntimeError:  # No folder is writable, so there can be no cache.
        return numba.njit(nogil=True, **_OPTIONS)(copy)


@functools.cache
def _source_digest() -> str:
    digest = hashlib.sha256(str(numba.config.BOUNDSCHECK).encode())  # type: ignore[attr-defined]
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        source = path.read_bytes()
        if any(mark in source for mark in (b"@rule", b"@inline", b"@intrinsic", b"@kernel", b"record_dtype(")):
            digest.update(source)
    return digest.hexdigest()[:12]
