"""The shapes of this game's options, positions and views."""

from typing import Annotated, Literal

from pydantic import Field

from ....core import contract
from ....core import schema as shared
from ....engine.record import MAX_SEATS
from ....io.checks import AnyCase, Model, Name, Whole, between
from ..observation.layout import MAX_ROUNDS
from ..rules.state import MAX_CARDS, MAX_NEEDS, MAX_RECIPES, SIDE

Pile = Annotated[list[Name], Field(max_length=MAX_CARDS)]
Size = Annotated[int, between(0, MAX_CARDS), Whole]


class Options(contract.Options):
    goal_cards: bool = Field(True, description="Each player has a secret goal, which scores at the end.")
    creative_chef: bool = Field(True, description="Whoever cooked with the most spoiled cards gets a bonus.")
    max_rounds: Annotated[int, between(1, MAX_ROUNDS), Whole] = Field(
        60, description="The game ends after this many rounds, if it has not ended before."
    )


class FridgeCard(Model):
    name: Name
    spoiled: bool = False


class Completed(Model):
    name: Name
    private: bool = False


class Choice(Model):
    """A recipe half cooked: the side used for each of its needs so far, in the card's order."""

    recipe: Name
    sides: list[Annotated[Literal["fresh", "spoiled"], AnyCase]] = Field([], max_length=MAX_NEEDS)


class PlayerCards(Model):
    fresh: Pile
    spoiled: Pile
    completed: list[Completed] = Field(max_length=MAX_RECIPES)
    spoiled_used: Pile


class Player(PlayerCards):
    private_recipe: Name | None
    goal: Name | None = None


class SeenPlayer(PlayerCards):
    private_recipe: Name | None = Field(None, description="Only in the seat's own entry.")
    goal: Name | None = Field(None, description="Only in the seat's own entry, until the game is scored.")
    has_private_recipe: bool = Field(True, description="Read for the other seats only.")
    has_goal: bool = Field(True, description="Read for the other seats only, and only with goal cards.")


class Board(Model):
    round: Annotated[int, between(1, MAX_ROUNDS), Whole]
    phase: Annotated[Literal["act", "cook", "choose", "over"], AnyCase]
    cooked_this_round: bool
    choice: Choice | None = Field(None, description="Needed in the phase 'choose'.")
    fridge: list[Annotated[list[FridgeCard | None], Field(min_length=SIDE, max_length=SIDE)]] = Field(
        min_length=SIDE, max_length=SIDE
    )
    ingredient_discard: Pile
    recipe_discard: Pile
    public_recipes: list[Name | None] = Field(min_length=2, max_length=2)


class Position(shared.Position, Board):
    ingredient_deck: Pile
    recipe_deck: Pile
    players: list[Player] = Field(min_length=2, max_length=MAX_SEATS)


class View(shared.View, Board):
    """What one seat sees of a game of Fridge Feast."""

    top_card: Name | None = Field(description="The top card of the ingredient deck; null if that is empty.")
    ingredient_deck_size: Size | None = Field(None, description="Checked against the other cards, if given.")
    recipe_deck_size: Size | None = Field(None, description="Checked against the other cards, if given.")
    players: list[SeenPlayer] = Field(min_length=2, max_length=MAX_SEATS)


class LoosePlayer(SeenPlayer):
    spoiled_used: Pile | None = Field(None, description="Null if it is not tracked.")  # type: ignore[assignment]


class LooseView(View):
    """A view of Fridge Feast from any rules engine. What it leaves out is assumed."""

    round: Annotated[int, Field(ge=1), Whole]
    cooked_this_round: bool | None = Field(None, description="Null if it is not tracked.")  # type: ignore[assignment]
    fridge: list[Annotated[list[FridgeCard | None], Field(max_length=SIDE)]] = Field(min_length=SIDE, max_length=SIDE)
    ingredient_discard: Pile | None = Field(None, description="Null if it is not tracked.")  # type: ignore[assignment]
    recipe_discard: Pile | None = Field(None, description="Null if it is not tracked.")  # type: ignore[assignment]
    public_recipes: list[Name | None] = Field(max_length=2)
    top_card: Name | None = Field(None, description="The top card of the ingredient deck; null if none is shown.")
    players: list[LoosePlayer] = Field(min_length=2, max_length=MAX_SEATS)  # type: ignore[assignment]
