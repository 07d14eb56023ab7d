"""The default network, for any game's observation."""

import itertools

import torch
from torch import Tensor, nn

from fridgefeast_env.core.contract import Ruleset

from .network import Network, linear, round_up, trunk


class CardHead(nn.Module):
    """Scores a run of actions, such as the fridge's cells, each from its own features and the trunk's advice."""

    def __init__(self, start: int, features: int, actions: range, width: int, head_width: int) -> None:
        super().__init__()
        self.columns = slice(start, start + features * len(actions))
        self.shape = features, len(actions)
        self.actions = actions
        self.card = nn.Linear(features, head_width)
        self.advice = nn.Linear(width, 2 * head_width)

    def forward(self, observation: Tensor, summary: Tensor) -> Tensor:
        features = observation[:, self.columns].reshape(-1, *self.shape).transpose(1, 2).contiguous()
        shift, weight = linear(self.advice, summary).unsqueeze(1).split(self.card.out_features, dim=2)
        hidden = torch.relu(linear(self.card, features) + shift)
        return (hidden * weight).sum(dim=2).float()


class MlpNetwork(Network):
    """The default network: a residual MLP, the trunk, with a small head for each run of actions that has features.

    The trunk reads the parts of the observation that belong to no action, and gives the values.

    Args:
        rules: The game with its options, such as `load_policy("random", num_players=3).rules`.
        width: Units in each layer of the trunk.
        depth: Layers in the trunk.
        head_width: Units in the layer that scores each card.
    """

    def __init__(self, rules: Ruleset, width: int = 192, depth: int = 2, head_width: int = 24) -> None:
        super().__init__(rules, {"width": width, "depth": depth, "head_width": head_width})
        layout = rules.layout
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

    def _summarise(self, observation: Tensor) -> Tensor:
        return trunk(self.first, self.layers, observation[:, : self.value_inputs].contiguous())

    def value(self, observation: Tensor) -> Tensor:
        """The values alone, (N, 2), at less cost than `forward`."""
        return self.values(self._summarise(observation).float())

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        """Turn observations, (N, size), into logits, (N, actions), which are not yet masked, and values, (N, 2).

        The first value is the expected reward. Only `lookahead` trains the second, as the margin.
        """
        summary = self._summarise(observation)
        precise = summary.float()
        logits = self.logits(precise)
        for head in self.heads:
            assert isinstance(head, CardHead)
            padding = head.actions.start, self.num_actions - head.actions.stop
            logits = logits + nn.functional.pad(head(observation, summary), padding)
        return logits, self.values(precise)
