"""Putting the app together."""

import os
import warnings
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp, Receive, Scope, Send

from ..io.files import PathLike, Source
from .environment import WORKER_VARIABLE
from .hosted.store import Store
from .hosted.turns import Host
from .openapi import INTRODUCTION
from .roster import Roster
from .routes import KEY_HEADER, TOKEN_HEADER, Api
from .routing import route_class
from .searches import Searches
from .settings import BODY_BYTES, ServerSettings
from .static import add_page


def create_app(
    *,
    game: str | Sequence[str] | None = None,
    cards: Source | Sequence[Source] | None = None,
    only_cards: bool | None = None,
    policy: PathLike | Sequence[PathLike] | None = None,
    allow_origin: str | Sequence[str] | None = None,
    max_games: int | None = None,
    max_searches: int | None = None,
    expire_minutes: float | None = None,
    data: PathLike | None = None,
    root_path: str | None = None,
    api_key: str | None = None,
    host: str | None = None,
    port: int | None = None,
    workers: int | None = None,
    access_log: bool | None = None,
) -> FastAPI:
    """The app that `fridgefeast serve` runs, for your own ASGI server, or to mount or include in your own app.

    The keywords are the flags of `serve`. One that is left out is read from the environment, as `FRIDGEFEAST_DATA` is
    for `data`, and else has its default.

    Args:
        game: The game or games to serve. By default, each registered game that has views.
        cards: Card sets to offer beside the shipped ones, as files, names or mappings. The first is the default.
        only_cards: Whether to offer only the sets in `cards`, and only their games.
        policy: The bots to offer in place of the shipped ones, each as `BOT` or `NAME=BOT`.
        allow_origin: The web origins whose pages may call the API.
        max_games: How many unfinished games are hosted at once (1,000).
        max_searches: How many searches and reviews may run or wait at once (64).
        expire_minutes: How long a hosted game is kept after its last move. By default it is kept for 30 days, unless
            its place is needed.
        data: The folder that keeps hosted games, which several processes may share. By default it is the user's data
            folder. `":memory:"` keeps nothing.
        root_path: The path prefix under which a proxy publishes the app.
        api_key: A key that clients must send as `X-API-Key`.
        host: This and the next three belong to whatever runs the app, so here they only draw a warning.
        port: See `host`.
        workers: See `host`.
        access_log: See `host`.

    Returns:
        A FastAPI app. Its `router` holds every route, with the limits and the errors.
    """
    for key, value in {"host": host, "port": port, "workers": workers, "access_log": access_log}.items():
        if value is not None:
            warnings.warn(f"{key} has no effect on the app; give it to the server that runs the app", stacklevel=2)
    keywords = {
        "game": _listed(game),
        "cards": _listed(cards),
        "only_cards": only_cards,
        "policy": _listed(policy),
        "allow_origin": _listed(allow_origin),
        "max_games": max_games,
        "max_searches": max_searches,
        "expire_minutes": expire_minutes,
        "data": data,
        "root_path": root_path,
        "api_key": api_key,
    }
    return build_app(ServerSettings.read({key: value for key, value in keywords.items() if value is not None}))


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | os.PathLike | Mapping) else value


def app_for_worker() -> FastAPI:
    return build_app(ServerSettings.model_validate_json(os.environ[WORKER_VARIABLE]))


def build_app(settings: ServerSettings) -> FastAPI:
    roster = Roster(settings)
    store = Store(settings)
    searches = Searches(settings.max_searches)
    roster.warm_up()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        """A mounted app is given none, so nothing depends on it."""
        yield
        store.close()

    app = FastAPIOffline(
        title="Fridge Feast bots",
        description=INTRODUCTION,
        version="1",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        separate_input_output_schemas=False,
        lifespan=lifespan,
    )
    # A view holds its card set, and then names each card at most a few times more.
    app.router.route_class = route_class(BODY_BYTES + 2 * roster.largest_cards(), settings.allow_origin)
    api = Api(app.router, roster, settings.api_key)
    api.add_bot_routes(searches)
    api.add_game_routes(Host(roster, store, searches))
    add_page(app.router, roster)
    if settings.allow_origin:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.allow_origin,
            allow_methods=["*"],
            allow_headers=["Authorization", KEY_HEADER, TOKEN_HEADER],
            expose_headers=["Retry-After", "WWW-Authenticate"],
        )
    if settings.root_path:
        app.add_middleware(UnderPrefix, prefix=settings.root_path)
    return app


class UnderPrefix:
    """Serves an app under a path prefix, whether or not the proxy in front takes the prefix off."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app = app
        self._prefix = prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            path = scope["path"].removeprefix(scope.get("root_path", ""))
            if f"{path}/".startswith(f"{self._prefix}/"):
                path = path.removeprefix(self._prefix)
            root = scope.get("root_path", "") + self._prefix
            scope = {**scope, "root_path": root, "path": root + path}
        await self._app(scope, receive, send)
