"""Finding a config or a card set: a user's file, or else one that is shipped."""

import os
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

from .checks import Names
from .files import Source, read_document

T = TypeVar("T")


def locate(source: object) -> Any:
    """A bare name that is no file, such as `strong-2p`, stands for the shipped file of that name.

    Anything else comes back as it is, for `read_document` to check.
    """
    if not isinstance(source, str) or os.path.isfile(source) or os.path.dirname(source) or "." in source:
        return source
    shipped = {path.stem: path for path in sorted(Path(str(resources.files("fridgefeast_configs"))).rglob("*.toml"))}
    return shipped[Names(shipped, "file or shipped config").match(source)]


def read_config(source: Source) -> tuple[Mapping[str, Any], str]:
    """A config's contents, and what to call it in an error."""
    return read_document(locate(source), "a config")


def beside(config: str, name: T) -> T | str:
    """A path that a config names is looked for beside the config first."""
    if isinstance(name, str) and "." in name and (path := Path(config).parent / name).is_file():
        return str(path.resolve())
    return name
