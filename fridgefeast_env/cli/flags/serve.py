"""The flags of `serve` and `review`."""

from .shared import AddCommand, amount, count


def add_commands(command: AddCommand) -> None:
    # No flag has a default here, since one that is left out is looked for in the environment.
    sub = command("serve", ".serve:serve", "serve bots over HTTP, with a page to play on")
    sub.epilog = "Each flag can be set in the environment instead: --api-key as FRIDGEFEAST_API_KEY, and so on."
    sub.add_argument("--host", help="(default: 127.0.0.1)")
    sub.add_argument("--port", type=count, help="(default: 8000)")
    sub.add_argument("--workers", type=count, metavar="N", help="processes (default: 1)")
    sub.add_argument("--game", action="append", help="serve only this game; may be repeated")
    sub.add_argument("--cards", action="append", metavar="FILE", help="a card set, or 'standard'; may be repeated")
    sub.add_argument("--policy", action="append", metavar="[NAME=]BOT", help="offer these, not the shipped")
    sub.add_argument("--data", metavar="DIR", help="keep hosted games here, across restarts")
    sub.add_argument("--max-games", type=count, metavar="N", help="unfinished games hosted at once (default: 1000)")
    sub.add_argument("--max-searches", type=count, metavar="N", help="running or waiting, in a worker (default: 64)")
    sub.add_argument("--expire-minutes", type=amount, metavar="N", help="of a hosted game with no move (default: 120)")
    sub.add_argument("--allow-origin", action="append", metavar="URL", help="a web page that may call it")
    sub.add_argument("--root-path", metavar="PATH", help="the prefix under which a proxy publishes it, such as /bots")
    sub.add_argument("--api-key", metavar="KEY", help="clients must send this as X-API-Key")
    sub.add_argument("--access-log", action="store_true", default=None, help="print a line for each request")

    sub = command("review", ".review:review", "judge a replay: each seat's chances, and its costliest moves")
    sub.add_argument("file")
    sub.add_argument("--policy", metavar="BOT", help="a network with a value, or greedy (default: strong, if it fits)")
    sub.add_argument("--seat", type=count, help="print only this seat's costliest moves")
    sub.add_argument("--json", nargs="?", const="-", metavar="FILE", help="write JSON to a file, or print it")
