"""The subcommands that measure: arena, balance and speed. Each reports what it has, even if it is stopped."""

import contextlib
import functools
import importlib
import itertools
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from ..arena import balance as balancing
from ..arena import standings, tournament
from ..arena.entrants import Entrant, fingerprints
from ..arena.progress import PROGRESS_FILE, ProgressFile
from ..arena.tournament import Tournament
from ..arena.workers import local_workers
from ..bots import loading
from ..bots.search import SearchBot
from ..core import replays
from ..core.abilities import HasPositions, able
from ..core.contract import Json, Ruleset
from ..documents.checks import Names, fold
from ..documents.files import write_atomically, write_json
from ..documents.outputs import REPLAY, Output, check_folder, check_outputs, json_output, json_with
from ..extras import MissingExtra
from ..reports import figures
from ..reports.tables import to_csv
from ..timing import speed as timing
from .shared import executor_of, report, rules_of

# The paths of `speed` that need an extra, and where each is.
OPTIONAL_PATHS = {"train": "fridgefeast_env.timing.training", "server": "fridgefeast_env.timing.server"}
SPEED_FILE = json_with("a speed report", "hardware", "paths")


def arena(arguments: Namespace) -> None:
    rules = rules_of(arguments)
    _refuse_bot_as_json(arguments.json, rules)
    tournament.check_size(len(arguments.bots))
    entrants = _entrants(arguments.bots, rules, arguments.simulations, arguments.move_seconds)
    contest = Tournament(rules, entrants, arguments.games, arguments.seed)
    _check_arena_outputs(arguments, contest, entrants)
    progress = None if arguments.progress is None else ProgressFile(arguments.progress)
    is_trusted = all(entrant.is_shipped for entrant in entrants)
    try:
        with progress.locked() if progress else contextlib.nullcontext():
            with executor_of(arguments, trusted=is_trusted) as executor:
                contest.play(executor, progress)
            results = contest.results()
    except KeyboardInterrupt:
        advice = _keep_progress(contest, progress)
        with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):  # The advice is given in any case.
            _report_arena(arguments, contest, contest.results())
        raise KeyboardInterrupt(advice) from None
    except Exception:
        if contest.games_played:
            print(f"fridgefeast: {_keep_progress(contest, progress)}", file=sys.stderr)
        raise
    _report_arena(arguments, contest, results)


def _refuse_bot_as_json(path: str | None, rules: Ruleset) -> None:
    """In `arena --json strong easy greedy`, the first bot would become the file's name."""
    if path is not None and (
        loading.names_code(path) or fold(path) in loading.SIMPLE_BOTS | loading.shipped_policies(rules)
    ):
        raise ValueError(
            f"--json {path}: this is a bot's name; put --json after the bots, or write ./{path} for a file"
        )


def _entrants(names: Sequence[str], rules: Ruleset, simulations: int | None, seconds: float | None) -> list[Entrant]:
    entrants = [Entrant.named(name, rules, simulations, seconds) for name in names]
    if simulations is not None and not any(isinstance(entrant.bot, SearchBot) for entrant in entrants):
        warnings.warn("--simulations has no effect: it is for master and master:FILE", stacklevel=1)
    if seconds is not None and all(entrant.is_shipped for entrant in entrants):
        warnings.warn("--move-seconds has no effect: shipped bots are not timed", stacklevel=1)
    return entrants


def _check_arena_outputs(arguments: Namespace, contest: Tournament, entrants: Sequence[Entrant]) -> None:
    outputs = [
        json_output(arguments.json, standings.RESULTS_FILE),
        figures.plot_output(arguments.plot),
        Output("--progress", arguments.progress, PROGRESS_FILE),
    ]
    if arguments.replays is not None:
        able(contest.rules, HasPositions)
        check_folder("--replays", arguments.replays)
        outputs += [Output("--replays", _replay_path(arguments, name), REPLAY) for name in contest.sample_names()]
    check_outputs(*outputs, inputs=[arguments.cards, *(entrant.path for entrant in entrants)])


def _replay_path(arguments: Namespace, name: str) -> Path:
    return Path(arguments.replays, f"{name}.json")


