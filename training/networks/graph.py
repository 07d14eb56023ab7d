"""A network that follows the cards: the same small layers read every ingredient, every recipe and every cell.

What it learns about one recipe then holds for all, which a plain trunk has to learn again for each.
Tensors for cards are (cards, batch, features), so that each layer and each sum over cards is one large operation.
"""

import itertools

import numpy as np
import torch
from torch import Tensor, nn

from fridgefeast_env.core.abilities import HasCardGraph
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.engine.layout import Layout

from .network import Network, linear, trunk

# The discounts, for each of a seat's decisions, of its forecasts of the scores. They only help to train the trunk.
FORECAST_DISCOUNTS = (0.5, 0.8)
# Sums over many cards are scaled down by this, to about the size of the other inputs.
SUM_SCALE = 0.25

Label = tuple[str, tuple[int, ...]]  # a part's name, and an index in it


def _columns(layout: Layout, names: tuple[str, ...]) -> dict[Label, int]:
    parts = [part for part in layout.parts if part.name in names]
    indices = ((part, number, index) for part in parts for number, index in enumerate(np.ndindex(part.shape)))
    return {(part.name, index): layout.offsets[part.name] + number for part, number, index in indices}


def _runs(columns: dict[Label, int]) -> list[slice]:
    """The columns as a few slices, which copy much faster than single indices."""
    groups = itertools.groupby(enumerate(columns.values()), lambda pair: pair[1] - pair[0])
    return [slice(run[0][1], run[-1][1] + 1) for run in (list(group) for _, group in groups)]


def _by_card(rows: Tensor) -> Tensor:
    """From (batch, features, cards) to (cards, batch, features)."""
    return rows.permute(2, 0, 1).contiguous()


