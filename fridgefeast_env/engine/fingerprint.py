"""A hash of all that goes into a compiled function: its code, the functions that it reaches, and their constants.

It is taken from the objects in memory, since those are what Numba compiles. So it holds for a game in any package,
script or notebook, and an edit to a comment or a type changes nothing.
"""

import hashlib
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType

import numpy as np

from ..io.code_fingerprint import is_standard_library

# Their code is not followed. The cache's key has their versions instead.
LIBRARIES = {"llvmlite", "numba", "numpy"}
OPTIONS_ATTRIBUTE = "compile_options"  # set on each rule and kernel


def fingerprint(function: object, *others: object) -> str:
    """The hash, which also covers the text of `others`, such as the types of the arguments."""
    lines = [*_describe(function, (), {}), *map(str, others)]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:24]


def _describe(value: object, names: tuple[str, ...], seen: dict[object, int]) -> Iterator[str]:
    """Lines that tell this value from any other. `names` are the attributes that the code in hand may read."""
    if isinstance(value, FunctionType):
        yield from _describe_function(value, seen)
    elif isinstance(value, ModuleType | type):
        yield from _describe_namespace(value, names, seen)
    elif isinstance(value, CodeType):
        yield f"code {value.co_code.hex()} {value.co_names} {value.co_varnames} {value.co_argcount}"
        yield from _describe(value.co_consts, names, seen)
    elif isinstance(value, tuple | list):
        yield f"{type(value).__name__} {len(value)} {getattr(value, '_fields', '')}"
        for item in value:
            yield from _describe(item, names, seen)
    elif isinstance(value, set | frozenset):
        yield f"set {sorted(map(repr, value))}"
    elif isinstance(value, np.ndarray):
        yield f"array {value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif hasattr(value, "__wrapped__"):  # an intrinsic, or a function under Numba's own `njit`
        yield f"wrapped {getattr(value, 'targetoptions', '')}"
        yield from _describe(value.__wrapped__, names, seen)
    else:
        yield f"{type(value).__name__} {value!r}"


def _describe_function(function: FunctionType, seen: dict[object, int]) -> Iterator[str]:
    yield f"function {function.__module__} {function.__name__} {seen.get(function)}"
    if function in seen or _is_library(function.__module__):
        return
    seen[function] = len(seen)
    code = function.__code__
    names = tuple(_names_in(code))
    yield from _describe(code, names, seen)
    yield from _describe(function.__defaults__, names, seen)
    yield from _describe([cell.cell_contents for cell in function.__closure__ or ()], names, seen)
    for name in names:
        if name in function.__globals__:
            yield name
            yield from _describe(function.__globals__[name], names, seen)
    if hasattr(function, OPTIONS_ATTRIBUTE):
        yield str(getattr(function, OPTIONS_ATTRIBUTE))
    elif function.__module__ not in seen:
        # Numba may compile an `overload` in its place, which only the module's text shows.
        seen[function.__module__] = len(seen)
        with suppress(OSError, TypeError, KeyError):
            yield inspect.getsource(sys.modules[function.__module__])


def _describe_namespace(space: ModuleType | type, names: tuple[str, ...], seen: dict[object, int]) -> Iterator[str]:
    """A module or a class, such as an enumeration, with those of its members that the code names."""
    yield f"namespace {space.__name__} {getattr(space, '_fields', '')}"
    if (space, names) in seen or _is_library(space.__module__ if isinstance(space, type) else space.__name__):
        return
    seen[space, names] = len(seen)
    for name in names:
        if hasattr(space, name):
            yield name
            yield from _describe(getattr(space, name), names, seen)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_library(module: str | None) -> bool:
    package = str(module).partition(".")[0]
    return package in LIBRARIES or is_standard_library(package)
