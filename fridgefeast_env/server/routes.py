"""The routes of the API. Each returns its JSON as it is; `response_model` only describes it."""

import functools
import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Path, Query, Request, Response
from fastapi.responses import JSONResponse
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer
from pydantic_core import to_json

from ..bots.portable import describe_layout
from ..core.abilities import HasRulesText, require_ability
from ..core.contract import Json
from ..core.replays import Replay
from ..io.checks import within
from ..io.files import parse_json
from . import bodies
from .acting import ActHandler
from .errors import ApiError
from .hosted.turns import Host
from .listing import listing
from .openapi import BODY_ERRORS, GAME_ERRORS, SEARCH_ERRORS, Examples, TypedBodies, errors
from .reviewing import review_with_views
from .roster import Roster
from .searches import Searches
from .settings import MAX_WAIT_SECONDS

KEY_HEADER = "X-API-Key"
TOKEN_HEADER = "X-Seat-Token"
OTHER_METHODS = ["HEAD", "OPTIONS", "PATCH", "POST", "PUT", "QUERY", "TRACE"]

# FastAPI's own refusal is a 403 in some versions and a 401 in others, so these leave it to us.
_KEY = APIKeyHeader(name=KEY_HEADER, auto_error=False, description="The key that the server's operator set.")
_TOKEN = APIKeyHeader(
    name=TOKEN_HEADER, scheme_name="SeatToken", auto_error=False, description="A seat's token, from POST /v1/games."
)
_BEARER = HTTPBearer(auto_error=False, description="Another way to send the seat's token.")


async def _token(
    token: Annotated[str | None, Depends(_TOKEN)],
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)],
) -> str:
    """Our own header comes first, since `Authorization` may hold the login of an app that includes ours."""
    if token is not None:
        return token
    if bearer is None:
        raise ApiError("token_needed", f"this needs the seat's token, as `{TOKEN_HEADER}`")
    return bearer.credentials


Token = Annotated[str, Depends(_token)]
CardsName = Annotated[str | None, Query(description="The name of a loaded card set.")]


