"""The subcommand that runs the server."""

import os
import tempfile
from argparse import Namespace

from ..extras import require
from ..server.settings import SETTINGS_VARIABLE, ServerSettings
from .shared import given


def serve(arguments: Namespace) -> None:
    require("serve")
    import uvicorn

    from ..server.roster import Roster

    with tempfile.TemporaryDirectory(prefix="fridgefeast-") as folder:
        keys = ("host", "port", "workers", "game", "cards", "policy", "allow_origin", "max_games", "expire_minutes")
        settings = ServerSettings.parse(given(**{key: getattr(arguments, key) for key in keys}, folder=folder))
        Roster(settings)  # A bad policy or card set is reported here, once, rather than by each worker.
        os.environ[SETTINGS_VARIABLE] = settings.model_dump_json()
        print(f"Play at http://{settings.host}:{settings.port}/ and read the API at /docs", flush=True)
        uvicorn.run(
            "fridgefeast_env.server.app:app_from_environment",
            factory=True,
            host=settings.host,
            port=settings.port,
            workers=settings.workers,
            access_log=False,
            ws="none",
        )
