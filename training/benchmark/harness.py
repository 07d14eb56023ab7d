"""A whole benchmark: its plan, the runs that are still to do, and the files that it leaves."""

from collections.abc import Mapping
from concurrent.futures import Executor, as_completed
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field
from tqdm import tqdm

from fridgefeast_env.bots.loading import load, names_code
from fridgefeast_env.core import registry
from fridgefeast_env.core.contract import Json
from fridgefeast_env.documents.checks import Model, Names, Whole, between, check_format, within
from fridgefeast_env.documents.configs import beside, read_config
from fridgefeast_env.documents.files import Source, remove_partials
from fridgefeast_env.documents.outputs import check_folder, check_outputs

from .. import user_code
from ..locks import locked
from . import report, stored
from .baselines import BUILT_IN
from .tasks import SELF, all_tasks, find_task
from .trial import Trial, run_trial

RUNS = "runs"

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


def read_plan(config: Source | None, changes: Mapping[str, object]) -> list[Trial]:
    """Every run, with each name and file checked before any begins."""
    document, label = ({}, "benchmark") if config is None else read_config(config)
    with within(label):
        check_format(document.get("format", report.RESULTS_FORMAT), report.RESULTS_FORMAT)
        written = Plan.parse(document)
        plan = Plan.parse(written.model_dump() | {"cards": beside(label, written.cards)} | dict(changes))
    algos = [
        name.strip() if names_code(name.strip()) else Names(BUILT_IN, "algorithm").match(name) for name in plan.algos
    ]
    for name in algos:
        if name not in BUILT_IN:
            algorithm = user_code.find(name, "algos")
            with within(name):
                user_code.check_arguments(algorithm, ("make_env", "steps", "seed"), {})
    game = registry.ruleset_type(plan.game or registry.DEFAULT_GAME).game
    names = plan.tasks or [task.name for task in all_tasks() if task.game == game][:1]
    if not names:
        raise ValueError(f"the game {game} has no benchmark tasks")
    tasks = list(map(find_task, names))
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
    check_folder("--out", folder / RUNS)
    with locked(folder):
        outputs = report.outputs(folder)
        check_outputs(*outputs)
        for output in outputs:
            remove_partials(Path(str(output.path)))
        runs = _run_all(trials, folder / RUNS, executor)
        summary = report.write(folder, runs, {trial.task.id: trial.task.model_dump() for trial in trials})
    return summary, sum(run["error"] is not None for run in runs)


def _run_all(trials: list[Trial], folder: Path, executor: Executor) -> list[Json]:
    """Each trial's record: the stored one, or else a new one, which is stored as soon as it comes."""
    records = {number: record for number, trial in enumerate(trials) if (record := stored.finished(folder, trial))}
    try:
        jobs = {
            executor.submit(run_trial, trial): number for number, trial in enumerate(trials) if number not in records
        }
        for job in tqdm(as_completed(jobs), total=len(trials), initial=len(records), unit=" runs"):
            trial = trials[jobs[job]]
            error = job.exception()
            record = trial.identity() | {"error": f"its process died: {error}"} if error else job.result()
            stored.write(folder, trial, record)
            records[jobs[job]] = record
    except KeyboardInterrupt:
        kept = sum(record["error"] is None for record in records.values())
        raise KeyboardInterrupt(f"stopped with {kept} of {len(trials)} runs kept; the same command goes on") from None
    return [records[number] for number in range(len(trials))]
