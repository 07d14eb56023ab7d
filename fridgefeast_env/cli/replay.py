"""`fridgefeast replay`: step through a replay, or make a GIF of it."""

import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from PIL.Image import Image

from ..core import replays
from ..core.abilities import HasPictures, require_ability
from ..core.game import Game
from ..envs.rendering import RENDER_FPS, render
from ..io.files import write_atomically
from ..io.outputs import GIF, Output, check_outputs
from .flags import add_game, count
from .shared import given, read_line

GIF_COLOURS = 64


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("file")
    parser.add_argument("--gif", metavar="FILE", help="write a GIF instead")
    parser.add_argument("--seat", type=count, help="show this seat's view (default: that of the seat to move)")
    add_game(parser, options=False)


def run(arguments: Namespace) -> None:
    check_outputs(Output("--gif", arguments.gif, GIF), inputs=[arguments.file, arguments.cards])
    frames = replays.read(arguments.file, arguments.game, given(cards=arguments.cards))

    def seat_of(game: Game) -> int:
        return game.player if arguments.seat is None else arguments.seat

    if arguments.gif:
        pictures = (require_ability(game.rules, HasPictures).draw_picture(game.view(seat_of(game))) for game in frames)
        write_atomically(arguments.gif, _gif(pictures))
        return
    for game in frames:
        print(render(game, seat_of(game), "ansi"))
        if sys.stdin.isatty() and not game.is_over and read_line("Enter for the next move, q to quit: ") is None:
            return


def _gif(pictures: Iterator[Image]) -> bytes:
    frames = (picture.quantize(GIF_COLOURS) for picture in pictures)
    file = io.BytesIO()
    next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=1000 // RENDER_FPS, loop=0)
    return file.getvalue()
