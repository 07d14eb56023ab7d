"""The flags of `serve`."""

from .shared import AddCommand, add_game, count


def add_commands(command: AddCommand) -> None:
    sub = command("serve", ".serve:serve", "serve bots over HTTP, with a page to play on")
    sub.add_argument("--host", default="127.0.0.1", help="(default: 127.0.0.1)")
    sub.add_argument("--port", type=count, default=8000, help="(default: 8000)")
    sub.add_argument("--workers", type=count, default=1, metavar="N", help="processes (default: 1)")
    sub.add_argument("--allow-origin", action="append", default=[], metavar="URL", help="a web page that may call it")
    sub.add_argument("--policy", action="append", default=[], metavar="[NAME=]BOT", help="offer these, not the shipped")
    sub.add_argument("--max-games", type=count, default=1000, metavar="N", help="hosted at once (default: 1000)")
    sub.add_argument("--expire-minutes", type=float, default=120, help="of a hosted game with no move (default: 120)")
    add_game(sub, options=False)