class GraphNetwork(Network):
    """A graph network over the cards, for a game that has such a graph, as Fridge Feast does.

    Ingredients inform the recipes that need them, and the trunk reads the recipes place by place. For the logits it
    runs backwards: the trunk advises the recipes, those the ingredients, and those their cells.

    Args:
        rules: The game with its options, such as `load_policy("random", num_players=3).rules`.
        width: Units in each layer of the trunk.
        depth: Layers in the trunk.
        head_width: Units in the layer that scores each cell.
        card_width: Units for each ingredient. A recipe has three quarters as many.
    """

    forecast_discounts = FORECAST_DISCOUNTS
    needs: Tensor
    place_weights: Tensor
    place_biases: Tensor

    def __init__(
        self, rules: Ruleset, width: int = 192, depth: int = 2, head_width: int = 24, card_width: int = 32
    ) -> None:
        super().__init__(rules, {"width": width, "depth": depth, "head_width": head_width, "card_width": card_width})
        if not isinstance(rules, HasCardGraph):
            raise ValueError(f"card_width: {rules.title} has no graph of cards, so this must be 0")
        graph = rules.card_graph()
        layout = rules.layout
        self.recipes, self.kinds = graph.needs.shape
        recipe_width = card_width * 3 // 4

        on_cards = (*graph.ingredients, *graph.places, graph.used_up, *graph.ignored)
        plain = _columns(layout, tuple(p.name for p in layout.parts if p.actions is None and p.name not in on_cards))
        counts = _columns(layout, graph.ingredients)
        marks = _columns(layout, (*graph.places, graph.used_up))
        self.plain_runs, self.count_runs, self.mark_runs = _runs(plain), _runs(counts), _runs(marks)
        self.actions = next(part.actions for part in layout.parts if part.name == graph.cells) or range(0)
        self.cells_start = layout.offsets[graph.cells]
        cell_features = (layout.size - self.cells_start) // len(self.actions) - self.kinds
        places = self._find_places([name != graph.used_up for name, _ in marks][:: self.recipes])
        self.register_buffer("needs", torch.tensor(graph.needs, dtype=torch.float32), persistent=False)
        # The inputs that depend on the number of seats; they come first in their layers.
        self.labels = {"first.weight": list(plain), "cards.ingredient.weight": list(counts)[:: self.kinds]}

        self.cards = nn.ModuleDict(
            {
                "ingredient": nn.Linear(len(counts) // self.kinds + places + cell_features, card_width),
                "recipe": nn.Linear(card_width, recipe_width),
                "cell": nn.Linear(cell_features, recipe_width),
                "worth": nn.Linear(card_width + recipe_width, head_width),
                "take": nn.Linear(cell_features, head_width),
                "own": nn.ParameterDict(  # type: ignore[dict-item]
                    {
                        "ingredient": torch.zeros(self.kinds, 1, card_width),
                        "recipe": torch.zeros(self.recipes, 1, recipe_width),
                    }
                ),
            }
        )
        self.first = nn.Linear(len(plain) + card_width + (places + 1) * recipe_width, width)
        self.layers = nn.ModuleList(nn.Linear(width, width) for _ in range(depth - 1))
        self.values = nn.Linear(width, 2 + rules.seats * len(FORECAST_DISCOUNTS))
        self.logits = nn.Linear(width, rules.num_actions)
        self.advice_sizes = [places * recipe_width, head_width, head_width, head_width]
        self.advice = nn.Linear(width, sum(self.advice_sizes))
        with torch.no_grad():
            self.logits.weight *= 0.1

    def _find_places(self, is_place: list[bool]) -> int:
        """The marked places, and one more for the recipes that nothing marks. The last two hold many recipes."""
        weights = torch.cat([torch.eye(len(is_place))[is_place], -torch.ones(1, len(is_place))])
        biases = torch.zeros(len(weights), 1)
        weights[-2:] *= SUM_SCALE
        biases[-1] = SUM_SCALE
        self.register_buffer("place_weights", weights, persistent=False)
        self.register_buffer("place_biases", biases, persistent=False)
        return len(weights)

    def _read(self, observation: Tensor) -> tuple[Tensor, ...]:
        def rows(runs: list[slice], cards: int) -> Tensor:
            columns = sum(run.stop - run.start for run in runs)
            return torch.cat([observation[:, run] for run in runs], dim=1).reshape(-1, columns // cards, cards)

        cards = self.cards
        dtype = observation.dtype
        cells = len(self.actions)
        needs = self.needs.to(dtype)
        own = dict(cards["own"].named_parameters())
        places = self.place_weights.to(dtype) @ rows(self.mark_runs, self.recipes) + self.place_biases.to(dtype)
        planes = observation[:, self.cells_start :].reshape(-1, (self.value_inputs - self.cells_start) // cells, cells)
        holds, features = planes[:, : self.kinds], planes[:, self.kinds :]
        facts = [rows(self.count_runs, self.kinds), places @ needs, (features @ holds.transpose(1, 2)).clamp(max=1)]

        ingredients = (
            linear(cards["ingredient"], _by_card(torch.cat(facts, dim=1))) + own["ingredient"].to(dtype)
        ).relu_()
        recipes = (_mix(needs, linear(cards["recipe"], ingredients)) + own["recipe"].to(dtype)).relu_()
        features = _by_card(features)
        inputs = [
            *(observation[:, run] for run in self.plain_runs),
            ingredients.sum(dim=0) * SUM_SCALE,
            (places @ recipes.transpose(0, 1)).flatten(1),
            linear(cards["cell"], features).relu_().sum(dim=0) * SUM_SCALE,
        ]
        return trunk(self.first, self.layers, torch.cat(inputs, dim=1)), ingredients, recipes, places, holds, features

    def value(self, observation: Tensor) -> Tensor:
        """The values alone, at less cost than `forward`."""
        return self.values(self._read(observation)[0].float())

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        """Turn observations, (N, size), into logits, (N, actions), which are not yet masked, and values.

        The values are (N, 2 + 2 * seats), and the first is the expected reward. Only `lookahead` trains the others,
        as the margin and as forecasts of each seat's points.
        """
        summary, ingredients, recipes, places, holds, features = self._read(observation)
        for_places, for_ingredients, shift, weight = linear(self.advice, summary).split(self.advice_sizes, dim=1)
        count = len(self.place_weights)
        for_recipes = places.transpose(1, 2) @ for_places.reshape(-1, count, self.advice_sizes[0] // count)
        wanted = _mix(self.needs.to(summary.dtype).T, recipes * for_recipes.transpose(0, 1))
        worth = (linear(self.cards["worth"], torch.cat([ingredients, wanted], dim=2)) + for_ingredients).relu_()
        in_cells = (holds.transpose(1, 2) @ worth.transpose(0, 1)).transpose(0, 1)
        takes = ((linear(self.cards["take"], features) + shift + in_cells).relu_() * weight).sum(dim=2).T.float()
        padding = self.actions.start, self.num_actions - self.actions.stop
        precise = summary.float()
        return self.logits(precise) + nn.functional.pad(takes, padding), self.values(precise)


def _mix(matrix: Tensor, cards: Tensor) -> Tensor:
    """Sum one kind of card into another."""
    return (matrix @ cards.flatten(1)).reshape(matrix.shape[0], -1, cards.shape[2])
