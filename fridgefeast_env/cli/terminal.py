"""The subcommands for a person at a terminal: play and replay."""

import io
import sys
from argparse import Namespace
from pathlib import Path

from ..bots.game_driver import GameDriver
from ..bots.loading import from_command_line
from ..bots.players import reseed
from ..core import replays, seeds
from ..core.abilities import HasPictures, HasWords, able
from ..core.game import Game, new_game
from ..core.seeds import Stream
from ..documents.checks import fold, whole_number
from ..documents.files import write_atomically, write_json
from ..envs.common import RENDER_FPS, render
from .shared import given, rules_of


def play(arguments: Namespace) -> None:
    rules = able(rules_of(arguments), HasWords)
    seat, opponents = (
        whole_number(arguments.seat, "--seat", 0, rules.seats - 1),
        arguments.opponents + arguments.flagged,
    )
    if len(opponents) not in (0, 1, rules.seats - 1):
        raise ValueError(f"name one opponent, or {rules.seats - 1} for {rules.seats} players; see --players")
    if arguments.save and Path(arguments.save).exists():
        raise ValueError(f"{arguments.save} exists already; choose another name for the replay")
    names = ((opponents or ["strong"]) * rules.seats)[: rules.seats - 1]
    names.insert(seat, "human")
    bots = {other: from_command_line(name, rules) for other, name in enumerate(names) if other != seat}
    for other, bot in bots.items():
        reseed(bot, seeds.child_seed(arguments.seed, Stream.BOTS, other))

    game, told = new_game(rules, arguments.seed), 0
    driver = GameDriver(game, bots)
    print(f"You are player {seat}.")
    try:
        while True:
            driver.let_bots_move()
            events = game.events(seat)
            print("", *(event["text"] for event in events[told:]), "", rules.draw_text(game.view(seat)), sep="\n")
            told = len(events)
            if game.is_over or (action := _ask(game)) is None:
                break
            driver.step(action)
    finally:
        if arguments.save:
            write_json(arguments.save, replays.record(game, names, arguments.seed))
            print(f"The replay is in {arguments.save}.")


def _ask(game: Game) -> int | None:
    """A legal move by its number, or by words that fit only one; None to stop."""
    moves = {action: game.describe(action) for action in game.legal_actions()}
    print("", *(f"  {action:2} {words}" for action, words in moves.items()), sep="\n")
    while (typed := _read("Your move (q to quit): ")) is not None:
        named = [action for action in moves if typed == str(action)]
        named = named or [
            action for action, words in moves.items() if typed and not typed.isdigit() and typed in fold(words)
        ]
        if len(named) == 1:
            return named[0]
        print(
            f"That fits {len(named)} moves." if named else "That is no legal move.", "Type one of:", *(named or moves)
        )
    return None


def _read(prompt: str) -> str | None:
    try:
        typed = fold(input(prompt))
    except EOFError:
        return None
    return None if typed in ("q", "quit", "exit") else typed


def replay(arguments: Namespace) -> None:
    frames = replays.read(arguments.file, arguments.game, given(cards=arguments.cards))

    def seat_of(game: Game) -> int:
        return game.player if arguments.seat is None else arguments.seat

    if arguments.gif:
        first, *rest = (
            able(game.rules, HasPictures).draw_picture(game.view(seat_of(game))).quantize(64) for game in frames
        )
        file = io.BytesIO()
        first.save(file, "GIF", save_all=True, append_images=rest, duration=1000 // RENDER_FPS, loop=0)
        write_atomically(arguments.gif, file.getvalue())
        return
    for game in frames:
        print(render(game, seat_of(game), "ansi"))
        if sys.stdin.isatty() and not game.is_over and _read("Enter for the next move, q to quit: ") is None:
            return
