"""The subcommands that measure: arena, balance and speed."""

import importlib
import warnings
from argparse import Namespace
from pathlib import Path

from ..arena import balance as balancing
from ..arena import tournament
from ..bots.loading import from_command_line
from ..core import replays
from ..documents.checks import Names
from ..documents.files import write_atomically, write_json
from ..extras import MissingExtra
from ..reports import figures
from ..reports.tables import to_csv
from ..timing import speed as timing
from .shared import executor_of, report, rules_of

# The paths of `speed` that need an extra, and where each is.
OPTIONAL_PATHS = {"train": "fridgefeast_env.timing.training", "server": "fridgefeast_env.timing.server"}


def arena(arguments: Namespace) -> None:
    figures.check_path(arguments.plot)
    rules = rules_of(arguments)
    contest = tournament.Tournament(rules, arguments.bots, arguments.games, arguments.seed, arguments.simulations)
    with executor_of(arguments) as executor:
        contest.play(executor, keep_moves=arguments.replays is not None)
    results = contest.results()
    report(arguments.json, results, tournament.as_text(results))
    if arguments.plot:
        figures.save(tournament.as_figure(results), arguments.plot)
    if arguments.replays:
        for name, game, players in contest.sample_games():
            write_json(Path(arguments.replays, f"{name}.json"), replays.record(game, players))


def balance(arguments: Namespace) -> None:
    figures.check_path(arguments.plot)
    rules = rules_of(arguments)
    bot = from_command_line(arguments.bot, rules)
    results = balancing.measure(rules, bot, arguments.games, arguments.seed, arguments.random_openings)
    results["bot"] = arguments.bot
    report(arguments.json, results, balancing.as_text(results))
    if arguments.plot:
        figures.save(balancing.as_figure(results), arguments.plot)
    if arguments.csv:
        write_atomically(arguments.csv, to_csv(balancing.as_rows(results)))


def speed(arguments: Namespace) -> None:
    figures.check_path(arguments.plot)
    rules, known = rules_of(arguments), Names([*timing.PATHS, *OPTIONAL_PATHS], "path")
    paths = [known.match(path) for path in arguments.paths.split(",")] + ["sizes"] * bool(arguments.plot)
    contests = {}
    for path in dict.fromkeys(paths):
        try:
            source = importlib.import_module(OPTIONAL_PATHS[path]) if path in OPTIONAL_PATHS else timing
            contests[path] = source.PATHS[path](rules)
        except MissingExtra as error:
            warnings.warn(f"{path} is not timed: {error}", stacklevel=1)
    results = timing.measure(rules, contests, arguments.seconds, arguments.rounds)
    report(arguments.json, results, timing.as_text(results))
    if arguments.plot:
        figures.save(timing.as_figure(results), arguments.plot)
