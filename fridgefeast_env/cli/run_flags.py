"""What `train` and `exploit` do with the flags that they share."""

import itertools
import warnings
from argparse import Namespace
from pathlib import Path

from ..core.contract import Json
from ..io.key_values import key_values
from ..io.outputs import check_folder
from .shared import game_options, given

NOT_SETTINGS = {"config": "the first argument", "out": "--out", "resume": "--resume"}


def changed_settings(arguments: Namespace, **more: object) -> Json:
    """The settings that `--set` and the other flags give."""
    changes = key_values(arguments.set)
    flags = given(**{key: getattr(arguments, key) for key in ("game", "steps", "minutes", "seed", "threads")}, **more)
    for key in changes.keys() & NOT_SETTINGS.keys():
        raise ValueError(f"--set {key}: this is not a setting; give it as {NOT_SETTINGS[key]}")
    if options := game_options(arguments):
        flags["options"] = options
    for key in sorted(changes.keys() & flags.keys()):
        warnings.warn(f"--set {key} has no effect, since its own flag is given too", stacklevel=1)
    return changes | flags


def folder_of(arguments: Namespace, stem: str) -> Path:
    if arguments.out is not None:
        check_folder("--out", arguments.out)
        return Path(arguments.out)
    if arguments.resume:
        raise ValueError("--resume needs the run's folder, as --out DIR")
    return next(path for number in itertools.count(1) if not (path := Path("runs", f"{stem}-{number}")).exists())
