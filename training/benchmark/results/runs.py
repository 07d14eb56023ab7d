"""A benchmark's runs together: read from `results.json`, or from the published ones, and grouped."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field

from fridgefeast_env.core.contract import Json
from fridgefeast_env.engine.arrays import Doubles
from fridgefeast_env.io.checks import Model, check_format, within
from fridgefeast_env.io.files import PathLike, parse_json, read_bytes

from ..tasks import Task
from .run_file import Outcome, Point

RESULTS_FORMAT = 2  # Format 1 has no audit, simulated steps, exploitability, gaps or suites.
FILE = "results.json"
PUBLISHED = Path(__file__).with_name("published.json")
PUBLISHED_CONFIGS = "suite", "baselines-graph", "baselines"
MAX_BYTES = 256 << 20


class Suite(NamedTuple):
    """The tasks that the same algorithms ran. Only within a suite can algorithms be compared over several tasks."""

    algos: list[str]
    tasks: list[str]


@dataclass
class Results:
    tasks: dict[str, Task]  # by id
    runs: list[Json]

    def __post_init__(self) -> None:
        self.finished: dict[str, dict[str, list[Json]]] = {}  # by algorithm, and then by task
        for run in self.runs:
            if run["error"] is None:
                self.finished.setdefault(run["algo"], {}).setdefault(run["task"], []).append(run)

    def shares(self, algo: str, task: str, key: str = "win_share") -> Doubles:
        return np.array([run[key] for run in self.finished[algo][task]])

    def suites(self) -> list[Suite]:
        by_algos = defaultdict(list)
        for task in self.tasks:
            if algos := tuple(algo for algo, by_task in self.finished.items() if task in by_task):
                by_algos[algos].append(task)
        return [Suite(list(algos), tasks) for algos, tasks in by_algos.items()]


class _Identity(Model):
    algo: str
    task: str
    seed: int
    budget: int
    evaluation_games: int
    cards: str
    settings: Json | None


class _UntimedPoint(Point):
    seconds: float | None = None  # type: ignore[assignment]


class _FinishedRun(_Identity, Outcome):
    """Some of the published runs have no timings."""

    seconds: float | None = None  # type: ignore[assignment]
    curve: list[_UntimedPoint] = Field(min_length=1)  # type: ignore[assignment]


class _FailedRun(_Identity):
    error: str
    traceback: str = ""
    versions: dict[str, str] = Field({})


class _File(Model):
    format: int
    tasks: dict[str, Task]
    runs: list[Json]


def read_results(source: PathLike) -> Results:
    """The results in a file of any format so far, or in a benchmark's folder. Its statistics are not read."""
    path = Path(source, FILE) if Path(source).is_dir() else Path(source)
    data = read_bytes(path, MAX_BYTES)
    with within(str(path)):
        document = parse_json(data)
        if not isinstance(document, dict) or not document.keys() >= _File.model_fields.keys():
            raise ValueError("this is not a benchmark's results")
        check_format(document["format"], RESULTS_FORMAT)
        file = _File.parse({key: document[key] for key in _File.model_fields})
        runs = []
        for number, run in enumerate(file.runs):
            with within(f"runs[{number}]"):
                checked = (_FinishedRun if run.get("error") is None else _FailedRun).parse(run)
                if checked.task not in file.tasks:
                    raise ValueError(f"its task, {checked.task}, is not among the file's")
            runs.append(checked.model_dump(mode="json", exclude_unset=True))
    return Results(file.tasks, runs)
