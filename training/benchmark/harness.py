"""A whole benchmark: its plan, the runs that are still to do, and the files that it leaves."""

import hashlib
import json
import re
from collections.abc import Mapping
from concurrent.futures import Executor, as_completed
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from tqdm import tqdm

from fridgefeast_env.bots.loading import import_object, load, names_code
from fridgefeast_env.core import registry
from fridgefeast_env.core.contract import Json
from fridgefeast_env.documents.checks import Model, Names, Whole, between, check_format, within
from fridgefeast_env.documents.configs import beside, read_config
from fridgefeast_env.documents.files import Source, read_document, write_json

from . import report
from .baselines import BUILT_IN
from .tasks import SELF, all_tasks, find_task
from .trial import Trial, run_trial

Words = Annotated[list[str], Field(min_length=1), BeforeValidator(lambda v: v.split(",") if isinstance(v, str) else v)]


class Plan(Model):
    format: int = report.RESULTS_FORMAT
    algos: Words = Field(["ppo", "dqn"])
    tasks: Words | None = None
    seeds: Annotated[int, between(1, 1000), Whole] = 5
    steps: Annotated[int, between(1, 10**12), Whole] | None = None
    games: Annotated[int, between(1, 1_000_000), Whole] | None = None
    game: str | None = None
    cards: str | None = None


def read_plan(config: Source | None, changes: Mapping[str, Any]) -> list[Trial]:
    """Every run, with each name and file checked before any begins."""
    document, label = ({}, "benchmark") if config is None else read_config(config)
    with within(label):
        check_format(document.get("format", report.RESULTS_FORMAT), report.RESULTS_FORMAT)
        stored = Plan.parse(document)
        plan = Plan.parse(stored.model_dump() | {"cards": beside(label, stored.cards)} | dict(changes))
    algos = [
        name.strip() if names_code(name.strip()) else Names(BUILT_IN, "algorithm").match(name) for name in plan.algos
    ]
    for name in algos:
        if name not in BUILT_IN and not callable(import_object(name)):
            raise ValueError(f"{name} is not a function")
    game = registry.ruleset_type(plan.game or registry.DEFAULT_GAME).game
    tasks = list(map(find_task, plan.tasks or [next(task.name for task in all_tasks() if task.game == game)]))
    trials = []
    for task in {task.id: task for task in tasks}.values():
        if plan.game is not None and task.game != game:
            raise ValueError(f"the task {task.name} is for the game {task.game}, not {game}")
        rules = registry.ruleset(task.game, num_players=task.num_players, cards=plan.cards)
        for bot in {task.opponents, *task.judges} - {SELF}:
            load(bot, rules)
        sizes = plan.steps or task.steps, plan.games or task.games
        trials += [
            Trial(algo, task, seed, *sizes, rules) for algo in dict.fromkeys(algos) for seed in range(plan.seeds)
        ]
    return trials


def run_plan(trials: list[Trial], folder: Path, executor: Executor) -> tuple[str, int]:
    """Do the runs that the folder lacks, and write the report. Return the summary, and how many runs failed."""
    paths = [folder / "runs" / _file_name(trial) for trial in trials]
    records = {path: record for path in paths if (record := _finished(path))}
    jobs = {
        executor.submit(run_trial, trial): (trial, path)
        for trial, path in zip(trials, paths, strict=True)
        if path not in records
    }
    for job in tqdm(as_completed(jobs), total=len(trials), initial=len(records), unit=" runs"):
        trial, path = jobs[job]
        error = job.exception()
        records[path] = trial.identity() | {"error": f"its process died: {error}"} if error else job.result()
        write_json(path, {"format": report.RESULTS_FORMAT} | records[path])
    runs = [records[path] for path in paths]
    summary = report.write(folder, runs, {trial.task.id: trial.task.model_dump() for trial in trials})
    return summary, sum(run["error"] is not None for run in runs)


def _file_name(trial: Trial) -> str:
    """Runs with other settings get other files, so none is ever overwritten or mistaken for another."""
    digest = hashlib.sha256(json.dumps(trial.identity(), sort_keys=True).encode()).hexdigest()[:8]
    return re.sub(r"[^\w.-]", "_", f"{trial.task.id}-{trial.algo}-seed{trial.seed}-{digest}.json")


def _finished(path: Path) -> Json | None:
    if not path.exists():
        return None
    record = dict(read_document(path, "a run")[0])
    with within(str(path)):
        check_format(record.pop("format", None), report.RESULTS_FORMAT)
    return record if record.get("error", "") is None else None
