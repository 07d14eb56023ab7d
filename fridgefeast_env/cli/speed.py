"""`fridgefeast speed`: time this package beside whichever peers are installed."""

import importlib
import warnings
from argparse import ArgumentParser, Namespace

from ..core.contract import Json, Ruleset
from ..extras import MissingExtra
from ..io.checks import Names
from ..io.outputs import check_outputs, json_output
from ..reports import figures
from .flags import add_game, add_report, amount, count
from .shared import report, rules_of, write_each
from .timing import paths as timing

OPTIONAL_PATHS = {"train": "fridgefeast_env.cli.timing.training", "server": "fridgefeast_env.cli.timing.server"}


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--seconds", type=amount, default=1.0, help="for each contender in each round (default: 1)")
    parser.add_argument("--rounds", type=count, default=5, metavar="N", help="(default: 5)")
    parser.add_argument(
        "--paths",
        default="aec,batch,vector,train",
        help="some of aec, batch, batch-compact, vector, aec-strong, vector-strong, train, server, sizes",
    )
    add_game(parser)
    add_report(parser)


def run(arguments: Namespace) -> None:
    rules = rules_of(arguments)
    known = Names([*timing.PATHS, *OPTIONAL_PATHS], "path")
    paths = [known.match(path) for path in arguments.paths.split(",")]
    if arguments.plot:
        paths.append("sizes")
    check_outputs(json_output(arguments.json), figures.plot_output(arguments.plot), inputs=[arguments.cards])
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
    write_each(
        (True, lambda: report(arguments.json, results, timing.as_text(results))),
        (can_plot, lambda: figures.save(timing.as_figure(results), arguments.plot)),
    )
