"""The subcommands that train: train, exploit and benchmark."""

import dataclasses
import itertools
from argparse import Namespace
from pathlib import Path
from typing import Any

from fridgefeast_training.folder import SETTINGS
from fridgefeast_training.run import train
from fridgefeast_training.settings import read_settings

from ..arena.evaluation import evaluate
from ..bots.loading import from_command_line
from ..core import registry
from ..core.abilities import HasTasks
from ..documents.files import read_document
from .shared import executor_of, game_options, given, key_values, report

EXPLOIT_MINUTES = 15


def _changes(arguments: Namespace, **more: Any) -> dict[str, Any]:
    flags = {key: getattr(arguments, key) for key in ("game", "steps", "minutes", "seed", "threads")}
    return key_values(arguments.set) | given(**flags, **more) | {"options": game_options(arguments)}


def _folder(arguments: Namespace, stem: str) -> Path:
    if arguments.out is not None:
        return Path(arguments.out)
    if arguments.resume:
        raise ValueError("--resume needs the run's folder, as --out DIR")
    return next(path for number in itertools.count(1) if not (path := Path("runs", f"{stem}-{number}")).exists())


def train_command(arguments: Namespace) -> None:
    opponents = arguments.opponents and [name for word in arguments.opponents for name in word.split(",")]
    more = {
        "opponents": opponents,
        "backend": arguments.backend,
        "start_from": arguments.start_from,
        "ray": arguments.ray,
    }
    policy = train(
        arguments.config, out=_folder(arguments, "train"), resume=arguments.resume, **_changes(arguments, **more)
    )
    print(f"The policy is in {policy}")


def exploit_command(arguments: Namespace) -> None:
    folder, changes = _folder(arguments, "exploit"), _changes(arguments)
    limit = {} if "steps" in changes else {"steps": 10**12, "minutes": EXPLOIT_MINUTES}
    kind = registry.ruleset_type(arguments.game or registry.DEFAULT_GAME)
    recipe = read_document(kind.exploit_file, "a config")[0] if issubclass(kind, HasTasks) else {}
    config = {**recipe, **limit, "opponents": [arguments.policy], "start_from": arguments.policy}
    response = train(None if arguments.resume else config, out=folder, resume=arguments.resume, **changes)
    settings = read_settings(folder / SETTINGS, {})
    rules = settings.rules()
    target = from_command_line(arguments.policy, rules)
    result = evaluate(response, target, arguments.games, settings.seed, game=rules.game, **rules.keywords())
    text = (
        f"A best response to {arguments.policy}: {result}.\n"
        f"An even share is {1 / rules.seats:.1%}. The excess is a lower bound on how far it can be exploited.\n"
        f"The response is in {response}"
    )
    report(arguments.json, {"format": 1, "policy": arguments.policy, **dataclasses.asdict(result)}, text)


def benchmark_command(arguments: Namespace) -> int:
    from fridgefeast_training.benchmark.harness import read_plan, run_plan

    keys = ("algos", "tasks", "seeds", "steps", "games", "game", "cards")
    plan = read_plan(arguments.config, given(**{key: getattr(arguments, key) for key in keys}))
    with executor_of(arguments, isolated=True) as executor:
        summary, failures = run_plan(plan, Path(arguments.out), executor)
    print(summary)
    return 1 if failures else 0
