"""The subcommands that train: train and benchmark. `exploit.py` has the third."""

import itertools
import warnings
from argparse import Namespace
from pathlib import Path

from fridgefeast_training.run import train

from ..core.contract import Json
from ..documents.outputs import check_folder
from .shared import executor_of, game_options, given, key_values

NOT_SETTINGS = {"config": "the first argument", "out": "--out", "resume": "--resume"}


def changed_settings(arguments: Namespace, **more: object) -> Json:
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


def folder_of(arguments: Namespace, stem: str) -> Path:
    if arguments.out is not None:
        check_folder("--out", arguments.out)
        return Path(arguments.out)
    if arguments.resume:
        raise ValueError("--resume needs the run's folder, as --out DIR")
    return next(path for number in itertools.count(1) if not (path := Path("runs", f"{stem}-{number}")).exists())


def train_command(arguments: Namespace) -> None:
    opponents = arguments.opponents and [name for word in arguments.opponents for name in word.split(",")]
    more = {key: getattr(arguments, key) for key in ("backend", "network", "callback", "start_from", "ray")}
    changes = changed_settings(arguments, opponents=opponents, **more)
    policy = train(arguments.config, out=folder_of(arguments, "train"), resume=arguments.resume, **changes)
    print(f"The policy is in {policy}")


def benchmark_command(arguments: Namespace) -> int:
    from fridgefeast_training.benchmark.comparison import Comparison
    from fridgefeast_training.benchmark.harness import compare_folder, read_plan, run_plan

    check_folder("--out", arguments.out)
    keys = ("algos", "tasks", "seeds", "steps", "games", "game", "cards", "tuning")
    changes = given(**{key: getattr(arguments, key) for key in keys})
    comparison = None
    if arguments.compare is not False:
        comparison = Comparison(arguments.compare)
    if comparison and arguments.config is None and not changes:
        for flag in given(workers=arguments.workers, ray=arguments.ray):
            warnings.warn(f"--{flag} has no effect, since nothing is run", stacklevel=1)
        print(compare_folder(Path(arguments.out), comparison))
        return 0
    plan = read_plan(arguments.config, changes)
    with executor_of(arguments, isolated=True) as executor:
        summary, failures = run_plan(plan, Path(arguments.out), executor, comparison)
    print(summary)
    return 1 if failures else 0
