"""The keys that every game's positions and views share."""

from typing import Annotated

from pydantic import Field

from ..engine.record import MAX_SEATS
from ..io.checks import AnyCase, LooseOptions, Model, Name, Whole, between
from .contract import Json

POSITION_FORMAT = 1

Seat = Annotated[int, between(0, MAX_SEATS - 1), Whole]


class Shown(Model):
    """The keys that every game's positions and views share."""

    game: Name
    format: int = Field(POSITION_FORMAT, description="The version of this format.")
    options: LooseOptions = Field({}, description="The game's options; any that is left out has its default.")
    cards: Json | None = Field(None, description="The card set, unless it is the standard one.")
    first_player: Seat
    player: Seat = Field(description="The seat to move.")
    end_reason: Annotated[str, AnyCase] | None = None
    forfeiter: Seat | None = None


class Position(Shown):
    """The base of a game's schema for a whole position, with every secret."""

    generator: str = Field("0", pattern="^[0-9a-fA-F]{1,16}$")


class View(Shown):
    """The base of a game's schema for what one seat sees."""

    seat: Seat = Field(description="Whose view this is.")
    legal_actions: list[int] = Field([], description="Follows from the rest. If it is given, a bot chooses within it.")
    scores: list[int] = Field([], description="Follows from the rest, and is not read.")
    ranks: list[int] = Field([], description="Follows from the rest, and is not read.")
