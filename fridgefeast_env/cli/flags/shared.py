"""The flags that several subcommands share."""

import argparse
from collections.abc import Callable

from ...core.registry import DEFAULT_GAME, game_ids

BOTS = "random, greedy, easy, medium, strong, master, a policy file, master:FILE, or module:object"

# Adds a subcommand, from its name, its handler as `.module:function`, and a summary.
AddCommand = Callable[[str, str, str], argparse.ArgumentParser]


def count(text: str) -> int:
    """A whole number, such as 400000, 400_000, 4e5, 400k or 2M."""
    plain = text.strip().lower().replace("k", "e3").replace("m", "e6")
    try:
        if float(plain).is_integer():
            return int(plain) if plain.isdecimal() else int(float(plain))
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")


def add_game(parser: argparse.ArgumentParser, options: bool = True) -> None:
    parser.add_argument("--game", help=f"{' or '.join(game_ids())} (default: {DEFAULT_GAME})")
    parser.add_argument("--cards", metavar="FILE", help="a card set of your own")
    if options:
        parser.add_argument("--players", "--num-players", type=count, metavar="N", help="2 to 4 (default: 2)")
        parser.add_argument("--option", action="append", default=[], metavar="KEY=VALUE", help="any other game option")


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=count, help="makes the result repeatable")


def add_report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", nargs="?", const="-", metavar="FILE", help="write JSON to a file, or print it")
    parser.add_argument("--plot", metavar="FILE", help="draw the result, as a .png, .svg or .pdf")


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", type=count, metavar="N", help="processes (default: one for each core)")
    parser.add_argument("--ray", metavar="ADDRESS", help="spread the work over this Ray cluster")
