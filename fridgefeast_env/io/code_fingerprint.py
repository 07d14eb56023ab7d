"""A hash of a user's object, of its code, and of all the user's code and values that this reaches.

It is taken from memory, so it holds for a script or a notebook, and an edit to a comment or to an unrelated function
changes nothing. A library from a package index counts by its version. Files that the code opens do not count.
An object with `fingerprint_parts()` counts by what that returns.
"""

import contextlib
import dis
import functools
import hashlib
import importlib
import importlib.metadata
import inspect
import logging
import random
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

OWN_PACKAGES = {"fridgefeast_env", "fridgefeast_training", "fridgefeast_policies", "fridgefeast_configs"}
PLAIN = (type(None), bool, int, float, complex, str, bytes)
# These differ from one process to the next, and say nothing about the code.
STATELESS = (random.Random, np.random.Generator, np.random.RandomState, np.random.SeedSequence, logging.Logger)
SKIPPED = {"__annotations__", "__builtins__", "__cached__", "__doc__", "__file__", "__firstlineno__", "__loader__"}
SKIPPED |= {"__path__", "__slotnames__", "__spec__", "__warningregistry__", "_abc_impl"}


def code_fingerprint(value: object) -> str:
    digest = hashlib.sha256()
    seen: dict[int, tuple[int, object]] = {}  # It holds each object, so that no id is used again.
    pending = [value]
    while pending:
        item = pending.pop()
        if type(item) in PLAIN:
            digest.update(b"%d %b" % (len(item), item) if isinstance(item, bytes) else f"{item!a},".encode())
        elif id(item) in seen:
            digest.update(b"seen %d," % seen[id(item)][0])
        else:
            if not isinstance(item, tuple | frozenset | CodeType):  # Python shares equal ones as it sees fit.
                seen[id(item)] = len(seen), item
            parts = list(_parts(item))
            pending += [*reversed(parts), len(parts)]
    return digest.hexdigest()[:16]


def _parts(value: Any) -> Iterator[object]:
    if isinstance(value, ModuleType):
        yield _library(value.__name__) or _members(value)
    elif isinstance(value, type):
        yield from (value.__qualname__, _library(value.__module__) or (value.__bases__, _members(value)))
    elif isinstance(value, FunctionType):
        yield from _function_parts(value)
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_argcount)
    elif type(value) in (tuple, list):
        yield from value
    elif type(value) in (set, frozenset):
        yield sorted(code_fingerprint(item) if type(item) in (*PLAIN, tuple) else type(item).__name__ for item in value)
    elif type(value) is dict:
        yield from value.items()
    else:
        yield type(value)
        with contextlib.suppress(Exception):  # What hides its state, such as a socket, counts by its class alone.
            yield _state(value)


def _state(value: Any) -> object:
    if hasattr(type(value), "fingerprint_parts"):
        return value.fingerprint_parts()
    if isinstance(value, STATELESS):
        return None
    if hasattr(type(value), "is_floating_point"):  # a torch tensor, whose pickle holds an address
        return value.float().numpy(force=True)
    if isinstance(value, property):
        return value.fget, value.fset
    if inspect.ismethod(value):
        return value.__self__, value.__func__
    if (wrapped := inspect.unwrap(value)) is not value:  # as under `functools.cache`, `staticmethod` or `numba.njit`
        return wrapped
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:
        return dict(value) if isinstance(value, Mapping) else vars(value)
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _function_parts(function: FunctionType) -> Iterator[object]:
    yield function.__qualname__
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # The cell is empty.
            yield cell.cell_contents
    if library := _library(function.__globals__.get("__name__", "")):
        yield library
        return
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__, vars(function))
    constants: list[Any] = [0, None]
    for instruction in _instructions(function.__code__):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield function.__globals__.get(instruction.argval)
        elif instruction.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            constants.append(instruction.argval)
        elif instruction.opname == "IMPORT_NAME":
            level, names = constants[-2:]
            yield _imported(instruction.argval, function.__globals__, names, level)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _imported(name: str, namespace: dict[str, Any], names: tuple[str, ...] | None, level: int) -> object:
    """What an import inside a function gives. A library is not imported for this."""
    if level == 0 and (library := _library(name)):
        return library
    try:
        module = importlib.__import__(name, namespace, None, names or (), level)
    except Exception:
        return None
    return [getattr(module, each, None) for each in names] if names else module


def _members(namespace: object) -> list[tuple[str, object]]:
    return [(name, member) for name, member in sorted(vars(namespace).items()) if name not in SKIPPED]


def is_users(module: str | None) -> bool:
    """Whether a module is the user's own, and not ours or a library's."""
    return _library(module) is None


def _library(module: str | None) -> str | None:
    """A library's name and version, or None for the user's own module, whatever it is called."""
    package = str(module).partition(".")[0]
    if package in OWN_PACKAGES or is_standard_library(package):
        return package
    return _library_at(package, _file_of(package))


def is_standard_library(package: str) -> bool:
    """A user's own `code.py` or `queue.py` is not."""
    file = _file_of(package)
    return package in sys.stdlib_module_names and (file is None or file.startswith(sys.base_prefix))


def _file_of(package: str) -> str | None:
    return getattr(sys.modules.get(package), "__file__", None)


@functools.cache
def _library_at(package: str, file: str | None) -> str | None:
    for distribution in map(importlib.metadata.distribution, _distributions().get(package, ())):
        is_from_index = distribution.read_text("direct_url.json") is None and distribution.read_text("RECORD")
        if is_from_index and (file is None or file.startswith(str(distribution.locate_file("")))):
            return f"{package} {distribution.version}"
    return None


_distributions = functools.cache(importlib.metadata.packages_distributions)
