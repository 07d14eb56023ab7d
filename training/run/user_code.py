"""The code of a user's that a run calls: its network, its learner and its callback."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, SupportsFloat

from torch import Tensor

from fridgefeast_env.bots.base import Bot
from fridgefeast_env.bots.binding import bind
from fridgefeast_env.bots.policy import names_code
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.io.checks import is_sequence, within
from fridgefeast_env.io.imports import import_object


def announce(name: str | None, place: str) -> None:
    """If a setting names code, say so. Call this before the import, which runs the module."""
    if name is not None and names_code(name):
        print(f"Importing {name}, which is named in {place}", file=sys.stderr)


def name_of(code: object) -> str:
    """What a run's settings call an object: `module:object` if that finds it again, and else a mere description."""
    named = code if hasattr(code, "__qualname__") else type(code)
    module, qualified = getattr(named, "__module__", ""), getattr(named, "__qualname__", "")
    with suppress(ImportError, AttributeError, ValueError):
        if names_code(name := f"{module}:{qualified}") and pkgutil.resolve_name(name) is code:
            return name
    return f"<{qualified}, passed from Python>"


def with_bots_named(settings: Mapping[str, object]) -> tuple[dict[str, object], dict[str, object]]:
    """Settings can only name a bot. This gives them with a description for each object, and the objects by those."""
    bots: dict[str, object] = {}

    def named(bot: object) -> object:
        if not hasattr(bot, "act") or isinstance(bot, type):
            return bot
        known = [name for name, each in bots.items() if each is bot]
        name = known[0] if known else f"<{type(bot).__qualname__} {len(bots) + 1}, passed from Python>"
        bots[name] = bot
        return name

    changed = dict(settings)
    opponents = settings.get("opponents")
    if isinstance(opponents, Mapping):
        changed["opponents"] = {named(bot): share for bot, share in opponents.items()}
    elif opponents is not None:
        changed["opponents"] = list(map(named, opponents)) if is_sequence(opponents) else named(opponents)
    if "start_from" in settings:
        changed["start_from"] = named(settings["start_from"])
    return changed, bots


def bot_called(name: str, rules: Ruleset, objects: Mapping[str, Any], warn: bool = True) -> Bot:
    """The bot that a setting names."""
    if name.startswith("<") and name not in objects:
        raise ValueError(f"{name} must be passed to train again, as it was when the run began")
    return bind(objects.get(name, name), rules, code=True, warn=warn)


def find(code: object, place: str) -> Callable[..., object]:
    """A class, a function or a torch module, from itself or from its name."""
    if isinstance(code, str):
        if not names_code(code):
            raise ValueError(f"{place}: {code} is not module:object; from Python, pass the object as {place}=")
        announce(code, place)
        with within(place):
            code = import_object(code)
    if not callable(code):
        raise ValueError(f"{place} must be a class or a function, or module:object for one, not {type(code).__name__}")
    return code


def check_arguments(code: Callable[..., object], names: tuple[str, ...], keywords: Mapping[str, object]) -> None:
    """Refuse a call that does not fit in one line. An error inside the user's code keeps its traceback."""
    try:
        signature = inspect.signature(code)
    except ValueError:  # Some compiled functions have none.
        return
    try:
        signature.bind(*names, **keywords)
    except TypeError as error:
        call = ", ".join([*names, *(f"{key}=..." for key in keywords)])
        raise ValueError(f"it cannot be called with ({call}): {error}") from None


def checked_figures(figures: Mapping[str, SupportsFloat]) -> dict[str, float]:
    checked = {}
    for name, value in figures.items():
        try:
            checked[str(name)] = float(value.detach() if isinstance(value, Tensor) else value)
        except (TypeError, ValueError, RuntimeError):
            raise ValueError(f"the figure {name!r} must be one number, not {type(value).__name__}") from None
    return checked
