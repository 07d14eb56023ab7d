"""`fridgefeast cards`: print the standard card set, check one of your own, or write either in another format."""

import warnings
from argparse import ArgumentParser, Namespace

from ..core import card_files
from ..core.abilities import HasCards, require_ability
from ..io.card_lint import CardLintWarning
from ..io.files import write_atomically
from ..io.outputs import NEW, Output, check_outputs
from .flags import add_game, follow_cards
from .shared import game_options, rules_of


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", help="the card set to check (default: the standard one)")
    parser.add_argument("--out", metavar="FILE", help="write the set to this new .toml, .json, .csv or .xlsx file")
    add_game(parser)


def run(arguments: Namespace) -> None:
    warnings.simplefilter("ignore", CardLintWarning)  # They are printed with the flaws.
    if arguments.file is not None:
        if arguments.cards is not None:
            raise ValueError("give the card set either as FILE or with --cards")
        arguments.cards = arguments.file
        follow_cards(arguments)
    check_outputs(Output("--out", arguments.out, NEW), inputs=[arguments.cards])
    rules = require_ability(rules_of(arguments), HasCards)
    is_standard = "cards" not in game_options(arguments)
    if arguments.out is not None:
        suffix = card_files.suffix_of(arguments.out)
        if is_standard and suffix == rules.standard_file.suffix:
            write_atomically(arguments.out, rules.standard_file.read_bytes())  # with its comments
        else:
            write_atomically(arguments.out, card_files.to_bytes(rules.cards, rules.game, suffix))
    elif is_standard:
        print(rules.standard_file.read_text(encoding="utf-8"), end="")
    if not is_standard:
        sizes = ", ".join(f"{len(entries)} {kind}" for kind, entries in rules.cards if isinstance(entries, list))
        print(f"{rules.cards.name}: a valid {rules.title} set for {rules.seats} players, with {sizes}")
        print(f"hash {rules.cards.digest}", *(f"warning: {flaw}" for flaw in rules.cards.flaws()), sep="\n")
