"""The requests and replies."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from ..core.contract import Json
from ..core.schema import Seat
from ..engine.record import MAX_SEATS
from ..io.checks import LooseOptions, Model, Name, Whole, between
from .settings import MAX_HISTORY, MAX_SIMULATIONS

Skill = Annotated[float, Field(ge=0, le=1), Whole]


class RequestBody(Model):
    # FastAPI warns about a body whose checks are built later than its route.
    model_config = ConfigDict(defer_build=False)


class Error(BaseModel):
    detail: str = Field(description="What went wrong, in one line for people.")
    cause: str = Field(description="What went wrong, in a fixed word for programs.")


class Health(BaseModel):
    ok: bool


class Rules(BaseModel):
    text: str = Field(description="In Markdown.")


class Earlier(RequestBody):
    """A view that the seat had earlier in the game, and the move that was then played, by whichever seat."""

    view: Json = Field(description="From just before the move. It may leave out `options` and `cards`.")
    action: Annotated[int, Field(ge=0), Whole]


class ActRequest(RequestBody):
    policy: Name = Field("strong", description="One of those that GET /v1/policies lists.")
    view: Json = Field(description="The view of the seat to move.")
    seed: Annotated[int, between(0, 2**64 - 1), Whole] | None = Field(None, description="Makes the move repeatable.")
    deterministic: bool | None = Field(None, description="A network takes its best move. By default its file says.")
    simulations: Annotated[int, between(1, MAX_SIMULATIONS), Whole] | None = Field(None, description="For master.")
    skill: Skill | None = Field(None, description="The share of its moves in which a network plays its best.")
    move_values: bool = Field(False, description="Whether each move gets its `value`. This takes longer.")
    history: list[Earlier] = Field(
        [],
        max_length=MAX_HISTORY,
        description="The game's moves so far, oldest first, for a bot with memory. From them, master infers secrets.",
    )


class Move(BaseModel):
    action: int
    text: str


class RatedMove(Move):
    probability: float
    value: float | None = Field(None, description="With `move_values`: the mover's expected reward after this move.")


class ActReply(Move):
    moves: list[RatedMove]
    value: float | None = Field(description="The mover's expected reward, where the policy has one.")
    assumed: list[str] = Field(description="What was assumed to make the view fit our rules.")
    warnings: list[str] = Field(description="Options that the policy did not learn, and keys that had no effect.")


class NewGame(RequestBody):
    game: Name | None = Field(None, description="By default, the server's first.")
    players: list[Name] = Field(
        ["human", "strong"], min_length=2, max_length=MAX_SEATS, description="human or a policy."
    )
    options: LooseOptions = Field({}, description="The game's options, apart from cards.")
    cards: Name | None = Field(None, description="The name of a loaded card set. By default, the game's first.")
    skill: Skill | Annotated[list[Skill | None], Field(max_length=MAX_SEATS)] | None = Field(
        None, description="One number for every bot that is a network, or a list with an entry for each seat."
    )


class CreatedGame(BaseModel):
    id: str
    tokens: dict[int, str] = Field(description="For each human seat. Send one as the header `X-Seat-Token`.")


class MoveRequest(RequestBody):
    action: Annotated[int, Whole]
    turn: Annotated[int, Whole] | None = Field(None, description="That of the board which the player saw.")
    wait: bool = Field(True, description="Whether the bots reply before this returns.")


class Event(BaseModel):
    """Each type has more keys of its own."""

    model_config = ConfigDict(extra="allow")

    type: str
    seat: int | None
    text: str


class SeatReply(BaseModel):
    players: list[str]
    view: Json
    events: list[Event]
    moves: list[Move]
    turn: int = Field(description="The seat's own steps so far, and the whole turns of the other seats.")
    thinking: bool = Field(description="Whether a bot is to move.")
    cards: str = Field(description="The name of the card set.")
    skill: list[float | None] = Field(description="Of each seat's bot, where one was set.")
    score_parts: list[dict[str, int]] | None = Field(description="Where each seat's points came from, at the end.")


class BotEntry(BaseModel):
    description: str
    skill: bool = Field(description="Whether it takes `skill`.")
    alias_of: str | None = Field(description="The permanent name of the same bot.")


class OptionEntry(BaseModel):
    type: str = Field(description='A JSON type; or "seat", which is a seat or "random"; or "any".')
    description: str
    default: JsonValue = None
    minimum: float | None = None
    maximum: float | None = None
    enum: list[JsonValue] | None = None


class CardsEntry(BaseModel):
    policies: dict[str, list[str]] = Field(description="For each number of players.")


class GameEntry(CardsEntry):
    title: str
    page: bool = Field(description="Whether the page has a board for it.")
    bots: dict[str, BotEntry]
    options: dict[str, OptionEntry]
    cards: dict[str, CardsEntry] = Field(description="The loaded card sets. The first is the default.")


class ReviewRequest(RequestBody):
    replay: Json = Field(description="As a hosted game or `fridgefeast play --save` gives it.")
    seat: Seat = Field(0, description="Whose views and events the steps hold.")
    policy: Name | None = Field(None, description="A network, or greedy. By default, the strongest that fits.")


class ReviewStep(BaseModel):
    """A position, and the move that was played in it. The last has no move."""

    step: int
    player: int
    action: int | None
    text: str | None
    chances: list[float] = Field(description="Each seat's chance to win, as judged at its own latest decision.")
    view: Json = Field(description="Without `cards`, which the layout holds.")
    events: list[Event] = Field(description="Those that are new since the step before.")


class Mistake(Move):
    step: int
    best_action: int
    best_text: str
    cost: float = Field(description="The chance to win that the move gave away, from 0 to 1.")


class ReviewReply(BaseModel):
    format: int
    game: str
    policy: str
    players: list[str]
    scores: list[int]
    score_parts: list[dict[str, int]]
    ranks: list[int]
    end_reason: str | None
    seat: int
    layout: Json
    steps: list[ReviewStep]
    costliest: list[list[Mistake]] = Field(description="For each seat, worst first.")
