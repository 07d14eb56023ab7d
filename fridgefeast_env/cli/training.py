"""The subcommands that train: train, exploit and benchmark."""

import dataclasses
import itertools
import warnings
from argparse import Namespace
from pathlib import Path

from fridgefeast_training.folder import FILES, SETTINGS
from fridgefeast_training.run import train
from fridgefeast_training.settings import read_settings

from ..arena.evaluation import evaluate
from ..bots.loading import from_command_line
from ..core import registry
from ..core.abilities import HasTasks
from ..core.contract import Json
from ..core.states import MAX_GAMES
from ..documents.checks import whole_number
from ..documents.files import read_document
from ..documents.outputs import check_folder, check_outputs, json_output, json_with
from .shared import executor_of, game_options, given, key_values, report

EXPLOIT_MINUTES = 15
EXPLOIT_RESULT = json_with("an exploit's result", "policy", "win_share")
NOT_SETTINGS = {"config": "the first argument", "out": "--out", "resume": "--resume"}


def _changes(arguments: Namespace, **more: object) -> Json:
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


def _folder(arguments: Namespace, stem: str) -> Path:
    if arguments.out is not None:
        check_folder("--out", arguments.out)
        return Path(arguments.out)
    if arguments.resume:
        raise ValueError("--resume needs the run's folder, as --out DIR")
    return next(path for number in itertools.count(1) if not (path := Path("runs", f"{stem}-{number}")).exists())


def train_command(arguments: Namespace) -> None:
    opponents = arguments.opponents and [name for word in arguments.opponents for name in word.split(",")]
    more = {key: getattr(arguments, key) for key in ("backend", "network", "callback", "start_from", "ray")}
    changes = _changes(arguments, opponents=opponents, **more)
    policy = train(arguments.config, out=_folder(arguments, "train"), resume=arguments.resume, **changes)
    print(f"The policy is in {policy}")


def exploit_command(arguments: Namespace) -> None:
    folder = _folder(arguments, "exploit")
    changes = _changes(arguments)
    _check_exploit(arguments, folder)
    config = None if arguments.resume else _exploit_config(arguments.policy, changes)
    response = train(config, out=folder, resume=arguments.resume, **changes)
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


def _check_exploit(arguments: Namespace, folder: Path) -> None:
    """Refuse now what would only fail once the response is trained."""
    whole_number(arguments.games, "--games", 1, MAX_GAMES)
    result = json_output(arguments.json, EXPLOIT_RESULT)
    check_outputs(result, inputs=[arguments.policy, arguments.cards])
    if result.path is not None:
        path = Path(result.path).resolve()
        if folder.resolve().is_relative_to(path) or path in [(folder / name).resolve() for name in FILES]:
            raise ValueError(f"--json {result.path}: the run writes there too; choose another name")
    if arguments.resume and (folder / SETTINGS).exists():
        trained_against = list(read_settings(folder / SETTINGS, {}).opponents)
        if Path(arguments.policy).resolve() not in [Path(name).resolve() for name in trained_against]:
            warnings.warn(f"{folder} trains against {', '.join(trained_against)}, not {arguments.policy}", stacklevel=1)


def _exploit_config(policy: str, changes: Json) -> Json:
    kind = registry.ruleset_type(changes.get("game", registry.DEFAULT_GAME))
    recipe = read_document(kind.exploit_file, "a config")[0] if issubclass(kind, HasTasks) else {}
    limit = {} if "steps" in changes else {"steps": 10**12, "minutes": EXPLOIT_MINUTES}
    return {**recipe, **limit, "opponents": [policy], "start_from": policy}


def benchmark_command(arguments: Namespace) -> int:
    from fridgefeast_training.benchmark.harness import read_plan, run_plan

    check_folder("--out", arguments.out)
    keys = ("algos", "tasks", "seeds", "steps", "games", "game", "cards")
    plan = read_plan(arguments.config, given(**{key: getattr(arguments, key) for key in keys}))
    with executor_of(arguments, isolated=True) as executor:
        summary, failures = run_plan(plan, Path(arguments.out), executor)
    print(summary)
    return 1 if failures else 0
