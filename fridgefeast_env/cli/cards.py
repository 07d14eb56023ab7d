"""`fridgefeast cards`: print the standard card set, or check one of your own."""

import warnings
from argparse import ArgumentParser, Namespace

from ..core.abilities import HasCards, require_ability
from ..io.card_lint import CardLintWarning
from ..io.files import write_atomically
from ..io.outputs import NEW, Output, check_outputs
from .flags import add_game
from .shared import rules_of


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", help="the card set to check")
    parser.add_argument("--out", metavar="FILE", help="write the standard set to this new file")
    add_game(parser)


def run(arguments: Namespace) -> None:
    warnings.simplefilter("ignore", CardLintWarning)  # They are printed with the flaws.
    if arguments.file is not None and arguments.cards is not None:
        raise ValueError("give the card set either as FILE or with --cards")
    arguments.cards = arguments.file or arguments.cards
    rules = rules_of(arguments)
    standard = require_ability(rules, HasCards).standard_file.read_text(encoding="utf-8")
    if arguments.cards is not None and arguments.out is not None:
        raise ValueError("give either a card set to check, or --out for the standard one")
    if arguments.cards is not None:
        sizes = ", ".join(f"{len(entries)} {kind}" for kind, entries in rules.cards if isinstance(entries, list))
        print(f"{rules.cards.name}: a valid {rules.title} set for {rules.seats} players, with {sizes}")
        print(f"hash {rules.cards.digest}", *(f"warning: {flaw}" for flaw in rules.cards.flaws()), sep="\n")
    elif arguments.out is None:
        print(standard, end="")
    else:
        check_outputs(Output("--out", arguments.out, NEW))
        write_atomically(arguments.out, standard)
