"""The network for any cards, on a batch in which each row has a card set of its own. The sets share one layout."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from fridgefeast_env.bots.any_cards.forward import LARGEST_INPUT, NEAR, Forward, Sizes
from fridgefeast_env.core.abilities import require_ability
from fridgefeast_env.core.card_inputs import CardInputs, HasCardInputs
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.engine.arrays import Floats
from fridgefeast_env.engine.layout import Layout, Part

from .any_cards import AnyCardsNetwork, TorchBackend
from .devices import device_of

NUMBER = Part("card_set", (1,), "the card set, by the order in which the sets were first dealt", high=(1 << 24) - 1)
READINGS = "table", "ingredients", "recipes", "cells", "holds"  # those that may hold facts about the cards
MATRICES = "needs", "goal_facts", "goal_recipes"


class NumberedSets:
    """Gives each card set a number, which a wider observation has as its first value.

    Attributes:
        rules: The game with the wider layout. It gives a network or a bot its sizes, and cannot be played.
        plain_rules: The game as it is.
    """

    def __init__(self, rules: Ruleset) -> None:
        self.plain_rules = rules
        self.rules = type(rules)(rules.options, rules.cards)
        self.rules.layout = Layout([NUMBER, *rules.layout.parts])
        self._numbers: dict[str, int] = {}  # by digest
        self._facts: list[dict[str, Floats]] = []
        self._margins: list[float] = []
        self._number_of(rules)

    def widen(self, own: Floats, rules: Sequence[Ruleset]) -> Floats:
        """One observation or a batch, each with the number of its game's set."""
        numbers = np.array([self._number_of(each) for each in rules], np.float32)
        return np.concatenate([numbers.reshape(*own.shape[:-1], 1), own], axis=-1)

    def typical_margins(self, observations: Floats) -> Floats:
        return np.array([self._margins[int(number)] for number in observations[:, 0]], np.float32)

    def facts(self, numbers: Tensor) -> dict[str, Tensor]:
        """All that the network knows of the sets with these numbers, with a leading axis for them."""
        distinct, places = numbers.long().unique(return_inverse=True)
        chosen = [self._facts[number] for number in distinct.tolist()]
        stacked = {name: torch.from_numpy(np.stack([each[name] for each in chosen])) for name in chosen[0]}
        return {name: values.to(numbers.device).index_select(0, places) for name, values in stacked.items()}

    def _number_of(self, rules: Ruleset) -> int:
        digest = rules.cards.digest
        if digest not in self._numbers:
            self._numbers[digest] = len(self._facts)
            inputs = require_ability(rules, HasCardInputs).card_inputs()
            readings = {name: np.stack(getattr(inputs, name)[1:]).reshape(2, -1) for name in READINGS}
            self._facts.append(readings | {name: getattr(inputs, name) for name in MATRICES})
            self._margins.append(rules.typical_margin)
        return self._numbers[digest]

    def __deepcopy__(self, memo: object) -> Self:
        """A copy of a network must know the sets that are dealt later."""
        return self


class _ForwardByRow(Forward[Any]):
    def __init__(self, backend: TorchBackend, inputs: CardInputs, sizes: Sizes) -> None:
        super().__init__(backend, inputs, sizes)
        self._columns = {name: backend.constant(getattr(inputs, name).columns) for name in READINGS}
        self._is_in_play = backend.constant(np.asarray(inputs.piles.any(axis=1, keepdims=True), np.float32))

    def take(self, facts: dict[str, Tensor]) -> None:
        """Take the facts of the batch that is to come."""
        readers = (_reader(self._columns[name], facts[name]) for name in READINGS)
        self._table, self._ingredient_features, self._recipe_features, self._cell_features, self._holds = readers
        self._needs, self._goal_facts, self._goal_recipes = (facts[name] for name in MATRICES)
        self._needed_by = self._needs.mT
        copies = range(1, int(self._needs.max()) + 1)
        self._copies = [(self._needs.new_tensor(1 - nth), (self._needed_by >= nth) / NEAR) for nth in copies]
        self._nearness_of_nothing = self._is_in_play * (1 - self._needs.sum(dim=2)[:, None] / NEAR)

    def _look_up(self, one_hot: Tensor, table: Tensor) -> Tensor:
        return (one_hot[:, None] @ table)[:, 0]

    def _sum_over(self, links: Tensor, cards: Tensor, sources: int, targets: int) -> Tensor:
        return (links @ cards.transpose(0, 1)).transpose(0, 1)


def _reader(columns: Tensor, scales_and_offsets: Tensor) -> Callable[[Tensor], Tensor]:
    def read(observation: Tensor) -> Tensor:
        scales, offsets = scales_and_offsets.unbind(dim=1)
        features = offsets.addcmul(observation.index_select(1, columns.flatten()), scales)
        return features.clamp_(-LARGEST_INPUT, LARGEST_INPUT).reshape(-1, *columns.shape)

    return read


class ManySetsNetwork(AnyCardsNetwork):
    """It takes the wider observations of `NumberedSets`. `for_rules` gives the plain network, with the same weights."""

    def __init__(self, sets: NumberedSets, width: int, depth: int, head_width: int, card_width: int) -> None:
        super().__init__(sets.plain_rules, width, depth, head_width, card_width)
        self.rules = sets.rules
        self.value_inputs = sets.rules.layout.size
        self._sets = sets
        self._by_row: _ForwardByRow | None = None

    def for_rules(self, rules: Ruleset) -> AnyCardsNetwork:  # type: ignore[override]
        if rules == self.rules:
            return self
        plain = AnyCardsNetwork.__new__(AnyCardsNetwork)
        vars(plain).update({name: value for name, value in vars(self).items() if name not in ("_sets", "_by_row")})
        return plain.for_rules(rules)

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        network = self._for_rows(observation)
        encoded = network.encode(observation[:, 1:])
        return network.logits(encoded), network.values(encoded)[:, : self._num_values]

    def value(self, observation: Tensor) -> Tensor:
        network = self._for_rows(observation)
        return network.values(network.encode(observation[:, 1:]))[:, : self._num_values]

    def frozen(self) -> Self:
        return self  # Compiled code is for one card set.

    def _for_rows(self, observation: Tensor) -> _ForwardByRow:
        if self._by_row is None:
            self._by_row = _ForwardByRow(TorchBackend(self.linear_layers(), device_of(self)), self._inputs, self._sizes)
        self._by_row.take(self._sets.facts(observation[:, 0]))
        return self._by_row
