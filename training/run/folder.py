"""A run's folder: its files, and the settings with which a run may begin or go on in it."""

import json
import warnings
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

import tomli_w

from fridgefeast_env.core import seeds
from fridgefeast_env.core.contract import Json
from fridgefeast_env.core.seeds import Stream
from fridgefeast_env.io.files import Source, remove_partials, write_atomically, write_json

from . import checkpoints
from .checkpoints import Checkpoint
from .settings import BACKENDS, CHANGEABLE, SIZES, Settings, read_settings, with_whole_paths

SETTINGS = "settings.toml"
CHECKPOINT = "checkpoint.pt"
POLICY = "policy.onnx"
PROGRESS = "progress.json"
LOGS = "logs"
FILES = SETTINGS, CHECKPOINT, POLICY, PROGRESS
PROGRESS_FORMAT = 1


def new_settings(folder: Path, config: Source | None, changes: Mapping[str, object]) -> Settings:
    if any((folder / name).exists() for name in FILES):
        raise ValueError(f"{folder} already holds a run; go on with --resume, or choose another --out")
    settings = with_whole_paths(read_settings(config, changes))
    seed = seeds.child_seed(None, Stream.TRAINING) if settings.seed is None else settings.seed
    return settings.model_copy(update={"seed": seed, **_fine_tuning(settings)})


def _fine_tuning(settings: Settings) -> Json:
    """The other defaults that a built-in learner has when it starts from a bot."""
    if settings.start_from is None or settings.backend not in BACKENDS:
        return {}
    return {key: value for key, value in settings.rules().fine_tuning().items() if key not in settings.model_fields_set}


def resumed_settings(folder: Path, config: Source | None, changes: Mapping[str, object]) -> Settings:
    if not (folder / SETTINGS).exists():
        raise ValueError(f"{folder} holds no run to resume: it has no {SETTINGS}")
    stored = read_settings(folder / SETTINGS, {}, is_runs_own=True)
    asked = read_settings(config or folder / SETTINGS, {"seed": stored.seed, **changes}, is_runs_own=not config)
    asked = asked.model_copy(update={key: getattr(stored, key) for key in _fine_tuning(asked)})
    # Where a policy file or a user's network decides the sizes, others that are asked for only draw a warning.
    free = CHANGEABLE if stored.start_from is None and stored.network is None else {*CHANGEABLE, *SIZES}
    as_stored = with_whole_paths(stored)
    for key, value in with_whole_paths(asked):
        if key not in free and value != getattr(as_stored, key):
            raise ValueError(f"{folder}: a resumed run cannot change {key}; start a new one with --start-from")
    if not (folder / CHECKPOINT).exists():
        if (folder / POLICY).exists() or (folder / PROGRESS).exists():
            raise ValueError(
                f"{folder / CHECKPOINT} is missing, so the run cannot go on, and is left as it is; "
                f"start a new one in another folder, with --start-from {folder / POLICY}"
            )
        warnings.warn(f"{folder} was stopped before its first checkpoint, so the run begins again", stacklevel=3)
    paths: Json = {key: getattr(stored, key) for key in ("start_from", "opponents") if key in asked.model_fields_set}
    return asked.model_copy(update=paths)


def fixed_settings(settings: Settings) -> dict[str, str]:
    """What a checkpoint records of the settings, so that a damaged settings file or another run's is noticed."""
    fixed = settings.model_dump(exclude={"format", *CHANGEABLE, *SIZES})
    return {key: json.dumps(value, sort_keys=True, default=str) for key, value in fixed.items()}


def read_checkpoint(folder: Path, settings: Settings) -> Checkpoint | None:
    if not (folder / CHECKPOINT).exists():
        return None
    saved = checkpoints.load(folder / CHECKPOINT)
    present = fixed_settings(settings)
    for key, value in saved.get("settings", {}).items():
        if present.get(key) != value:
            raise ValueError(
                f"{folder / SETTINGS} is damaged, edited or from another run: "
                f"{CHECKPOINT} was trained with {key} = {value[:200]}"
            )
    return saved


def write_settings(folder: Path, settings: Settings, unused: Collection[str]) -> None:
    """Record every setting that is in effect. One that is not is kept only if it was asked for, and is not a size."""
    for name in FILES:
        remove_partials(folder / name)
    left_out = {name for name in unused if name in SIZES or name not in settings.model_fields_set}
    write_atomically(folder / SETTINGS, tomli_w.dumps(settings.model_dump(exclude=left_out, exclude_none=True)))


def write_results(folder: Path, checkpoint: Checkpoint, export: Callable[[], bytes]) -> None:
    """The checkpoint comes first, since a resumed run makes the other two from it."""
    write_atomically(folder / CHECKPOINT, checkpoints.to_bytes(checkpoint))
    write_atomically(folder / POLICY, export())
    write_json(folder / PROGRESS, {"format": PROGRESS_FORMAT, "curve": checkpoint["curve"]})
