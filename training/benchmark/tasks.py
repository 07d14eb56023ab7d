"""The tasks. Each game lists its own in `tasks.toml`. A released task never changes: a change is a new version."""

import tomllib

from fridgefeast_env.core import registry
from fridgefeast_env.core.abilities import HasTasks
from fridgefeast_env.documents.checks import Model, Names

SELF = "self"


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

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"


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
