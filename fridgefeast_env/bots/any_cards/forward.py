"""The network's arithmetic, written once. Training runs it on torch's tensors, and `graph.py` records it as ONNX.

The same small layers read every ingredient, every recipe and every cell. Ingredients inform the recipes that need
them, and the trunk reads the recipes place by place. For the logits it runs backwards: the trunk advises the recipes,
those the ingredients, and those their cells. An action that names a card or a cell gets that one's score.

Features of cards are (cards, batch, features), so that each layer and each sum over cards is one large operation.
"""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...core.card_inputs import CardInputs, Reading
from ...engine.arrays import Floats, Ints

LARGEST_INPUT = 6.0  # Features are clipped here, since a card set can make them far larger than any in training.
CARDS_A_UNIT = 4  # A sum over many cards is scaled as if there were this many, to about the size of the other inputs.
NEAR = 3  # A recipe that lacks this many cards counts as out of reach.


class Tensor(Protocol):
    """The part of torch's interface that the network uses. A name that ends in `_` may overwrite the tensor."""

    def __add__(self, other: Self, /) -> Self: ...
    def __mul__(self, other: Self, /) -> Self: ...
    def __matmul__(self, other: Self, /) -> Self: ...
    def reshape(self, shape: Sequence[int], /) -> Self: ...
    def permute(self, axes: Sequence[int], /) -> Self: ...
    def narrow(self, axis: int, start: int, length: int, /) -> Self: ...
    def index_select(self, axis: int, indices: Self, /) -> Self: ...
    def add_(self, other: Self, /) -> Self: ...
    def clamp_(self, lowest: float, highest: float, /) -> Self: ...
    def sum(self, axis: int, /) -> Self: ...
    def relu_(self) -> Self: ...


T = TypeVar("T", bound=Tensor)


class Backend(Protocol[T]):
    """Where the weights are, and the operations that are not a tensor's methods."""

    def constant(self, values: Floats | Ints) -> T: ...
    def cat(self, tensors: Sequence[T], axis: int) -> T: ...
    def linear(self, layer: str, inputs: T) -> T: ...


class Sizes(NamedTuple):
    width: int
    depth: int
    head_width: int
    card_width: int


class Encoded(NamedTuple, Generic[T]):
    summary: T  # (batch, width)
    ingredients: T
    recipes: T
    cells: T
    places: T  # (batch, places, recipes)
    holds: T  # (batch, ingredients, cells)


def layer_blocks(inputs: CardInputs, sizes: Sizes, values: int) -> dict[str, tuple[list[int], list[int]]]:
    """The sizes of the blocks in each layer's inputs and outputs. They are the same for every set and player count."""
    width, depth, head, card = sizes
    places, cell_features = len(inputs.places), len(inputs.cells.columns)
    table_features = len(inputs.table.columns) + len(inputs.lateness.columns) + inputs.goal_facts.shape[1]
    card_heads = {"cards.use": ([head], [head]), "cards.cook": ([card], [head])}
    return {
        "cards.ingredient": ([len(inputs.ingredients.columns), places, cell_features], [card]),
        "cards.need": ([card], [card]),
        "cards.recipe": ([len(inputs.recipes.columns), 1, 2 * len(inputs.piles)], [card]),
        "cards.cell": ([cell_features], [card]),
        "cards.worth": ([card, card], [head]),
        "cards.take": ([cell_features], [head]),
        **({} if inputs.card_actions is None else card_heads),
        "first": ([table_features, *[card] * (places + 2)], [width]),
        **{f"layers.{number}": ([width], [width]) for number in range(depth - 1)},
        "advice": ([width], [head, head, head, *[card] * places]),
        "logits": ([width], [inputs.fixed_actions]),
        "values": ([width], [values]),
    }


