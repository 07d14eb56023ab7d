"""`fridgefeast arena`: play bots against each other, and rate them."""

import contextlib
import itertools
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ..arena import standings, tournament
from ..arena.isolation.entrants import Entrant
from ..arena.progress import PROGRESS_FILE, ProgressFile
from ..arena.tournament import Tournament
from ..bots.policy import names_code
from ..bots.shipped import shipped_policies
from ..bots.simple import SIMPLE_POLICIES
from ..core import replays
from ..core.abilities import HasPositions, require_ability
from ..core.contract import Json, Ruleset
from ..io.checks import fold
from ..io.files import write_json
from ..io.outputs import REPLAY, Output, check_folder, check_outputs, json_output
from ..reports import figures
from .flags import BOTS, add_game, add_report, add_seed, add_time_limit, add_workers, count
from .shared import entrants_of, executor_of, report, rules_of, write_each


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("bots", nargs="+", metavar="BOT", help=BOTS)
    parser.add_argument("--games", type=count, default=1000, metavar="N", help="games for each pairing (default: 1000)")
    parser.add_argument("--simulations", type=count, metavar="N", help="master's budget for a move")
    parser.add_argument("--replays", metavar="DIR", help="save the games of each pairing's first deals here")
    parser.add_argument(
        "--progress", metavar="FILE", help="keep finished games in this file, and go on from those in it"
    )
    add_time_limit(parser)
    add_seed(parser)
    add_game(parser)
    add_workers(parser)
    add_report(parser)


def run(arguments: Namespace) -> None:
    rules = rules_of(arguments)
    _refuse_bot_as_json(arguments.json, rules)
    tournament.check_size(len(arguments.bots))
    entrants = entrants_of(arguments.bots, rules, arguments.simulations, arguments.move_seconds)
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
    if path is not None and (names_code(path) or fold(path) in SIMPLE_POLICIES | shipped_policies(rules)):
        raise ValueError(
            f"--json {path}: this is a bot's name; put --json after the bots, or write ./{path} for a file"
        )


def _check_arena_outputs(arguments: Namespace, contest: Tournament, entrants: Sequence[Entrant]) -> None:
    outputs = [
        json_output(arguments.json),
        figures.plot_output(arguments.plot),
        Output("--progress", arguments.progress, PROGRESS_FILE),
    ]
    if arguments.replays is not None:
        require_ability(contest.rules, HasPositions)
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
        write_each(
            (True, lambda: report(arguments.json, results, standings.as_text(results))),
            (arguments.plot, lambda: figures.save(standings.as_figure(results), arguments.plot)),
            (arguments.replays, write_replays),
        )
