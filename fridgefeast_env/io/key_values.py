"""Settings that are typed as KEY=VALUE words."""

import re
import tomllib
import warnings
from collections.abc import Iterable
from typing import Any

from .checks import fold_key

DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


def key_values(words: Iterable[str], fold_keys: bool = True) -> dict[str, Any]:
    """Read each value as TOML if it is any, and else as text.

    Args:
        words: Such as `lr=3e-4` and `opponents=["greedy"]`.
        fold_keys: Whether to take `Max-Rounds` as `max_rounds`. The arguments of a user's function are kept as typed.
    """
    values = {}
    for word in words:
        typed, equals, text = word.partition("=")
        if not equals:
            raise ValueError(f"{word!r} must have the form KEY=VALUE")
        key = fold_key(typed) if fold_keys else typed
        if key in values:
            warnings.warn(f"{key} is given more than once, and only the last has any effect", stacklevel=1)
        warn_of_dotted_thousands(text)
        try:
            values[key] = tomllib.loads(f"value = {text}")["value"]
        except (tomllib.TOMLDecodeError, RecursionError):
            values[key] = text.strip()
    return values


def warn_of_dotted_thousands(text: str) -> None:
    """Say how a number such as 1.500 is read, since many countries write 1500 that way."""
    if DOTTED_THOUSANDS.fullmatch(text.strip()):
        warnings.warn(f"{text.strip()} is read as {float(text):g}: a dot is a decimal point", stacklevel=1)