def _keep_progress(contest: Tournament, progress: ProgressFile | None) -> str:
    """Write the finished games to a new progress file, unless there is one already, and say how to go on."""
    stopped = f"stopped after {contest.games_played:,} of {contest.games_planned:,} games"
    if progress is not None:
        return f"{stopped}; run the same command to go on"
    if not contest.games_played:
        return stopped
    name = next(name for number in itertools.count(1) if not os.path.lexists(name := f"arena-{number}.progress"))
    try:
        with (progress := ProgressFile(name)).locked():
            contest.save(progress)
    except OSError as error:
        return f"{stopped}, which could not be kept in {name}: {error.strerror}"
    return f"{stopped}; to go on, run the same command with --progress {name}"


def _report_arena(arguments: Namespace, contest: Tournament, results: Json | None) -> None:
    def write_replays() -> None:
        for name, game, players in contest.sample_games():
            write_json(_replay_path(arguments, name), replays.record(game, players))

    if results is not None:
        _write_each(
            (True, lambda: report(arguments.json, results, standings.as_text(results))),
            (arguments.plot, lambda: figures.save(standings.as_figure(results), arguments.plot)),
            (arguments.replays, write_replays),
        )


def _write_each(*outputs: tuple[object, Callable[[], None]]) -> None:
    """Write each output that is wanted, even if one before it fails, as printing does when a pipe is closed."""
    with contextlib.ExitStack() as stack:
        for is_wanted, write in reversed(outputs):
            if is_wanted:
                stack.callback(write)


def balance(arguments: Namespace) -> None:
    rules = rules_of(arguments)
    if arguments.bot is None:
        arguments.bot = balancing.default_bot(rules)
    [entrant] = _entrants([arguments.bot], rules, None, arguments.move_seconds)
    survey = balancing.Survey(rules, arguments.games, arguments.seed, arguments.random_openings)
    check_outputs(
        json_output(arguments.json, balancing.RESULTS_FILE),
        figures.plot_output(arguments.plot),
        Output("--csv", arguments.csv, balancing.CSV_FILE),
        inputs=[arguments.cards, entrant.path],
    )
    try:
        with local_workers(1, trusted=entrant.is_shipped) as executor:
            fingerprints([entrant], executor)
            survey.play(executor, functools.partial(entrant.runner, keeps_bot=True))
        results = survey.results()
    except KeyboardInterrupt:
        _report_balance(arguments, survey.results())
        raise
    _report_balance(arguments, results)


def _report_balance(arguments: Namespace, results: Json | None) -> None:
    if results is not None:
        results["bot"] = arguments.bot
        _write_each(
            (True, lambda: report(arguments.json, results, balancing.as_text(results))),
            (arguments.plot, lambda: figures.save(balancing.as_figure(results), arguments.plot)),
            (arguments.csv, lambda: write_atomically(arguments.csv, to_csv(balancing.as_rows(results)))),
        )


def speed(arguments: Namespace) -> None:
    rules = rules_of(arguments)
    known = Names([*timing.PATHS, *OPTIONAL_PATHS], "path")
    paths = [known.match(path) for path in arguments.paths.split(",")]
    if arguments.plot:
        paths.append("sizes")
    check_outputs(
        json_output(arguments.json, SPEED_FILE), figures.plot_output(arguments.plot), inputs=[arguments.cards]
    )
    results = timing.measure(rules, {}, arguments.seconds, arguments.rounds)
    try:
        for path in dict.fromkeys(paths):
            results["paths"] |= _time(path, rules, arguments)
    except KeyboardInterrupt:
        if results["paths"]:
            _report_speed(arguments, results | {"stopped": True})
        raise
    _report_speed(arguments, results)


def _time(path: str, rules: Ruleset, arguments: Namespace) -> Json:
    try:
        source = importlib.import_module(OPTIONAL_PATHS[path]) if path in OPTIONAL_PATHS else timing
        contest = source.PATHS[path](rules)
    except MissingExtra as error:
        warnings.warn(f"{path} is not timed: {error}", stacklevel=1)
        return {}
    return timing.measure(rules, {path: contest}, arguments.seconds, arguments.rounds)["paths"]


def _report_speed(arguments: Namespace, results: Json) -> None:
    can_plot = arguments.plot and "sizes" in results["paths"]
    _write_each(
        (True, lambda: report(arguments.json, results, timing.as_text(results))),
        (can_plot, lambda: figures.save(timing.as_figure(results), arguments.plot)),
    )
