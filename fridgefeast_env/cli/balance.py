"""`fridgefeast balance`: play a card set with one bot, and report how it plays out."""

import functools
from argparse import ArgumentParser, Namespace

from ..arena import balance as balancing
from ..arena.isolation.entrants import fingerprints
from ..arena.isolation.workers import local_workers
from ..bots.binding import rules_like
from ..core.contract import Json
from ..io.files import write_atomically
from ..io.outputs import CSV, Output, check_outputs, json_output
from ..reports import figures
from ..reports.tables import to_csv
from .flags import BOTS, add_game, add_report, add_seed, add_time_limit, count
from .shared import entrants_of, keep_earlier_outputs, report, rules_of, write_each


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--bot", help=f"{BOTS} (default: strong for Fridge Feast, else greedy)")
    parser.add_argument("--against", metavar="SET", help="play these cards too, and show what differs from them")
    parser.add_argument("--games", type=count, default=10_000, metavar="N", help="(default: 10000)")
    parser.add_argument("--random-openings", action="store_true", help="draw each seat's first move, such as its house")
    parser.add_argument("--csv", metavar="FILE", help="write the tables as CSV")
    add_time_limit(parser)
    add_seed(parser)
    add_game(parser)
    add_report(parser)


def run(arguments: Namespace) -> None:
    rules = rules_of(arguments)
    if arguments.bot is None:
        arguments.bot = balancing.default_bot(rules)
    rulesets = [rules]
    if arguments.against is not None:
        rulesets.append(rules_like(rules, None, {"cards": arguments.against}))
    entrants = [entrants_of([arguments.bot], each, None, arguments.move_seconds)[0] for each in rulesets]
    survey = balancing.Survey(rulesets, arguments.games, arguments.seed, arguments.random_openings)
    check_outputs(
        json_output(arguments.json),
        figures.plot_output(arguments.plot),
        Output("--csv", arguments.csv, CSV),
        inputs=[arguments.cards, arguments.against, entrants[0].path],
    )
    try:
        with local_workers(1, trusted=entrants[0].is_trusted) as executor:
            fingerprints(entrants[:1], executor)
            runners = [functools.partial(entrant.runner, side, keeps_bot=True) for side, entrant in enumerate(entrants)]
            survey.play(executor, runners)
        results = survey.results()
    except KeyboardInterrupt:
        keep_earlier_outputs(arguments, "json", "plot", "csv")
        _report_balance(arguments, survey.results())
        raise
    _report_balance(arguments, results)


def _report_balance(arguments: Namespace, results: Json | None) -> None:
    if results is not None:
        results["bot"] = arguments.bot
        if arguments.against is not None:
            results["against"]["cards"] = arguments.against
        write_each(
            (True, lambda: report(arguments.json, results, balancing.as_text(results))),
            (arguments.plot, lambda: figures.save(balancing.as_figure(results), arguments.plot)),
            (arguments.csv, lambda: write_atomically(arguments.csv, to_csv(balancing.as_rows(results)))),
        )
