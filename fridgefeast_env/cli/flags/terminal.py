"""The flags of `play`, `replay`."""

from .shared import BOTS, AddCommand, add_game, add_seed, count


def add_commands(command: AddCommand) -> None:
    sub = command("play", ".terminal:play", "play in the terminal")
    sub.add_argument("opponents", nargs="*", metavar="BOT", help=f"{BOTS} (default: strong)")
    sub.add_argument("--opponents", dest="flagged", nargs="+", default=[], metavar="BOT", help="the same, as a flag")
    sub.add_argument("--seat", type=count, default=0, help="yours (default: 0)")
    sub.add_argument("--save", metavar="FILE", help="write the game's replay here")
    add_seed(sub)
    add_game(sub)

    sub = command("replay", ".terminal:replay", "step through a replay, or make a GIF of it")
    sub.add_argument("file")
    sub.add_argument("--gif", metavar="FILE", help="write a GIF instead")
    sub.add_argument("--seat", type=count, help="show this seat's view (default: that of the seat to move)")
    add_game(sub, options=False)
