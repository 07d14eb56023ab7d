"""The API's errors. Each has a `cause` for programs and a `detail` for people."""

from typing import NamedTuple

from fastapi import Response
from fastapi.responses import JSONResponse


class Cause(NamedTuple):
    status: int
    meaning: str
    headers: dict[str, str] | None = None


_SOON = {"Retry-After": "2"}

CAUSES = {
    "not_json": Cause(400, "The body is not JSON."),
    "key_needed": Cause(401, "The API key is missing or wrong.", {"WWW-Authenticate": "APIKey"}),
    "token_needed": Cause(401, "The seat's token is missing.", {"WWW-Authenticate": "Bearer"}),
    "wrong_token": Cause(403, "The token is not for this game."),
    "other_origin": Cause(403, "A page of another origin sent this without the server's consent."),
    "no_such_game": Cause(404, "There is no such game; it may have expired."),
    "wrong_method": Cause(405, "A game takes GET and DELETE.", {"Allow": "GET, DELETE"}),
    "slow_body": Cause(408, "The body did not arrive in time.", {"Connection": "close"}),
    "stale_turn": Cause(409, "The game has moved on since the board that the move was for."),
    "not_your_turn": Cause(409, "It is another seat's turn."),
    "game_over": Cause(409, "The game is over."),
    "game_not_over": Cause(409, "The game is not over yet."),
    "bot_not_offered": Cause(409, "The game needs a bot or a card set that the server no longer offers."),
    "large_body": Cause(413, "The body is too large."),
    "invalid": Cause(422, "A value is malformed or impossible."),
    "full": Cause(429, "The server hosts as many games as it may.", {"Retry-After": "60"}),
    "hung_up": Cause(499, "The client closed the connection."),  # Nobody receives it. Proxies log this status.
    "damaged_game": Cause(500, "The stored game cannot be read."),
    "busy": Cause(503, "Too many requests are waiting.", _SOON),
    "stopping": Cause(503, "The server is stopping.", _SOON),
    "storage_failed": Cause(503, "The games cannot be read or stored.", _SOON),
}


class ApiError(Exception):
    """An error that a route answers with. `cause` is a key of `CAUSES`, whose meaning is the default `detail`."""

    def __init__(self, cause: str, detail: object = None) -> None:
        super().__init__(CAUSES[cause].meaning if detail is None else detail)
        self.cause = cause

    def response(self) -> Response:
        status, _, headers = CAUSES[self.cause]
        detail = str(self).encode(errors="replace").decode()  # It may quote half of a surrogate pair.
        return JSONResponse({"detail": detail, "cause": self.cause}, status, headers)
