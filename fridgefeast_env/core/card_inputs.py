"""A position as facts about cards, in a form that is the same for every card set and player count."""

from abc import abstractmethod
from typing import NamedTuple

from ..engine.arrays import Floats, Ints
from .contract import Ruleset


class Reading(NamedTuple):
    """Features that are `observation[columns] * scales + offsets`. A fact about the cards has a scale of 0."""

    columns: Ints
    scales: Floats
    offsets: Floats


class CardInputs(NamedTuple):
    """Only the numbers of ingredients, recipes and goals differ between sets. A seat that is not in play reads as 0."""

    table: Reading  # (features,): all that belongs to no one card
    lateness: Reading  # (1,): how near the limit on the game's length is; only what is above 0 counts
    ingredients: Reading  # (features, ingredients)
    recipes: Reading  # (features, recipes): first where each recipe is, and then the facts about it
    goal: Reading  # (goals,): the observer's, one-hot
    cells: Reading  # (features, cells): about the card that each of the first actions takes
    holds: Reading  # (ingredients, cells): which ingredient that is
    needs: Floats  # (recipes, ingredients): the copies that each recipe takes
    places: Floats  # (places, recipe features): sums that mark the recipes in each slot or pile
    piles: Floats  # (piles, ingredient features): sums that count the cards that a seat has, or could get
    goal_facts: Floats  # (goals, features)
    goal_recipes: Floats  # (goals, recipes): which recipes count for each goal


class HasCardInputs(Ruleset):
    """A description of its positions from which one network can play any card set."""

    @abstractmethod
    def card_inputs(self) -> CardInputs:
        """How to read the observation for the cards and options in play."""
