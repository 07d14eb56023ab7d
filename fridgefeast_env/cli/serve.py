"""The subcommand that runs the server."""

import functools
import os
import tempfile
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from ..server.app import SETTINGS_VARIABLE, build_app
from ..server.roster import Roster
from ..server.settings import ServerSettings
from ..server.store import Store
from .shared import given

STOP_SECONDS = 10  # Requests end at once when the server stops; this is for a client that will not read its reply.
WORKER_SECONDS = 120  # uvicorn kills a worker that is silent for this long. On a slow machine, imports pass its own 5.


def serve(arguments: Namespace) -> None:
    import uvicorn

    settings = ServerSettings.parse(given(**{key: getattr(arguments, key) for key in ServerSettings.model_fields}))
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
        if settings.data is None:  # The workers still need a place to share.
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="fridgefeast-"))
            settings = settings.model_copy(update={"data": Path(folder)})
        Roster(settings)  # A bad policy, card set or folder is reported here, once, rather than by each worker.
        Store(settings)
        os.environ[SETTINGS_VARIABLE] = settings.model_dump_json()
        _announce(settings)
        run("fridgefeast_env.server.app:app_for_worker", factory=True)


def _announce(settings: ServerSettings) -> None:
    address = f"http://{settings.host}:{settings.port}{settings.root_path}"
    print(f"Play at {address}/ and read the API at {settings.root_path}/docs", flush=True)
