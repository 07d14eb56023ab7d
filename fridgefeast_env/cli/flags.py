"""The flags that several subcommands share."""

import argparse
import re
import reprlib
import warnings
from decimal import Decimal, InvalidOperation

from ..core.registry import DEFAULT_GAME, game_ids
from ..io.key_values import DOTTED_THOUSANDS, warn_of_dotted_thousands

BOTS = "random, greedy, easy, medium, strong, master, a policy file, master:FILE, a URL, or module:object"
MAX_DIGITS = 300


def count(text: str) -> int:
    """A whole number, such as 400000, 400_000, 4e5, 400k or 2M. Every digit is kept."""
    text = text.strip()
    if DOTTED_THOUSANDS.fullmatch(text):
        raise argparse.ArgumentTypeError(f"{text!r} can be read in two ways; write a whole number with no dot")
    number = _decimal(re.sub("[kK]$", "e3", re.sub("[mM]$", "e6", text)))
    if number is None or number != number.to_integral_value():
        raise _refusal(text, "a whole number, such as 5000, 5_000 or 5k")
    if text.endswith("m"):
        warnings.warn(f"{text} is read as {int(number):,}; write {text.upper()} for millions", stacklevel=1)
    return int(number)


def amount(text: str) -> float:
    """A finite number that may have a fraction, such as 90 or 0.5."""
    number = _decimal(text)
    if number is None:
        raise _refusal(text, "a number with no unit, such as 90 or 0.5")
    warn_of_dotted_thousands(text)
    return float(number)


def _decimal(text: str) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < MAX_DIGITS else None


def _refusal(text: str, wanted: str) -> argparse.ArgumentTypeError:
    hint = "; leave out commas" if "," in text else ""
    return argparse.ArgumentTypeError(f"{reprlib.repr(text)} is not {wanted}{hint}")


def add_game(parser: argparse.ArgumentParser, options: bool = True) -> None:
    parser.add_argument("--game", help=f"{' or '.join(game_ids())} (default: the card set's, or {DEFAULT_GAME})")
    parser.add_argument("--cards", metavar="FILE", help="a card set: TOML, JSON, CSV, XLSX or a shipped one's name")
    if options:
        parser.add_argument("--players", type=count, metavar="N", help="2 to 4 (default: 2)")
        parser.add_argument("--option", action="append", default=[], metavar="KEY=VALUE", help="any other game option")


def follow_cards(arguments: argparse.Namespace) -> None:
    """With no `--game`, the game is the one that the card set is for."""
    if isinstance(getattr(arguments, "cards", None), str) and getattr(arguments, "game", "") is None:
        from ..core.card_files import game_of

        arguments.game = game_of(arguments.cards)


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=count, help="makes the result repeatable")


def add_report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", nargs="?", const="-", metavar="FILE", help="write JSON to a file, or print it")
    parser.add_argument("--plot", metavar="FILE", help="draw the result, as a .png, .svg or .pdf")


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", type=count, metavar="N", help="processes (default: one for each core)")
    parser.add_argument("--ray", metavar="ADDRESS", help="spread the work over this Ray cluster")


def add_time_limit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--move-seconds",
        type=amount,
        metavar="S",
        help="a bot of yours forfeits if a move takes longer (default: none)",
    )


def add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=count, metavar="N", help="how many decisions to learn from")
    parser.add_argument("--minutes", type=amount, help="a limit on time")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint in DIR")
    parser.add_argument("--threads", type=count, metavar="N", help="torch's threads (default: one for each core)")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="any other setting")
    add_seed(parser)
    add_game(parser)
