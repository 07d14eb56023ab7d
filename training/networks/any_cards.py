"""The network that plays any card set, as a torch module. Its arithmetic is in `fridgefeast_env.bots.any_cards`."""

import copy
from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from fridgefeast_env.bots.any_cards import graph
from fridgefeast_env.bots.any_cards.compiled import CompiledNetwork
from fridgefeast_env.bots.any_cards.forward import Forward, Sizes, layer_blocks, layer_shapes
from fridgefeast_env.bots.skill import Dial
from fridgefeast_env.core.abilities import require_ability
from fridgefeast_env.core.card_inputs import HasCardInputs
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.engine.arrays import Floats, Ints
from fridgefeast_env.engine.record import MAX_SEATS

from .devices import device_of
from .network import Network
from .soap import Soap

CARD_PACE = 3  # The small layers that read each card learn this many times as fast as the rest.

# Torch annotates its methods as returning `Tensor` and not `Self`, so it does not match the protocol by its letter.
TorchForward = Forward[Tensor]  # type: ignore[type-var]


class AnyCardsNetwork(Network):
    """A graph of the cards with no weights for any one card, so that the same weights play every set and player count.

    Args:
        rules: The game that it is fitted to at first, as `load_policy(...).rules` or a run gives it.
        width: Units in each layer of the trunk.
        depth: Layers in the trunk.
        head_width: Units in the layer that scores each cell.
        card_width: Units for each ingredient, recipe and cell.
    """

    _compiled: CompiledNetwork | None

    def __init__(self, rules: Ruleset, width: int, depth: int, head_width: int, card_width: int) -> None:
        self._sizes = Sizes(width, depth, head_width, card_width)
        super().__init__(rules, self._sizes._asdict() | {"any_cards": True})
        self._fit(rules)
        self._all_values = 2 + MAX_SEATS * len(self.forecast_discounts)
        self.cards = nn.ModuleDict()
        self.layers = nn.ModuleDict()
        for name, shape in layer_shapes(self._inputs, self._sizes, self._all_values).items():
            group, _, own_name = name.rpartition(".")
            self.get_submodule(group).add_module(own_name, nn.Linear(*shape))
        with torch.no_grad():
            self.get_parameter("logits.weight").mul_(0.1)

    reads_cards = True

    def for_rules(self, rules: Ruleset) -> Self:
        """The same network for other cards, options or players. The two share their weights."""
        other = copy.copy(self)
        other._fit(rules)
        return other

    @torch.no_grad()
    def widened(self, width: int, head_width: int, card_width: int) -> "AnyCardsNetwork":
        """A network with at least as many units, which computes the same until it learns to use the new ones."""
        wider = AnyCardsNetwork(self.rules, width, self._sizes.depth, head_width, card_width)
        old_blocks = layer_blocks(self._inputs, self._sizes, self._all_values)
        new_blocks = layer_blocks(self._inputs, wider._sizes, self._all_values)
        new_layers = wider.linear_layers()
        advice = new_layers["advice"]
        for weights in (advice.weight, advice.bias):
            weights[2 * head_width : 3 * head_width] = 0  # These weigh the head's units, and so reach the logits.
        for name, old in self.linear_layers().items():
            columns, rows = map(_first_of_each, old_blocks[name], new_blocks[name])
            new = new_layers[name]
            new.weight[rows] = 0
            new.weight[rows[:, None], columns] = old.weight
            new.bias[rows] = old.bias
        return wider

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        network = self._on_device()
        encoded = network.encode(observation)
        return network.logits(encoded), network.values(encoded)[:, : self._num_values]

    def value(self, observation: Tensor) -> Tensor:
        network = self._on_device()
        return network.values(network.encode(observation))[:, : self._num_values]

    def input_dtype(self, device: torch.device) -> torch.dtype:
        return torch.float32

    def frozen(self) -> Network:
        """On a CPU that is compiled code, which is much faster."""
        if device_of(self).type != "cpu":
            return self
        weights = self._weights()
        if self._compiled is None:
            self._compiled = CompiledNetwork(weights, self._sizes, self.rules, torch.get_num_threads())
        return _Compiled(self.rules, self._compiled.with_weights(weights), self._num_values)

    def optimizer(self) -> Soap:
        """SOAP, whose `lr` you set. Under Adam, most of this network's units stop firing early in a run."""
        layers = self.linear_layers().items()
        return Soap(
            [
                {"params": [layer.weight, layer.bias], "pace": CARD_PACE if name.startswith("cards.") else 1}
                for name, layer in layers
            ]
        )

    def linear_layers(self) -> dict[str, nn.Linear]:
        """All its layers, by name."""
        return {name: layer for name, layer in self.named_modules() if isinstance(layer, nn.Linear)}

    def to_onnx(self, deterministic: bool) -> bytes:
        return graph.write(self._weights(), self._sizes, self.rules, deterministic, self._dial)

    def _fit(self, rules: Ruleset) -> None:
        self.rules = rules
        self.num_actions = rules.num_actions
        able = require_ability(rules, HasCardInputs)
        self._inputs = able.card_inputs()
        self.forecast_discounts = able.forecast_discounts
        self._dial = Dial(*able.skill_dial)
        self._num_values = 2 + rules.seats * len(self.forecast_discounts)
        self._by_device: dict[torch.device, TorchForward] = {}
        self._compiled = None
        self.value_inputs = rules.layout.size

    def _on_device(self) -> TorchForward:
        device = device_of(self)
        if device not in self._by_device:
            arguments = TorchBackend(self.linear_layers(), device), self._inputs, self._sizes
            self._by_device[device] = Forward(*arguments)  # type: ignore[type-var]
        return self._by_device[device]

    def _weights(self) -> dict[str, Floats]:
        return {name: weights.cpu().numpy() for name, weights in self.state_dict().items()}


def _first_of_each(counts: list[int], blocks: list[int]) -> Tensor:
    """The places of the first few units of each block."""
    starts = np.cumsum([0, *blocks[:-1]])
    return torch.cat([torch.arange(start, start + count) for start, count in zip(starts, counts, strict=True)])


class TorchBackend:
    """The backend for training."""

    def __init__(self, layers: dict[str, nn.Linear], device: torch.device) -> None:
        self._layers = layers
        self._device = device

    def constant(self, values: Floats | Ints) -> Tensor:
        return torch.tensor(values, device=self._device)

    def cat(self, tensors: Sequence[Tensor], axis: int) -> Tensor:
        return torch.cat(list(tensors), axis)

    def linear(self, layer: str, inputs: Tensor) -> Tensor:
        return self._layers[layer](inputs.contiguous())


class _Compiled(Network):
    def __init__(self, rules: Ruleset, network: CompiledNetwork, num_values: int) -> None:
        super().__init__(rules, {})
        self._network = network
        self._num_values = num_values

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        masks = np.ones((len(observation), self.num_actions), np.int8)
        logits, values, _ = self._network.run(observation.contiguous().numpy(), masks)
        return torch.from_numpy(logits), torch.from_numpy(values[:, : self._num_values])

    def value(self, observation: Tensor) -> Tensor:
        return torch.from_numpy(self._network.run(observation.contiguous().numpy(), None)[1][:, : self._num_values])
