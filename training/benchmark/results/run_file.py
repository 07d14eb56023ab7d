"""The file in which a benchmark keeps each run, so that the same command can go on where it was."""

import json
import math
import re
import warnings
from pathlib import Path
from statistics import fmean

from pydantic import Field

from fridgefeast_env.core.contract import Json
from fridgefeast_env.io import checksums
from fridgefeast_env.io.checks import Model, check_format, within
from fridgefeast_env.io.files import read_document, remove_partials, write_atomically, write_json

from ..trial import Finished, Trial

RUN_FORMAT = 3  # Format 1 has no checksum, and neither 1 nor 2 has an audit or a policy.


class Point(Model):
    steps: int
    seconds: float
    win_share: float


class Judged(Model):
    win_share: float
    interval: tuple[float, float]


class Exploited(Judged):
    response: str
    games: int


class Audit(Model):
    envs: list[str]
    rewards: list[str]
    opponents: list[str]
    full_state: list[str]
    settings: Json
    bot: str


class Outcome(Point):
    """What a finished run's record has besides its trial's identity."""

    versions: dict[str, str]
    error: None
    by_judge: dict[str, Judged] = Field(min_length=1)
    evaluation_forfeits: int
    training_forfeits: int
    curve: list[Point] = Field(min_length=1)
    simulated_steps: int = 0
    audit: Audit | None = None
    flags: list[str] = Field([])
    policy: str | None = None  # the name of a file beside the record's
    training_win_share: float | None = None
    exploitability: Exploited | None = None


def write(folder: Path, trial: Trial, run: Finished) -> Json:
    """Store a run, and return its record, which now names its policy file."""
    path = _path(folder, trial)
    record = run.record
    if run.policy is not None:
        write_atomically(path.with_suffix(".onnx"), run.policy)
        record = record | {"policy": path.with_suffix(".onnx").name}
    write_json(path, {"format": RUN_FORMAT, **record, "checksum": _digest(record)})
    return record


def finished(folder: Path, trial: Trial) -> Json | None:
    """A trial's stored record. It is None if the trial must be run: its file is missing, failed or damaged."""
    path = _path(folder, trial)
    remove_partials(path)
    remove_partials(path.with_suffix(".onnx"))
    if not path.exists():
        return None
    try:
        record = dict(read_document(path, "a run")[0])
    except ValueError as error:
        warnings.warn(f"{error}; this run is done again", stacklevel=2)
        return None
    version = record.pop("format", None)
    if isinstance(version, int) and version > RUN_FORMAT:
        with within(str(path)):
            check_format(version, RUN_FORMAT)
    checksum = record.pop("checksum", None)
    if record.get("error") is not None:
        return None
    try:
        if (version != 1 or checksum is not None) and checksum != _digest(record):
            raise ValueError("it does not match its checksum")
        _check(record, trial)
    except ValueError as error:
        warnings.warn(f"{path} is damaged ({error}); this run is done again", stacklevel=2)
        return None
    return record


def _check(record: Json, trial: Trial) -> None:
    identity = trial.identity()
    if any(key not in record or record[key] != value for key, value in identity.items()):
        raise ValueError("it is the record of another run")
    outcome = Outcome.parse({key: value for key, value in record.items() if key not in identity})
    by_judges = fmean(judged.win_share for judged in outcome.by_judge.values())
    end = Point(steps=outcome.steps, seconds=outcome.seconds, win_share=outcome.win_share)
    if outcome.curve[-1] != end or not math.isclose(outcome.win_share, by_judges):
        raise ValueError("its figures disagree")


def _path(folder: Path, trial: Trial) -> Path:
    """Runs with other settings get other files, so none is ever overwritten or mistaken for another."""
    name = f"{trial.task.id}-{trial.algo.name}-seed{trial.seed}-{_digest(trial.identity())[:8]}.json"
    return folder / re.sub(r"[^\w.-]", "_", name)


def _digest(document: Json) -> str:
    return checksums.digest(json.dumps(document, sort_keys=True))
