"""The network that the learners train, for any game's observation."""

import itertools

import numpy as np
import torch
from torch import Tensor, nn

from fridgefeast_env.bots.base import Bot, sample
from fridgefeast_env.bots.policy_format import MASKED_LOGIT
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.engine.compiled import Array


def choose_device(name: str) -> torch.device:
    try:
        device = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"the device {name!r} cannot be used: {str(error).splitlines()[0]}") from None
    return device


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Elsewhere it is emulated, and far slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    has_it = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if has_it else torch.float32


def round_up(size: int, unit: int = 32) -> int:
    return -(-size // unit) * unit


def linear(layer: nn.Module, inputs: Tensor) -> Tensor:
    """Apply a float32 layer in the precision of its inputs."""
    assert isinstance(layer, nn.Linear)
    if inputs.dtype == torch.float32:
        return layer(inputs)
    return nn.functional.linear(inputs, layer.weight.to(inputs.dtype), layer.bias.to(inputs.dtype))


class CardHead(nn.Module):
    """Scores a run of actions, such as the fridge's cells, each from its own features and the trunk's advice."""

    def __init__(self, start: int, features: int, actions: range, width: int, head_width: int) -> None:
        super().__init__()
        self.columns, self.shape, self.actions = (
            slice(start, start + features * len(actions)),
            (features, len(actions)),
            actions,
        )
        self.card = nn.Linear(features, head_width)
        self.advice = nn.Linear(width, 2 * head_width)

    def forward(self, observation: Tensor, summary: Tensor) -> Tensor:
        features = observation[:, self.columns].reshape(-1, *self.shape).transpose(1, 2).contiguous()
        shift, weight = linear(self.advice, summary).unsqueeze(1).split(self.card.out_features, dim=2)
        hidden = torch.relu(linear(self.card, features) + shift)
        return (hidden * weight).sum(dim=2).float()


class Network(nn.Module):
    """A trunk reads the parts that belong to no action, and gives the values. Heads add each action's own features.

    It has two values: the reward for the win, and the margin in typical margins.
    """

    reaches: tuple[float, ...] = ()  # For each seat, further values may forecast its gain in points over these.

    def __init__(self, rules: Ruleset, width: int, depth: int, head_width: int) -> None:
        super().__init__()
        self.sizes = {"width": width, "depth": depth, "head_width": head_width}
        layout, self.num_actions = rules.layout, rules.num_actions
        # Matrix products are much faster at a round size, and the few inputs that this adds do no harm.
        self.value_inputs = min(round_up(sum(part.size for part in layout.parts if part.actions is None)), layout.size)
        self.first = nn.Linear(self.value_inputs, width)
        self.layers = nn.ModuleList(nn.Linear(width, width) for _ in range(depth - 1))
        self.values = nn.Linear(width, 2)
        self.logits = nn.Linear(width, rules.num_actions)
        self.heads = nn.ModuleList()
        for actions, group in itertools.groupby(layout.parts, lambda part: part.actions):
            if actions is not None:
                parts = list(group)
                features = sum(part.size for part in parts) // len(actions)
                self.heads.append(CardHead(layout.offsets[parts[0].name], features, actions, width, head_width))
        with torch.no_grad():
            self.logits.weight *= 0.1

    def summarise(self, observation: Tensor) -> Tensor:
        return self._trunk(observation[:, : self.value_inputs].contiguous())

    def _trunk(self, inputs: Tensor) -> Tensor:
        summary = torch.relu(linear(self.first, inputs))
        for layer in self.layers:
            summary = summary + torch.relu(linear(layer, summary))
        return summary

    def judge(self, observation: Tensor) -> Tensor:
        """The values alone, for which the observation's first `value_inputs` are enough."""
        return self.values(self.summarise(observation).float())

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        """Logits, not yet masked, and values. Both are float32, whatever the precision of the observation."""
        summary = self.summarise(observation)
        precise = summary.float()
        logits = self.logits(precise)
        for head in self.heads:
            assert isinstance(head, CardHead)
            padding = head.actions.start, self.num_actions - head.actions.stop
            logits = logits + nn.functional.pad(head(observation, summary), padding)
        return logits, self.values(precise)

    def take_in(self, observations: Array | Tensor) -> Tensor:
        """Observations on this network's device, in its fastest precision."""
        device = self.first.weight.device
        return torch.as_tensor(observations).to(device, fastest_dtype(device))

    def take_in_padded(self, observations: Array) -> Tensor:
        """The same, in bfloat16 with empty rows added up to one of a few sizes: torch builds a kernel for each."""
        device, (rows, columns) = self.first.weight.device, observations.shape
        if fastest_dtype(device) == torch.float32:
            return self.take_in(observations)
        padded_rows = round_up(rows, max(8, 1 << rows.bit_length() >> 4))
        padded = torch.empty(padded_rows, columns, device=device, dtype=fastest_dtype(device))
        padded[:rows], padded[rows:] = torch.from_numpy(observations), 0
        return padded


def masked(logits: Tensor, masks: Tensor) -> Tensor:
    return logits.masked_fill(masks == 0, MASKED_LOGIT)


class TorchBot(Bot):
    """A network in training as a player, which makes a random move in a share of its decisions."""

    def __init__(self, rules: Ruleset, name: str, network: Network, mistakes: float = 0.0) -> None:
        super().__init__(rules, name, None)
        self.network, self._mistakes, self.deterministic = network, mistakes, False

    @torch.no_grad()
    def choose(self, observations: Array, masks: Array) -> Array:
        logits = self.network(self.network.take_in_padded(observations))[0][: len(masks)].cpu().numpy()
        if self._mistakes:
            logits[self.generator.random(len(masks)) < self._mistakes] = 0
        logits = np.where(masks, logits, np.float32(MASKED_LOGIT))
        return logits.argmax(axis=1) if self.deterministic else sample(logits, self.generator)
