"""Which runs a benchmark is to do, from its config and its flags."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator, Field

from fridgefeast_env.bots.binding import bind
from fridgefeast_env.core import registry
from fridgefeast_env.io.checks import Model, Whole, between, check_format, unknown, within
from fridgefeast_env.io.configs import beside, read_config
from fridgefeast_env.io.files import Source

from .algorithms.lookup import Algorithm
from .tasks import SELF, Task, all_tasks, find_task
from .trial import Trial

PLAN_FORMAT = 2  # Format 1 has no `tasks_of` and no `tuning`.
MAX_SEEDS = 1000

Words = Annotated[list[str], Field(min_length=1), BeforeValidator(lambda v: v.split(",") if isinstance(v, str) else v)]


class Plan(Model):
    format: int = PLAN_FORMAT
    algos: Words = Field(["ppo", "dqn"])
    tasks: Words | None = None
    tasks_of: dict[str, Words] = Field({})  # An algorithm that is named here runs only on these of the tasks.
    seeds: Annotated[int, between(1, MAX_SEEDS), Whole] = 5
    steps: Annotated[int, between(1, 10**12), Whole] | None = None
    games: Annotated[int, between(1, 1_000_000), Whole] | None = None
    game: str | None = None
    cards: str | None = None
    tuning: bool = False


def read_plan(config: Source | None, changes: Mapping[str, object]) -> list[Trial]:
    """Every run, with each name and file checked before any begins."""
    document, label = ({}, "benchmark") if config is None else read_config(config)
    with within(label):
        check_format(document.get("format", PLAN_FORMAT), PLAN_FORMAT)
        written = Plan.parse(document)
        limits = _limits(written)
        plan = Plan.parse(written.model_dump() | {"cards": beside(label, written.cards)} | dict(changes))
    algos = {algo.label: algo for algo in map(Algorithm.read, plan.algos)}.values()
    first_seed = MAX_SEEDS if plan.tuning else 0
    trials = []
    for task in _tasks(plan):
        chosen = [algo for algo in algos if task.id in limits.get(algo.name, [task.id])]
        if "tasks" in changes and ("algos" in changes or not chosen):  # What the flags ask for is never left out.
            chosen = list(algos)
        for algo in chosen:
            algo.check_task(task)
        rules = task.rules(plan.cards)
        for bot in {task.opponents, *task.judges, *(task.exploit.bots if task.exploit else [])} - {SELF}:
            bind(bot, rules)
        sizes = plan.steps or task.steps, plan.games or task.games
        trials += [
            Trial(algo, task.for_tuning() if plan.tuning else task, first_seed + seed, *sizes, rules)
            for algo in chosen
            for seed in range(plan.seeds)
        ]
    if not trials:
        raise ValueError(f"{label}: tasks_of leaves no algorithm any of the tasks")
    return trials


def _limits(plan: Plan) -> dict[str, list[str]]:
    """`tasks_of`, with the tasks' ids."""
    names = [word for algo in plan.algos for word in algo.split()[:1]]
    with within("tasks_of"):
        for name in plan.tasks_of.keys() - set(names):
            raise unknown("algorithm", name, names)
        return {name: [find_task(task).id for task in tasks] for name, tasks in plan.tasks_of.items()}


def _tasks(plan: Plan) -> list[Task]:
    game = registry.ruleset_type(plan.game or registry.DEFAULT_GAME).game
    names = plan.tasks or [task.id for task in all_tasks() if task.game == game][:1]
    if not names:
        raise ValueError(f"the game {game} has no benchmark tasks")
    tasks = {task.id: task for task in map(find_task, names)}
    for task in tasks.values():
        if plan.game is not None and task.game != game:
            raise ValueError(f"the task {task.name} is for the game {task.game}, not {game}")
    return list(tasks.values())
