"""What the built-in learners need of a network, and the pieces that the built-in networks share."""

from collections.abc import Iterable
from typing import Self

import torch
from torch import Tensor, nn

from fridgefeast_env.bots.policy_format import MASKED_LOGIT
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.engine.arrays import Floats

from .devices import device_of, fastest_dtype


class Network(nn.Module):
    """The base of the built-in networks. `forward` turns observations into logits, not yet masked, and values.

    Attributes:
        rules: The game, cards and options that it computes for.
        sizes: The settings that build this network again.
        value_inputs: How many of the observation's first numbers the values depend on.
        has_margin: Whether the second value is the margin's, in typical margins.
        forecast_discounts: For each seat, further values forecast its gain in points under each of these discounts.
    """

    has_margin = True
    forecast_discounts: tuple[float, ...] = ()

    def __init__(self, rules: Ruleset, sizes: dict[str, int]) -> None:
        super().__init__()
        self.rules = rules
        self.sizes = sizes
        self.num_actions = rules.num_actions
        self.value_inputs = rules.layout.size

    def value(self, observation: Tensor) -> Tensor:
        """The values alone, (N, values), for which the observation's first `value_inputs` numbers are enough."""
        return self(observation)[1]

    reads_cards = False  # whether `for_rules` gives another network

    def for_rules(self, rules: Ruleset) -> Self:
        """The network for other cards of the same layout: this one, since it reads only the observation."""
        return self

    def frozen(self) -> "Network":
        """What plays for this network until its weights next change: itself, unless it has a faster form."""
        return self

    def optimizer(self) -> torch.optim.Optimizer:
        """The optimiser that suits it. Set the `lr` of its `param_groups` as usual."""
        return torch.optim.Adam(self.parameters(), eps=1e-5, fused=True)

    def input_dtype(self, device: torch.device) -> torch.dtype:
        return fastest_dtype(device)

    def take_in(self, observations: Floats | Tensor) -> Tensor:
        """Observations on this network's device, in its fastest precision."""
        device = device_of(self)
        return torch.as_tensor(observations).to(device, self.input_dtype(device))

    def take_in_padded(self, observations: Floats | Tensor) -> Tensor:
        """The same, in bfloat16 with empty rows added up to one of a few sizes: torch builds a kernel for each."""
        device = device_of(self)
        dtype = self.input_dtype(device)
        if dtype == torch.float32:
            return self.take_in(observations)
        rows, columns = observations.shape
        padded = torch.empty(round_up(rows, max(8, 1 << rows.bit_length() >> 4)), columns, device=device, dtype=dtype)
        padded[:rows] = torch.as_tensor(observations)
        padded[rows:] = 0
        return padded


class Adapter(Network):
    """A user's module as a `Network`. It shares the module's weights, gives it float32, and takes its first value."""

    has_margin = False

    def __init__(self, rules: Ruleset, module: nn.Module) -> None:
        super().__init__(rules, {})
        self.module = module

    def input_dtype(self, device: torch.device) -> torch.dtype:
        return torch.float32

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.module(observation)
        if isinstance(outputs, Tensor):  # Logits alone are enough to play with.
            return outputs, outputs.new_zeros(len(outputs), 1)
        logits, values = outputs
        return logits, values[:, None] if values.ndim == 1 else values[:, :1]


def as_network(module: nn.Module, rules: Ruleset) -> Network:
    return module if isinstance(module, Network) else Adapter(rules, module)


def masked(logits: Tensor, masks: Tensor) -> Tensor:
    return logits.masked_fill(masks == 0, MASKED_LOGIT)


def round_up(size: int, unit: int = 32) -> int:
    return -(-size // unit) * unit


def linear(layer: nn.Module, inputs: Tensor) -> Tensor:
    """Apply a float32 layer in the precision of its inputs."""
    assert isinstance(layer, nn.Linear)
    if inputs.dtype == torch.float32:
        return layer(inputs)
    return nn.functional.linear(inputs, layer.weight.to(inputs.dtype), layer.bias.to(inputs.dtype))


def trunk(first: nn.Module, layers: Iterable[nn.Module], inputs: Tensor) -> Tensor:
    """One layer, and then residual ones."""
    summary = torch.relu(linear(first, inputs))
    for layer in layers:
        summary = summary + torch.relu(linear(layer, summary))
    return summary
