"""The subcommands that need torch."""

import dataclasses
import itertools
import os
import sys
import zipfile
from argparse import Namespace
from pathlib import Path
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

from fridgefeast_env.arena.evaluation import evaluate
from fridgefeast_env.bots.loading import from_command_line, import_object, names_code
from fridgefeast_env.cli.shared import executor_of, game_options, given, key_values, report, rules_of
from fridgefeast_env.files import read_document, write_atomically
from fridgefeast_env.games import registry

from .export import to_onnx
from .run import SETTINGS, train
from .settings import read_settings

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
    recipe, _ = read_document(kind.folder / "exploit.toml", "a config")
    config = {**recipe, **limit, "opponents": [arguments.policy], "start_from": arguments.policy}
    response = train(None if arguments.resume else config, out=folder, resume=arguments.resume, **changes)
    settings = read_settings(folder / SETTINGS, {})
    rules = settings.rules()
    target = from_command_line(arguments.policy, rules)
    result = evaluate(response, target, arguments.games, settings.seed, game=rules.name, **rules.keywords())
    text = (
        f"A best response to {arguments.policy}: {result}.\n"
        f"An even share is {1 / rules.seats:.1%}. The excess is a lower bound on how far it can be exploited.\n"
        f"The response is in {response}"
    )
    report(arguments.json, {"format": 1, "policy": arguments.policy, **dataclasses.asdict(result)}, text)


def export_command(arguments: Namespace) -> None:
    if names_code(arguments.model):
        model = import_object(arguments.model)
        model = model() if callable(model) and not isinstance(model, torch.nn.Module) else model
    else:
        model = _load_sb3(arguments.model)
    file = arguments.file or arguments.out or "policy.onnx"
    write_atomically(file, to_onnx(model, rules_of(arguments)))
    print(f"The policy is in {file}")


def _load_sb3(name: str) -> Any:
    path = name if os.path.isfile(name) else f"{name}.zip"
    try:
        with zipfile.ZipFile(path) as archive:
            about = archive.read("data")
    except (OSError, zipfile.BadZipFile, KeyError):
        raise ValueError(f"{name}: not a model saved by Stable-Baselines3") from None
    sys.path.append(os.getcwd())  # for a policy class of the user's own
    kind: Any = MaskablePPO if b"maskable" in about else DQN if b"stable_baselines3.dqn" in about else PPO
    return kind.load(path, device="cpu")


def benchmark_command(arguments: Namespace) -> int:
    from .benchmark.harness import read_plan, run_plan

    keys = ("algos", "tasks", "seeds", "steps", "games", "game", "cards")
    plan = read_plan(arguments.config, given(**{key: getattr(arguments, key) for key in keys}))
    with executor_of(arguments, isolated=True) as executor:
        summary, failures = run_plan(plan, Path(arguments.out), executor)
    print(summary)
    return 1 if failures else 0