def layer_shapes(inputs: CardInputs, sizes: Sizes, values: int) -> dict[str, tuple[int, int]]:
    """Each layer's numbers of inputs and outputs."""
    return {name: (sum(ins), sum(outs)) for name, (ins, outs) in layer_blocks(inputs, sizes, values).items()}


class Forward(Generic[T]):
    """The network for one card set and player count."""

    def __init__(self, backend: Backend[T], inputs: CardInputs, sizes: Sizes) -> None:
        self._backend = backend
        self._sizes = sizes
        self._recipes, self._kinds = inputs.needs.shape
        self._cells = inputs.holds.columns.shape[1]
        self._places = len(inputs.places)
        self._piles = len(inputs.piles)

        def constant(values: NDArray[np.generic] | float) -> T:
            return backend.constant(np.array(values, np.float32, order="C"))

        self._table: Callable[[T], T] = _Reader(backend, inputs.table)
        self._lateness = _Reader(backend, inputs.lateness)
        self._goal = _Reader(backend, inputs.goal)
        self._ingredient_features: Callable[[T], T] = _Reader(backend, inputs.ingredients)
        self._recipe_features: Callable[[T], T] = _Reader(backend, inputs.recipes)
        self._cell_features: Callable[[T], T] = _Reader(backend, inputs.cells)
        self._holds: Callable[[T], T] = _Reader(backend, inputs.holds)
        self._goal_facts = constant(inputs.goal_facts)
        self._goal_recipes = constant(inputs.goal_recipes)
        self._needs = constant(inputs.needs)
        self._needed_by = constant(inputs.needs.T)
        place_scales = np.where(np.arange(self._places) < inputs.slots, 1, CARDS_A_UNIT / self._recipes)
        self._place_sums = constant(inputs.places * place_scales[:, None])
        self._ingredient_scale = constant(CARDS_A_UNIT / self._kinds)
        self._cell_scale = constant(CARDS_A_UNIT / self._cells)
        self._cell_actions = constant(inputs.cell_actions)
        self._card_actions = None
        if inputs.card_actions is not None:
            self._card_actions = [constant(actions) for actions in inputs.card_actions]
            self._fixed_actions = constant(np.eye(inputs.fixed_actions, inputs.cell_actions.shape[1]))

        # A pile has a recipe's nth copy of an ingredient if it has more than n - 1 cards of it.
        self._pile_sums = constant(inputs.piles)
        self._copies = [
            (constant(1.0 - copy), constant((inputs.needs >= copy).T / NEAR))
            for copy in range(1, int(inputs.needs.max()) + 1)
        ]
        is_in_play = inputs.piles.any(axis=1, keepdims=True)
        self._nearness_of_nothing = constant(is_in_play * (1 - inputs.needs.sum(axis=1) / NEAR))

    def encode(self, observation: T) -> Encoded[T]:
        """All that the values need."""
        cat, linear = self._backend.cat, self._backend.linear
        goal = self._goal(observation)
        counts = self._ingredient_features(observation)
        facts = self._recipe_features(observation)
        cell_features = self._cell_features(observation)
        holds = self._holds(observation)
        places = self._place_sums @ facts

        in_cells = (cell_features @ holds.permute((0, 2, 1))).clamp_(0, 1)
        ingredients = linear("cards.ingredient", _by_card(cat([counts, places @ self._needs, in_cells], 1))).relu_()

        for_goal = self._look_up(goal, self._goal_recipes).reshape((-1, 1, self._recipes))
        own = linear("cards.recipe", _by_card(cat([facts, for_goal, *self._progress(counts)], 1)))
        needed = self._sum_over(self._needs, linear("cards.need", ingredients), self._kinds, self._recipes)
        recipes = needed.add_(own).relu_()

        cells = _by_card(cell_features)
        pooled = [
            self._table(observation),
            self._lateness(observation).relu_(),
            self._look_up(goal, self._goal_facts),
            ingredients.sum(0) * self._ingredient_scale,
            (places @ recipes.permute((1, 0, 2))).reshape((-1, self._places * self._sizes.card_width)),
            linear("cards.cell", cells).relu_().sum(0) * self._cell_scale,
        ]
        summary = linear("first", cat(pooled, 1)).relu_()
        for number in range(self._sizes.depth - 1):
            summary = summary + linear(f"layers.{number}", summary).relu_()
        return Encoded(summary, ingredients, recipes, cells, places, holds)

    def values(self, encoded: Encoded[T]) -> T:
        return self._backend.linear("values", encoded.summary)

    def logits(self, encoded: Encoded[T]) -> T:
        """Not yet masked."""
        cat, linear = self._backend.cat, self._backend.linear
        head_width, card_width = self._sizes.head_width, self._sizes.card_width
        advice = linear("advice", encoded.summary)
        for_ingredients, shift, weight = (advice.narrow(1, number * head_width, head_width) for number in range(3))
        for_places = advice.narrow(1, 3 * head_width, self._places * card_width)

        for_recipes = encoded.places.permute((0, 2, 1)) @ for_places.reshape((-1, self._places, card_width))
        advised = encoded.recipes * for_recipes.permute((1, 0, 2))
        wanted = self._sum_over(self._needed_by, advised, self._recipes, self._kinds)
        worth = (linear("cards.worth", cat([encoded.ingredients, wanted], 2)) + for_ingredients).relu_()
        in_cells = (encoded.holds.permute((0, 2, 1)) @ worth.permute((1, 0, 2))).permute((1, 0, 2))

        def scores(features: T) -> T:
            return (features.relu_() * weight).sum(2)

        takes = scores(linear("cards.take", encoded.cells) + shift + in_cells)
        logits = linear("logits", encoded.summary)
        if self._card_actions is not None:
            ingredient_actions, recipe_actions = self._card_actions
            uses = scores(linear("cards.use", worth) + shift).permute((1, 0)) @ ingredient_actions
            cooks = scores(linear("cards.cook", encoded.recipes) + shift).permute((1, 0)) @ recipe_actions
            logits = logits @ self._fixed_actions + uses + cooks
        return logits + takes.permute((1, 0)) @ self._cell_actions

    def _progress(self, counts: T) -> tuple[T, T]:
        """For each pile and recipe: how much of the recipe the pile has, and how near that is to all of it."""
        piles = self._pile_sums @ counts
        first, *further = ((piles + before).clamp_(0, 1) @ needed for before, needed in self._copies)
        held = sum(further, first)
        return held, (held + self._nearness_of_nothing).relu_()

    def _look_up(self, one_hot: T, table: T) -> T:
        return one_hot @ table

    def _sum_over(self, links: T, cards: T, sources: int, targets: int) -> T:
        """Sum one kind of card into another."""
        return (links @ cards.reshape((sources, -1))).reshape((targets, -1, self._sizes.card_width))


class _Reader(Generic[T]):
    """Takes one `Reading` from a batch of observations, with no work that would change nothing."""

    def __init__(self, backend: Backend[T], reading: Reading) -> None:
        columns = reading.columns.ravel()
        self._shape = (-1, *reading.columns.shape)
        is_run = (np.diff(columns) == 1).all() and (reading.scales == 1).all() and not reading.offsets.any()
        self._run = (int(columns[0]), len(columns)) if is_run else None
        if not is_run:
            self._columns, self._scales, self._offsets = (backend.constant(array.ravel()) for array in reading)

    def __call__(self, observation: T) -> T:
        if self._run is not None:
            return observation.narrow(1, *self._run).reshape(self._shape)
        features = (observation.index_select(1, self._columns) * self._scales).add_(self._offsets)
        return features.clamp_(-LARGEST_INPUT, LARGEST_INPUT).reshape(self._shape)


def _by_card(rows: T) -> T:
    """From (batch, features, cards) to (cards, batch, features)."""
    return rows.permute((2, 0, 1))
