"""`fridgefeast serve`: serve bots over HTTP, with a page to play on."""

import functools
import os
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from .flags import amount, count
from .shared import given

if TYPE_CHECKING:
    from ..server.settings import ServerSettings

STOP_SECONDS = 10  # Requests end at once when the server stops; this is for a client that will not read its reply.
WORKER_SECONDS = 120  # uvicorn kills a worker that is silent for this long. On a slow machine, imports pass its own 5.


def add_flags(parser: ArgumentParser) -> None:
    # No flag has a default here, since one that is left out is looked for in the environment.
    parser.epilog = "Each flag can be set in the environment instead: --api-key as FRIDGEFEAST_API_KEY, and so on."
    parser.add_argument("--host", help="(default: 127.0.0.1)")
    parser.add_argument("--port", type=count, help="(default: 8000)")
    parser.add_argument("--workers", type=count, metavar="N", help="processes (default: 1)")
    parser.add_argument("--game", action="append", help="serve only this game; may be repeated")
    parser.add_argument("--cards", action="append", metavar="FILE", help="offer this card set too; may be repeated")
    parser.add_argument("--only-cards", action="store_true", default=None, help="offer no set but those of --cards")
    parser.add_argument("--policy", action="append", metavar="[NAME=]BOT", help="offer these, not the shipped")
    parser.add_argument(
        "--data", metavar="DIR", help="keep games here, or nowhere with :memory: (default: your data folder)"
    )
    parser.add_argument("--max-games", type=count, metavar="N", help="unfinished games hosted at once (default: 1000)")
    parser.add_argument("--max-searches", type=count, metavar="N", help="running or waiting, in a worker (default: 64)")
    parser.add_argument(
        "--expire-minutes", type=amount, metavar="N", help="of a game with no move (default: 30 days, if there is room)"
    )
    parser.add_argument("--allow-origin", action="append", metavar="URL", help="a web page that may call it")
    parser.add_argument(
        "--root-path", metavar="PATH", help="the prefix under which a proxy publishes it, such as /bots"
    )
    parser.add_argument("--api-key", metavar="KEY", help="clients must send this as X-API-Key")
    parser.add_argument("--access-log", action="store_true", default=None, help="print a line for each request")


def run(arguments: Namespace) -> None:
    import uvicorn

    from ..server.app import build_app
    from ..server.environment import WORKER_VARIABLE
    from ..server.hosted.store import Store
    from ..server.roster import Roster
    from ..server.settings import ServerSettings

    settings = ServerSettings.read(given(**{key: getattr(arguments, key) for key in ServerSettings.model_fields}))
    run = functools.partial(
        uvicorn.run,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        access_log=settings.access_log,
        timeout_graceful_shutdown=STOP_SECONDS,
        timeout_worker_healthcheck=WORKER_SECONDS,
        ws="none",
    )
    if settings.workers == 1:
        app = build_app(settings)
        _announce(settings)
        run(app)
        return
    with ExitStack() as stack:
        Roster(settings)  # A bad policy, card set or folder is reported here, once, rather than by each worker.
        Store(settings)
        _announce(settings)
        if settings.folder is None:  # The workers still need a place to share.
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="fridgefeast-"))
            settings = settings.model_copy(update={"data": Path(folder)})
        os.environ[WORKER_VARIABLE] = settings.model_dump_json()
        run("fridgefeast_env.server.app:app_for_worker", factory=True)


def _announce(settings: "ServerSettings") -> None:
    address = f"http://{settings.host}:{settings.port}{settings.root_path}"
    print(f"Play at {address}/ and read the API at {settings.root_path}/docs")
    kept = "end when the server stops" if settings.folder is None else f"are kept in {settings.folder}"
    print(f"Games {kept}", flush=True)
