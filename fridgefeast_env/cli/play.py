"""`fridgefeast play`: play in the terminal."""

import contextlib
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ..arena.isolation.fault_handling import fault_of
from ..bots.binding import bind
from ..bots.game_driver import GameDriver
from ..bots.policy import names_code
from ..core import replays, seeds
from ..core.abilities import HasRulesText, HasWords, require_ability
from ..core.game import Game, new_game
from ..core.seeds import Stream
from ..io.checks import whole_number
from ..io.files import write_json
from ..io.outputs import NEW, Output, check_outputs
from ..io.stop_signals import ended_by_the_system
from .flags import BOTS, add_game, add_seed, count
from .shared import read_line, rules_of


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("opponents", nargs="*", metavar="BOT", help=f"{BOTS} (default: strong)")
    parser.add_argument("--seat", type=count, default=0, help="yours (default: 0)")
    parser.add_argument("--save", metavar="FILE", help="write the game's replay here")
    add_seed(parser)
    add_game(parser)


def run(arguments: Namespace) -> None:
    rules = require_ability(rules_of(arguments), HasWords)
    seat = whole_number(arguments.seat, "--seat", 0, rules.seats - 1)
    names = _players(arguments.opponents, seat, rules.seats)
    check_outputs(Output("--save", arguments.save, NEW))
    game = new_game(rules, arguments.seed)
    has_users_code = any(map(names_code, names))

    @contextlib.contextmanager
    def bots_at_work() -> Iterator[None]:
        """A user's bot may hang or crash where Python cannot step in, so the replay is always saved before this."""
        try:
            with ended_by_the_system() if has_users_code else contextlib.nullcontext():
                yield
        except ValueError:
            raise
        except (Exception, SystemExit) as error:
            raise ValueError(f"an opponent {fault_of(error).cause}") from None

    def save() -> None:
        if arguments.save:
            write_json(arguments.save, replays.record(game, names, arguments.seed))

    with bots_at_work():
        bots = {other: bind(name, rules, code=True, urls=True) for other, name in enumerate(names) if other != seat}
        for other, bot in bots.items():
            bot.reset(seeds.child_seed(arguments.seed, Stream.BOTS, other))
        driver = GameDriver(game, bots)
    try:
        while True:
            save()
            if driver.is_bots_turn():
                with bots_at_work():
                    driver.let_bot_move()
                continue
            print(f"\n{game.text(seat)}\n")
            if game.is_over or (action := _ask(game)) is None:
                break
            with bots_at_work():
                driver.step(action)
    finally:
        save()
        if arguments.save:
            print(f"The replay is in {arguments.save}.")


def _players(opponents: list[str], seat: int, seats: int) -> list[str]:
    """Who sits in each seat."""
    if len(opponents) not in (0, 1, seats - 1):
        raise ValueError(f"name one opponent, or {seats - 1} for {seats} players; see --players")
    names = ((opponents or ["strong"]) * seats)[: seats - 1]
    names.insert(seat, "human")
    return names


def _ask(game: Game) -> int | None:
    """A legal move, or None to stop."""
    while (typed := read_line("Your move (? for the rules, q to quit): ")) is not None:
        try:
            if typed not in ("?", "rules", "help"):
                return game.parse(typed)
            print(require_ability(game.rules, HasRulesText).rules_text())
        except ValueError as error:
            print(error)
    return None