class Api:
    """Adds the routes to a router."""

    def __init__(self, router: APIRouter, roster: Roster, api_key: str | None) -> None:
        self._router = router
        self._roster = roster
        self._api_key = api_key
        self._typed = TypedBodies(roster)
        self._examples = Examples(roster)

    def add_bot_routes(self, searches: Searches) -> None:
        roster, examples = self._roster, self._examples
        games = listing(roster)
        act_request = self._typed.act

        @self._router.head("/v1/health", include_in_schema=False)
        @self._router.get("/v1/health", response_model=bodies.Health)
        async def health() -> Response:
            """Does nothing, for load balancers. It needs no key."""
            return JSONResponse({"ok": True})

        @self._router.post(
            "/v1/act", **self._about(bodies.ActReply, *BODY_ERRORS, *SEARCH_ERRORS, "game_over", "not_your_turn")
        )
        async def act(request: Request, body: Annotated[act_request, Body(openapi_examples=examples.act)]) -> Response:  # type: ignore[valid-type]
            """A policy's move for a view. Nothing is kept."""
            handler = ActHandler(roster, body)
            if not handler.is_slow:
                return _quick(handler.answer())  # quicker than handing it to a thread
            with searches.limit.take():
                return _quick(await searches.run(request, handler.answer))

        @self._router.get("/v1/policies", **self._about(dict[str, bodies.GameEntry]))
        async def policies() -> Response:
            """Each game, with its bots, its options and its card sets."""
            return JSONResponse(games)

        @self._router.get("/v1/schema/{game}", **self._about(Json, "invalid"))
        async def schema(game: Annotated[str, Path(openapi_examples=examples.game)]) -> Response:
            """The JSON Schema of a view."""
            return JSONResponse(roster.find(game).kind.view_model.model_json_schema())

        @self._router.get("/v1/layout/{game}", **self._about(Json, "invalid"))
        async def layout(
            game: Annotated[str, Path(openapi_examples=examples.game)],
            num_players: int = 2,
            cards: CardsName = None,
        ) -> Response:
            """The cards, the actions and the parts of the observation."""
            return JSONResponse(describe_layout(roster.find(game, cards).rules({"num_players": num_players})))

        @self._router.get("/v1/rules/{game}", **self._about(bodies.Rules, "invalid"))
        async def rules(
            game: Annotated[str, Path(openapi_examples=examples.game)],
            num_players: int = 2,
            cards: CardsName = None,
            options: Annotated[str, Query(description="The game's other options, as a JSON object.")] = "{}",
        ) -> Response:
            """How to play, with these cards and options."""
            with within("options"):
                given = parse_json(options)
            chosen = bodies.NewGame.parse({"options": given}).options
            ruleset = roster.find(game, cards).rules({"num_players": num_players} | chosen)
            return JSONResponse({"text": require_ability(ruleset, HasRulesText).how_to_play()})

        @self._router.post("/v1/review", **self._about(self._typed.review, *BODY_ERRORS, *SEARCH_ERRORS))
        async def review(
            request: Request, body: Annotated[bodies.ReviewRequest, Body(openapi_examples=examples.review)]
        ) -> Response:
            """Each seat's chances at every step of a replay, and its costliest moves. This takes some seconds."""
            work = functools.partial(review_with_views, roster, body)
            with searches.limit.take():
                return await searches.run(request, lambda check_cancelled: JSONResponse(work(check_cancelled)))

    def add_game_routes(self, host: Host) -> None:
        examples, seat_reply = self._examples, self._typed.seat
        turn_errors = *GAME_ERRORS, *SEARCH_ERRORS, "bot_not_offered"
        move_errors = *turn_errors, *BODY_ERRORS, "stale_turn", "not_your_turn", "game_over"

        @self._router.post(
            "/v1/games",
            status_code=201,
            openapi_extra={"requestBody": {"required": False}},  # No body counts as an empty object.
            **self._about(bodies.CreatedGame, *BODY_ERRORS, *SEARCH_ERRORS, "full", "storage_failed"),
        )
        async def create(
            request: Request, body: Annotated[bodies.NewGame, Body(openapi_examples=examples.new_game)]
        ) -> Response:
            """Deal a game. Bots move until it is a human's turn."""
            return JSONResponse(await host.create(request, body), 201)

        @self._router.get("/v1/games/{id}", **self._about(seat_reply, *turn_errors))
        async def show(
            request: Request,
            id: str,
            token: Token,
            after: Annotated[int | None, Query(description="Wait until `turn` is no longer this.")] = None,
            timeout: Annotated[
                float, Query(ge=0, le=MAX_WAIT_SECONDS, description="With `after`, the seconds to wait.")
            ] = 20,
        ) -> Response:
            """What the token's seat sees. Another seat's turn is shown only when it is whole."""
            if after is None:
                return _private(await host.show(request, id, token))
            return _private(await host.show_after(request, id, token, after, timeout))

        @self._router.post("/v1/games/{id}/moves", **self._about(seat_reply, *move_errors))
        async def move(
            request: Request,
            id: str,
            token: Token,
            body: Annotated[bodies.MoveRequest, Body(openapi_examples=examples.move)],
        ) -> Response:
            """Play a move. One with a stale `turn` gets 409, and is not played."""
            return _private(await host.move(request, id, token, body))

        @self._router.get("/v1/games/{id}/replay", **self._about(Replay, *GAME_ERRORS, "game_not_over"))
        async def replay(id: str, token: Token) -> Response:
            """The replay of a finished game, with its seed."""
            hosted, _ = await host.open(id, token)
            return _private(hosted.replay())

        @self._router.delete("/v1/games/{id}", status_code=204, **self._about(None, *GAME_ERRORS))
        async def remove(id: str, token: Token) -> Response:
            """End a game for all its players, and free its place."""
            await host.remove(id, token)
            return Response(status_code=204)

        @self._router.api_route("/v1/games/{id}", methods=OTHER_METHODS, include_in_schema=False)
        async def not_allowed() -> Response:
            """Starlette's own refusal names the methods of only the first route on a path."""
            raise ApiError("wrong_method")

    def _about(self, reply: object, *causes: str) -> dict[str, Any]:
        """A route's reply, its errors, and the check of the API key if there is one."""
        if self._api_key is None:
            return {"response_model": reply, "responses": errors(*causes)}
        return {
            "response_model": reply,
            "responses": errors("key_needed", *causes),
            "dependencies": [Depends(self._check_key)],
        }

    async def _check_key(self, key: Annotated[str | None, Depends(_KEY)]) -> None:
        if key is None or not secrets.compare_digest(key.encode(), str(self._api_key).encode()):
            raise ApiError("key_needed", f"this needs the server's key, as `{KEY_HEADER}`")


def _quick(document: Json) -> Response:
    """A reply that pydantic writes, which is several times as fast as `json` with floats."""
    return Response(to_json(document), media_type="application/json")


def _private(document: Json) -> Response:
    """A reply for one seat alone, which no cache may keep."""
    return JSONResponse(document, headers={"Cache-Control": "no-store"})
