"""The routes."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any

import anyio
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse
from fastapi.routing import APIRoute
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from ..bots.portable import describe_layout
from ..bots.search import SearchBot
from ..core.contract import Json
from . import acting
from .bodies import ActReply, ActRequest, CreatedGame, MoveRequest, NewGame, SeatReply, documented, read_body
from .hosting import Hosted
from .roster import Roster
from .settings import SEARCHES_AT_ONCE, SETTINGS_VARIABLE, ServerSettings
from .store import Store

PAGE = Path(__file__).parent / "page"
Token = Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]
Think = Callable[[bool, Callable[[], Any]], Awaitable[Any]]


class DirectRoute(APIRoute):
    """For an endpoint from a request to a response, which has no use for the time that FastAPI spends on parameters."""

    def get_route_handler(self) -> Any:
        return self.endpoint


def app_from_environment() -> FastAPI:
    return create_app(ServerSettings.model_validate_json(os.environ[SETTINGS_VARIABLE]))


def create_app(settings: ServerSettings) -> FastAPI:
    roster = Roster(settings)
    roster.warm_up()
    app = FastAPIOffline(
        title="Fridge Feast bots", version="1", redoc_url=None, swagger_ui_parameters={"validatorUrl": None}
    )
    if settings.allow_origin:
        origins = [origin.rstrip("/") for origin in settings.allow_origin]
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["Authorization"])

    @app.exception_handler(ValueError)
    async def refuse(request: Request, error: ValueError) -> Response:
        return JSONResponse({"detail": str(error).encode(errors="replace").decode()}, 422)

    searches = anyio.CapacityLimiter(SEARCHES_AT_ONCE)

    async def think(is_slow: bool, work: Callable[[], Any]) -> Any:
        """Searches queue for threads of their own, so that they hold up nothing else."""
        return await anyio.to_thread.run_sync(work, limiter=searches if is_slow else None)

    _add_bot_routes(app.router, roster, think)
    _add_game_routes(app.router, roster, Store(settings), think)
    _add_page(app, roster)
    return app


def _add_bot_routes(routes: APIRouter, roster: Roster, think: Think) -> None:
    @routes.get("/v1/health")
    async def health() -> Json:
        """Does nothing, for load balancers."""
        return {"ok": True}

    async def act(request: Request) -> Response:
        """A policy's move for a view. Nothing is kept."""
        game, bot = acting.prepare(roster, await read_body(request, ActRequest))
        if isinstance(bot, SearchBot):
            return JSONResponse(await think(True, lambda: acting.answer(game, bot)))
        return JSONResponse(acting.answer(game, bot))  # quicker than handing it to a thread

    about: Any = {"response_model": ActReply, "openapi_extra": documented(ActRequest)}
    routes.add_api_route("/v1/act", act, methods=["POST"], route_class_override=DirectRoute, **about)

    @routes.get("/v1/policies")
    async def policies() -> Json:
        """Each game, with the policies for each number of players."""
        return roster.listing()

    @routes.get("/v1/schema/{game}")
    def schema(game: str) -> Json:
        """The JSON Schema of a view."""
        return roster.kind(game).view_model.model_json_schema()

    @routes.get("/v1/layout/{game}")
    def layout(game: str, num_players: int = 2) -> Json:
        """The cards, the actions and the parts of the observation."""
        return describe_layout(roster.rules(game, {"num_players": num_players}))


def _add_game_routes(routes: APIRouter, roster: Roster, store: Store, think: Think) -> None:
    async def let_bots_play(hosted: Hosted) -> None:
        bots = (
            roster.bot(name, hosted.game.rules, 0)
            for seat, name in enumerate(hosted.players)
            if seat not in hosted.tokens
        )
        if hosted.game.player not in hosted.tokens:
            await think(any(isinstance(bot, SearchBot) for bot in bots), lambda: hosted.let_bots_play(roster))

    @routes.post("/v1/games", status_code=201, response_model=CreatedGame, openapi_extra=documented(NewGame))
    async def create(request: Request) -> Json:
        """Deal a game. Bots move until it is a human's turn."""
        hosted = Hosted.create(roster, await read_body(request, NewGame))
        await let_bots_play(hosted)
        return {"id": await think(False, lambda: store.add(hosted)), "tokens": hosted.tokens}

    @routes.get("/v1/games/{id}", response_model=SeatReply)
    def show(id: str, token: Token) -> Json:
        """What the token's seat sees. Another seat's turn is shown only when it is whole."""
        hosted, _ = store.get(id)
        return hosted.shown_to(hosted.seat_of(token.credentials))

    @routes.post("/v1/games/{id}/moves", response_model=SeatReply, openapi_extra=documented(MoveRequest))
    async def move(id: str, token: Token, request: Request) -> Json:
        """Play a move. The bots reply before this returns."""
        action = (await read_body(request, MoveRequest)).action
        hosted, version = await think(False, lambda: store.get(id))
        seat = hosted.seat_of(token.credentials)
        hosted.move(seat, action)
        await let_bots_play(hosted)
        await think(False, lambda: store.replace(id, hosted, version))
        return await think(False, lambda: hosted.shown_to(seat))

    @routes.get("/v1/games/{id}/replay")
    def replay(id: str, token: Token) -> Json:
        """The replay of a finished game, with its seed."""
        hosted, _ = store.get(id)
        hosted.seat_of(token.credentials)
        return hosted.replay()

    @routes.delete("/v1/games/{id}", status_code=204)
    def remove(id: str, token: Token) -> None:
        """End a game for all its players, and free its place."""
        store.get(id)[0].seat_of(token.credentials)
        store.remove(id)


def _add_page(app: FastAPI, roster: Roster) -> None:
    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return FileResponse(
            PAGE / "index.html", headers={"Content-Security-Policy": "default-src 'self'; img-src 'self' data:"}
        )

    app.mount("/page", StaticFiles(directory=PAGE))
    for name, kind in roster.kinds.items():
        app.mount(f"/boards/{name}", StaticFiles(directory=kind.page_folder))
