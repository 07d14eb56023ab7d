"""Importing what a user names as `module:object`."""

import os
import pkgutil
import re
import sys
from typing import Any


def looks_like_code(text: str) -> bool:
    """Whether text has the form `module:object`. A drive's letter is too short to be a module."""
    return re.fullmatch(r"[\w.]{2,}:[\w.]+", text) is not None


def import_object(text: str) -> Any:
    """Import `module:object`, looking in the working folder too. Only for what the user typed."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        return pkgutil.resolve_name(text)
    except Exception as error:
        raise ValueError(f"cannot import {text!r}: {type(error).__name__}: {error}") from None
