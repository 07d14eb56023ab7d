"""What several subcommands do with their arguments."""

import contextlib
import importlib
import json
import os
import sys
import traceback
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from typing import Any

from ..arena.isolation.entrants import Entrant
from ..arena.isolation.workers import local_workers
from ..core import registry
from ..core.contract import Ruleset
from ..extras import require
from ..io.checks import fold
from ..io.code_fingerprint import is_users
from ..io.files import write_json
from ..io.key_values import key_values


def given(**values: Any) -> dict[str, Any]:
    """The values that are not None."""
    return {key: value for key, value in values.items() if value is not None}


def game_options(arguments: Namespace) -> dict[str, Any]:
    """The options from `--option`, `--players` and `--cards`."""
    options = key_values(arguments.option)
    flagged = given(num_players=arguments.players, cards=arguments.cards)
    for key in sorted(options.keys() & flagged.keys()):
        warnings.warn(f"--option {key} has no effect, since its own flag is given too", stacklevel=1)
    return options | flagged


def rules_of(arguments: Namespace) -> Ruleset:
    """The game that the flags describe."""
    game = registry.DEFAULT_GAME if arguments.game is None else arguments.game
    return registry.ruleset_type(game).create(**game_options(arguments))


def executor_of(arguments: Namespace, isolated: bool = False, trusted: bool = False) -> Executor:
    """The Ray cluster or the local workers that the flags ask for; see `local_workers`."""
    if arguments.ray is None:
        return local_workers(arguments.workers, isolated, trusted)
    if arguments.workers is not None:
        warnings.warn("--workers has no effect with --ray, which uses the whole cluster", stacklevel=1)
    require("ray")
    return importlib.import_module("fridgefeast_training.cluster").RayExecutor(arguments.ray)


def report(json_target: str | None, document: Any, text: str) -> None:
    """Print the text, or the JSON in its place; or print the text and write the JSON to a file."""
    try:
        print(json.dumps(document, indent=1) if json_target == "-" else text)
    finally:  # A closed pipe must not cost the file.
        if json_target not in (None, "-"):
            write_json(str(json_target), document)


def entrants_of(names: Sequence[str], rules: Ruleset, simulations: int | None, seconds: float | None) -> list[Entrant]:
    entrants = [Entrant.of(name, rules, simulations, seconds) for name in names]
    if simulations is not None and not any(entrant.bot and entrant.bot.searches for entrant in entrants):
        warnings.warn("--simulations has no effect: it is for master and master:FILE", stacklevel=1)
    if seconds is not None and all(entrant.is_trusted for entrant in entrants):
        warnings.warn("--move-seconds has no effect: shipped bots are not timed", stacklevel=1)
    return entrants


def keep_earlier_outputs(arguments: Namespace, *flags: str) -> None:
    """After a stop, drop each of these flags that names a file with something in it: a part never replaces a whole."""
    for flag in flags:
        path = getattr(arguments, flag)
        if path not in (None, "-") and (os.path.isfile(path) or (os.path.isdir(path) and os.listdir(path))):
            print(f"fridgefeast: {path} is left as it was, since these results are not complete", file=sys.stderr)
            setattr(arguments, flag, None)


def write_each(*outputs: tuple[object, Callable[[], None]]) -> None:
    """Write each output that is wanted, even if one before it fails, as printing does when a pipe is closed."""
    with contextlib.ExitStack() as stack:
        for is_wanted, write in reversed(outputs):
            if is_wanted:
                stack.callback(write)


@contextlib.contextmanager
def users_tracebacks() -> Iterator[None]:
    """A command reports an error in one line. One from the user's own code needs its traceback too."""
    try:
        yield
    except (ValueError, OSError) as error:
        frames = [
            frame for each in (error, error.__cause__) if each for frame, _ in traceback.walk_tb(each.__traceback__)
        ]
        modules = [frame.f_globals.get("__name__") for frame in frames]
        if any(map(is_users, modules)):
            traceback.print_exception(error)
        raise


def read_line(prompt: str) -> str | None:
    try:
        typed = fold(input(prompt))
    except EOFError:
        return None
    return None if typed in ("q", "quit", "exit") else typed
