"""The requests and replies, and reading a request's body within the limits."""

from typing import Annotated, Any, TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, Field

from ..documents.checks import LooseOptions, Model, Name, Whole, between
from ..documents.files import decode, parse_json
from ..engine.record import MAX_SEATS
from .settings import MAX_BODY_BYTES, MAX_SIMULATIONS

M = TypeVar("M", bound=Model)


class ActRequest(Model):
    policy: Name = Field("strong", description="One of those that GET /v1/policies lists.")
    view: dict[str, Any] = Field(description="The view of the seat to move; GET /v1/schema/{game} describes it.")
    seed: Annotated[int, between(0, 2**64 - 1), Whole] | None = Field(None, description="Makes the move repeatable.")
    deterministic: bool = Field(False, description="A network takes its best move, rather than sampling.")
    simulations: Annotated[int, between(1, MAX_SIMULATIONS), Whole] | None = Field(None, description="For master.")


class Move(BaseModel):
    action: int
    text: str


class RatedMove(Move):
    probability: float


class ActReply(Move):
    moves: list[RatedMove]
    value: float | None = Field(description="The mover's expected reward, where the policy has one.")


class NewGame(Model):
    game: Name | None = Field(None, description="By default, the server's first.")
    players: list[Name] = Field(
        ["human", "strong"], min_length=2, max_length=MAX_SEATS, description="human or a policy."
    )
    options: LooseOptions = Field({}, description="The game's options, apart from cards.")


class CreatedGame(BaseModel):
    id: str
    tokens: dict[int, str] = Field(description="For each human seat. Send one as `Authorization: Bearer TOKEN`.")


class MoveRequest(Model):
    action: Annotated[int, Whole]


class SeatReply(BaseModel):
    players: list[str]
    view: dict[str, Any]
    events: list[dict[str, Any]]
    moves: list[Move]


def documented(model: type[Model]) -> dict[str, Any]:
    """The OpenAPI entry of a body that `read_body` reads."""
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": model.model_json_schema()}}}}


async def read_body(request: Request, model: type[M]) -> M:
    too_large = HTTPException(413, f"the body is over the limit of {MAX_BODY_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    try:
        document = parse_json(decode(bytes(body)) or "{}")
    except ValueError as error:
        raise HTTPException(400, f"the body is not JSON: {error}") from None
    return model.parse(document)
