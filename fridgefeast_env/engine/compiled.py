"""How engine code is compiled. It never allocates, and it does not check bounds."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.core.dispatcher import Dispatcher
from numba.extending import overload

from .cache import KernelCache
from .compilers import KernelCompiler, RuleCompiler
from .fingerprint import OPTIONS_ATTRIBUTE, fingerprint

F = TypeVar("F", bound=Callable[..., object])

# Without Numba's runtime, passing an array costs no reference counting.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_compiled_rules: dict[object, str] = {}  # the fingerprint of each, when this process first compiled it

if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
    raise ValueError("NUMBA_DISABLE_JIT is set, but the rules use machine instructions and cannot run without the JIT")


def rule(function: F) -> F:
    """Mark a function as part of a game's compiled code.

    Numba compiles it when the game is first played. It may use numbers, tuples, records, the arrays that it is
    given, module-level constants and other rules. It cannot make arrays or lists, and its indices are not checked.

    Args:
        function: A plain Python function.

    Returns:
        The same function.
    """
    return _register(function, _OPTIONS)


def inline(function: F) -> F:
    """The same as `rule`, for a few instructions that would cost more to call than to run."""
    return _register(function, _OPTIONS | {"forceinline": True})


def splice(function: F) -> F:
    """The same as if the function's text stood in its caller. `inline` would also inline all that it calls."""
    return _register(function, _OPTIONS | {"inline": "always"})


def is_rule(function: object) -> bool:
    """Whether compiled code can call this."""
    return hasattr(function, OPTIONS_ATTRIBUTE) or isinstance(function, Dispatcher)


def kernel(function: F, label: str = "") -> F:
    """Compile a function that Python calls, when it is first called. It runs without the GIL, and is kept on disk.

    Args:
        function: A plain Python function, which may call rules.
        label: Begins the names of its cache files.
    """
    options: dict[str, Any] = _OPTIONS | {"nogil": True, "no_cfunc_wrapper": True}
    copy = with_globals(function, cast(FunctionType, function).__globals__)
    setattr(copy, OPTIONS_ATTRIBUTE, options)
    dispatcher = numba.njit(**options, pipeline_class=KernelCompiler)(copy)
    cache = KernelCache(cast(FunctionType, copy), label + function.__name__, _rules_are_current)
    # Numba has no public way to give a function another cache.
    dispatcher._cache = cache  # type: ignore[attr-defined]
    return cast(F, dispatcher)


def with_globals(function: F, namespace: dict[str, object]) -> F:
    """A copy of a function that looks up its global names in `namespace`."""
    plain = cast(FunctionType, function)
    return cast(F, FunctionType(plain.__code__, namespace, plain.__name__, plain.__defaults__, plain.__closure__))


def _register(function: F, options: dict[str, Any]) -> F:
    def implementation(*types: object, **keyword_types: object) -> F:
        _compiled_rules.setdefault(function, fingerprint(function))
        copy = with_globals(function, cast(FunctionType, function).__globals__)
        # Machine code is linked by name, and Numba's own names can repeat between two processes' cache files.
        copy.__qualname__ = f"{function.__name__}_{fingerprint(function, types, keyword_types)}"
        return copy

    setattr(function, OPTIONS_ATTRIBUTE, options)
    jit_options: Any = options | {"pipeline_class": RuleCompiler, "no_cfunc_wrapper": True}
    splicing = jit_options.pop("inline", "never")
    overload(function, jit_options=jit_options, inline=splicing, strict=False)(implementation)
    return function


def _rules_are_current() -> bool:
    """Numba compiles a rule once in a process. If a constant has changed since, as in a notebook, the code is old."""
    return all(fingerprint(function) == first for function, first in _compiled_rules.items())
