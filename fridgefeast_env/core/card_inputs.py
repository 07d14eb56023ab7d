"""A position as facts about cards, in a form that is the same for every card set and player count."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..engine.arrays import Floats, Ints
from ..engine.layout import Layout
from .contract import Json, Ruleset


class Reading(NamedTuple):
    """Features that are `observation[columns] * scales + offsets`. A fact about the cards has a scale of 0."""

    columns: Ints
    scales: Floats
    offsets: Floats


class CardInputs(NamedTuple):
    """Only the numbers of cards differ between sets. A seat that is not in play reads as 0."""

    table: Reading  # (features,): all that belongs to no one card
    lateness: Reading  # (1,): how near the limit on the game's length is; only what is above 0 counts
    ingredients: Reading  # (features, ingredients)
    recipes: Reading  # (features, recipes)
    goal: Reading  # (goals,): the card that is the observer's for the whole game, one-hot
    cells: Reading  # (features, cells): the places that ingredients come from
    holds: Reading  # (ingredients, cells): which ingredients each one offers
    needs: Floats  # (recipes, ingredients): the copies that each recipe takes
    places: Floats  # (places, recipe features): sums that mark the recipes in each slot or pile
    slots: int  # how many of the first places mark a recipe or two, and not a pile
    piles: Floats  # (piles, ingredient features): sums that count the cards that a seat has, or could get
    goal_facts: Floats  # (goals, features)
    goal_recipes: Floats  # (goals, recipes): which recipes count for each goal
    fixed_actions: int  # how many of the first actions are the same for every set
    cell_actions: Floats  # (cells, actions): 1 for each action that chooses the cell
    card_actions: tuple[Floats, Floats] | None = None  # the same for ingredients and recipes, if actions name them


class HasCardInputs(Ruleset):
    """A description of its positions from which one network can play any card set."""

    forecast_discounts: ClassVar[tuple[float, float]] = 0.5, 0.8  # for each decision, in forecasts of the scores
    skill_dial: ClassVar[tuple[float, float]] = 1.0, 1.0  # the reach and power that such a network's file states

    @abstractmethod
    def card_inputs(self) -> CardInputs:
        """How to read the observation for the cards and options in play."""

    @classmethod
    @abstractmethod
    def training_options(cls, generator: np.random.Generator) -> Json:
        """Random `cards` and other options, from a family wide enough to prepare that network for any."""


def part(layout: Layout, name: str, shape: tuple[int, ...], factor: float = 1.0) -> Reading:
    """A part in this shape, cut or padded with zeros along each axis."""
    own_shape = _shape(layout, name)
    own_columns = layout.offsets[name] + np.arange(np.prod(own_shape)).reshape(own_shape)
    shared = tuple(slice(min(sizes)) for sizes in zip(shape, own_shape, strict=True))
    reading = facts(np.zeros(shape))
    reading.columns[shared] = own_columns[shared]
    reading.scales[shared] = factor
    return reading


def rows(layout: Layout, name: str, count: int | None = None) -> Reading:
    """A part with a column for each card, as a matrix. Its first axis is cut or padded to `count`."""
    *leading, cards = _shape(layout, name)
    if count is not None:
        leading[0] = count
    return Reading._make(array.reshape(-1, cards) for array in part(layout, name, (*leading, cards)))


def facts(values: ArrayLike) -> Reading:
    offsets = np.array(values, np.float32)
    return Reading(np.zeros(offsets.shape, np.int64), np.zeros_like(offsets), offsets)


def flat(reading: Reading) -> Reading:
    return Reading._make(array.ravel() for array in reading)


def joined(*readings: Reading) -> Reading:
    return Reading._make(np.concatenate(arrays) for arrays in zip(*readings, strict=True))


def _shape(layout: Layout, name: str) -> tuple[int, ...]:
    return next(own.shape for own in layout.parts if own.name == name)
