"""`fridgefeast review`: judge a replay: each seat's chances, and its costliest moves."""

import warnings
from argparse import ArgumentParser, Namespace

from ..arena.review import Judge, load_judge, read_replay, review_game
from ..core.contract import Json
from ..io.checks import whole_number
from ..io.outputs import STANDARD_OUTPUT, check_outputs, json_output
from ..reports.tables import to_text
from .flags import count
from .shared import report

CHART_ROWS = 10


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("file")
    parser.add_argument(
        "--policy", metavar="BOT", help="a network with a value, or greedy (default: strong, if it fits)"
    )
    parser.add_argument("--seat", type=count, help="print only this seat's costliest moves")
    parser.add_argument("--json", nargs="?", const="-", metavar="FILE", help="write JSON to a file, or print it")


def run(arguments: Namespace) -> None:
    output = json_output(arguments.json)
    check_outputs(output, inputs=[arguments.file, arguments.policy])
    played = read_replay(arguments.file)
    seats = list(range(played.start.num_players))
    if arguments.seat is not None:
        seats = [whole_number(arguments.seat, "--seat", 0, seats[-1])]
        if arguments.json == STANDARD_OUTPUT:
            warnings.warn("--seat has no effect on the JSON, which holds every seat", stacklevel=1)
    bot = load_judge(arguments.policy, played.start.rules)
    result = review_game(played, Judge(bot), bot.name)
    report(arguments.json, result, "\n\n".join([_chances(result), *(_costliest(result, seat) for seat in seats)]))


def _label(result: Json, seat: int) -> str:
    """A replay may be anyone's, so what a terminal would obey is left out of its names."""
    name = "".join(filter(str.isprintable, result["players"][seat]))[:40]
    return f"seat {seat} ({name})" if name else f"seat {seat}"


def _chances(result: Json) -> str:
    steps = result["steps"]
    shown = sorted({(len(steps) - 1) * row // CHART_ROWS for row in range(CHART_ROWS + 1)})
    heading = ["step", *(_label(result, seat) for seat in range(len(result["scores"])))]
    rows = [[str(step), *(f"{chance:.0%}" for chance in steps[step]["chances"])] for step in shown]
    table = to_text([heading, *rows, ["score", *map(str, result["scores"])]])
    return f"Each seat's chance to win, as {result['policy']} judges it from that seat's view:\n{table}"


def _costliest(result: Json, seat: int) -> str:
    moves = result["costliest"][seat]
    if not moves:
        return f"No move of {_label(result, seat)} was clearly worse than {result['policy']}'s own."
    rows = [[str(move["step"]), f"{move['cost']:.1%}", move["text"], move["best_text"]] for move in moves]
    table = to_text([["step", "cost", "played", f"{result['policy']} would"], *rows])
    return f"The costliest moves of {_label(result, seat)}:\n{table}"
