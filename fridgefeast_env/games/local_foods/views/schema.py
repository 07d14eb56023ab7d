"""The shapes of this game's options, positions and views."""

from typing import Annotated, Literal

from pydantic import Field

from ....core import contract
from ....core import schema as shared
from ....engine.record import MAX_SEATS
from ....io.checks import AnyCase, Model, Name, Whole, between
from ..rules.state import (
    BEST_MEAL,
    BIKE_LOAD,
    DIE,
    HUNGRY_DAYS_TO_LOSE,
    LARGEST_MEAL,
    MAX_COPIES,
    MAX_DAYS,
    MAX_FOODS,
    MAX_MONEY,
    MAX_NEEDS,
    MAX_SCORE,
)

Day = Annotated[int, between(1, MAX_DAYS), Whole]
Stock = Annotated[dict[Name, Annotated[int, between(0, DIE), Whole]], Field(max_length=MAX_FOODS)]
Held = Annotated[dict[Name, Annotated[int, between(0, MAX_COPIES), Whole]], Field(max_length=MAX_FOODS)]


class Options(contract.Options):
    days: Day = Field(7, description="How many days the game lasts.")
    rotate_first_player: bool = Field(
        False, description="After each restock, the next player goes first. This makes the game fairer."
    )


class Stores(Model):
    """Each store's stock, by food."""

    market: Stock
    grocery: Stock
    super_center: Stock


class Pantry(Model):
    """A player's cards from each store, by food."""

    market: Held = {}  # noqa: RUF012
    grocery: Held = {}  # noqa: RUF012
    super_center: Held = {}  # noqa: RUF012


class Player(Model):
    house: Name | None
    money: Annotated[int, between(0, MAX_MONEY), Whole]
    points: Annotated[int, between(-MAX_SCORE, MAX_SCORE), Whole]
    hungry_days: Annotated[int, between(0, HUNGRY_DAYS_TO_LOSE), Whole] = Field(0, description="In a row; 3 is out.")
    pantry: Pantry


class Trip(Model):
    store: Name = Field(description="market, grocery or super_center")
    bike_room: Annotated[int, between(1, BIKE_LOAD), Whole] | None = Field(None, description="Null for a car.")


class Meal(Model):
    """The meal in hand. Its cards have left the pantry."""

    items: Annotated[int, between(0, LARGEST_MEAL), Whole] = 0
    points: Annotated[int, between(-LARGEST_MEAL, BEST_MEAL), Whole] = Field(0, description="Of its finished dishes.")
    recipe: Name | None = Field(None, description="The recipe that waits for a choice of card.")
    recipe_items: Annotated[int, between(0, MAX_NEEDS), Whole] = 0
    recipe_points: Annotated[int, between(0, 5 * MAX_NEEDS), Whole] = Field(
        0, description="The sum of its cards so far."
    )
    lone_food: Name | None = Field(None, description="The lone item that waits for a choice of card.")


class Board(Model):
    day: Day
    phase: Annotated[Literal["house", "first_meal", "travel", "shop", "second_meal", "over"], AnyCase]
    hungry_morning: bool = Field(False, description="The mover went hungry at today's first meal. Not read on day 1.")
    trip: Trip | None = None
    meal: Meal | None = None
    stores: Stores
    players: list[Player] = Field(min_length=2, max_length=MAX_SEATS)


class Position(shared.Position, Board):
    pass


class View(shared.View, Board):
    """What any seat sees of a game of Local Foods: all but the generator."""


class LooseTrip(Trip):
    bike_room: Annotated[int, between(0, BIKE_LOAD), Whole] | None = Field(None, description="Null for a car.")


class LooseView(View):
    """A view of Local Foods from any rules engine. Where its rules differ from ours, the nearest view is assumed."""

    day: Annotated[int, Field(ge=1), Whole]
    trip: LooseTrip | None = None
