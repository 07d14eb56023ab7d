"""`fridgefeast arena`: play bots against each other, and rate them."""

import contextlib
import itertools
import sys
import warnings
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
from ..core.contract import Ruleset
from ..io.checks import fold
from ..io.files import write_json
from ..io.outputs import REPLAY, Output, check_folder, check_outputs, json_output
from ..reports import figures
from .flags import BOTS, add_game, add_report, add_seed, add_time_limit, add_workers, count
from .shared import entrants_of, executor_of, keep_earlier_outputs, report, rules_of, write_each


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("bots", nargs="+", metavar="BOT", help=BOTS)
    parser.add_argument("--games", type=count, default=1000, metavar="N", help="games for each pairing (default: 1000)")
    parser.add_argument("--anchor", metavar="BOT", help="the bot whose rating is 0 (default: the mean rating is 0)")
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
    contest = Tournament(rules, entrants, arguments.games, arguments.seed, anchor=arguments.anchor)
    _check_arena_outputs(arguments, contest, entrants)
    own_file = None if arguments.progress else _new_progress_file()
    name = arguments.progress or own_file
    progress = None if name is None else ProgressFile(name)
    is_trusted = all(entrant.is_trusted for entrant in entrants)
    is_done = False
    try:
        with progress.locked() if progress else contextlib.nullcontext():
            with executor_of(arguments, trusted=is_trusted) as executor:
                contest.play(executor, progress)
            _report_arena(arguments, contest)
        is_done = True
    except KeyboardInterrupt:
        with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):  # The advice is given in any case.
            keep_earlier_outputs(arguments, "json", "plot", "replays")
            _report_arena(arguments, contest)
        raise KeyboardInterrupt(_advice(contest, arguments.progress, own_file)) from None
    except Exception:
        if contest.games_played:
            print(f"fridgefeast: {_advice(contest, arguments.progress, own_file)}", file=sys.stderr)
        raise
    finally:
        if own_file and (is_done or not contest.games_played):
            own_file.unlink(missing_ok=True)


def _new_progress_file() -> Path | None:
    """Where games are kept until the results are written, so that not even a kill loses them."""
    for number in itertools.count(1):
        path = Path(f"arena-{number}.progress")
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        except OSError as error:
            warnings.warn(f"finished games cannot be kept in {path} ({error.strerror}); see --progress", stacklevel=1)
            break
        return path
    return None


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


def _advice(contest: Tournament, given_file: str | None, own_file: Path | None) -> str:
    stopped = f"stopped after {contest.games_played:,} of {contest.games_planned:,} games"
    if given_file:
        return f"{stopped}; run the same command to go on"
    if own_file and contest.games_played:
        return f"{stopped}; to go on, run the same command with --progress {own_file}"
    return stopped


def _report_arena(arguments: Namespace, contest: Tournament) -> None:
    def write_replays() -> None:
        for name, game, players in contest.sample_games():
            write_json(_replay_path(arguments, name), replays.record(game, players))

    if result := contest.standings():
        write_each(
            (True, lambda: report(arguments.json, result.to_json(), str(result))),
            (arguments.plot, lambda: figures.save(standings.as_figure(result.to_json()), arguments.plot)),
            (arguments.replays, write_replays),
        )
