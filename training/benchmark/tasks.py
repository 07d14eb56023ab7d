"""The tasks. Each game lists its own in `tasks.toml`. A released task never changes: a change is a new version."""

import tomllib
from typing import Literal, Self

from fridgefeast_env.core import registry
from fridgefeast_env.core.abilities import HasTasks
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.io.checks import LooseOptions, Model, Names

SELF = "self"
UNLIMITED = "unlimited"
TUNING_SEED_OFFSET = 1_000_000


class Exploit(Model):
    """The effort that goes into finding a response to a run's final policy."""

    bots: list[str]  # the shipped ones to try, by their permanent names
    choosing_games: int
    games: int
    simulations: int = 0  # of the search that takes the policy as its model of the opponent

    def at_most(self, games: int) -> Self:
        """The effort for a run that is judged on fewer games."""
        fewer = {"choosing_games": min(self.choosing_games, games), "games": min(self.games, games)}
        return self.model_copy(update=fewer)


class Task(Model):
    name: str
    version: int
    game: str
    num_players: int
    opponents: str  # in training: a bot's permanent name, or "self"
    judges: list[str]  # the score is the mean win share against a table of each
    steps: int
    games: int  # against each judge
    seed: int  # of the evaluation deals
    options: LooseOptions = {}  # noqa: RUF012
    curve_games: int = 400  # against each judge, for a point of the learning curve
    simulations_a_step: int = 0  # the budget of simulated steps, as a multiple of the budget of real ones
    card_sets: int | Literal["unlimited"] = 0  # above 0, training deals this many random sets, and judging others
    shown: list[str] = []  # noqa: RUF012  # parts of the other seats' observations that the learner gets too
    control: str | None = None  # the id of the task that differs only in showing nothing
    exploit: Exploit | None = None

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"

    def rules(self, cards: str | None = None) -> Ruleset:
        if cards is not None and self.card_sets:
            raise ValueError(f"cards: the task {self.name} deals card sets of its own")
        return registry.ruleset(self.game, num_players=self.num_players, cards=cards, **self.options)

    def for_tuning(self) -> Self:
        """The same task, judged on other deals and card sets, so that choosing settings never sees the real ones."""
        changes = {"name": f"{self.name}-tuning", "seed": self.seed + TUNING_SEED_OFFSET}
        return self.model_copy(update=changes | {"exploit": None, "control": None})


def all_tasks() -> list[Task]:
    kinds = map(registry.ruleset_type, registry.game_ids())
    # A game that merely inherits another's file has no tasks, since a task's id must name one game.
    files = {kind.game: kind.tasks_file for kind in kinds if issubclass(kind, HasTasks) and "tasks_file" in vars(kind)}
    return [
        Task.parse(task | {"game": game})
        for game, path in files.items()
        for task in tomllib.loads(path.read_text())["tasks"]
    ]


def find_task(name: str) -> Task:
    """A task by its id, such as `duel-greedy-v1`; a name without a version stands for the newest."""
    tasks = sorted(all_tasks(), key=lambda task: task.version)
    by_name = {task.name: task for task in tasks} | {task.id: task for task in tasks}
    return by_name[Names(by_name, "task").match(name)]
