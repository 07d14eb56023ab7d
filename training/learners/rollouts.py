"""Collecting self-play for PPO and its kin, in which the mover changes from step to step."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from fridgefeast_env.engine.arrays import Floats, Ints
from fridgefeast_env.engine.layout import Layout

from ..compact import Expander
from ..networks.devices import device_of
from ..networks.network import Network, masked
from .advantages import seat_advantages


class Games(Protocol):
    """A `Batch` or `LeagueGames`, with compact observations."""

    def reset(self) -> Any: ...
    def step(self, actions: Ints) -> Any: ...


class Decisions(NamedTuple):
    observations: Tensor  # compact; see `Rollouts.take_in`
    masks: Tensor
    actions: Tensor
    log_probs: Tensor  # of every action, under the policy that played
    values: Tensor
    advantages: Tensor

    def select(self, rows: Tensor) -> "Decisions":
        return Decisions(*(column.index_select(0, rows) for column in self))


def draw_actions(logits: Tensor) -> Tensor:
    return (logits - torch.empty_like(logits).exponential_().log()).argmax(dim=1)


class Rollouts:
    """One network plays every seat that waits for a move. Each seat's advantages follow its own decisions."""

    def __init__(
        self,
        games: Games,
        layout: Layout,
        network: Network,
        steps: int,
        shaped: Callable[[Floats], Floats] = np.asarray,
    ) -> None:
        """`shaped` changes each step's rewards, (games, seats), before they are learned from."""
        self._games = games
        self._network = network
        self._shaped = shaped
        self._expand = Expander(layout)
        self._latest = games.reset()
        self._earned = np.zeros_like(self._latest.rewards)  # by each seat, so far in its game
        self._seen = torch.zeros(steps, *self._latest.observation.shape, dtype=torch.uint8, device=device_of(network))

    def take_in(self, compact: Tensor) -> Tensor:
        """Stored observations, as the network takes them."""
        return self._network.take_in(self._expand(compact))

    @torch.no_grad()
    def collect(self, gae_lambda: float, gamma: float = 1.0) -> Decisions:
        """Play one rollout, over the last one's observations.

        A seat's value here includes what it has earned, so only a game's total is a reward. With a `gamma` below 1,
        rewards must therefore come at the end.
        """
        device = self._seen.device
        rows = np.arange(len(self._earned))
        player = self._network.frozen()
        chosen = []
        played = []
        for seen in self._seen:
            now = self._latest
            seen[:] = torch.from_numpy(now.observation)
            masks = torch.tensor(now.action_mask, device=device)
            logits, values = player(self.take_in(seen))
            log_probs = masked(logits, masks).log_softmax(dim=1)
            actions = draw_actions(log_probs)
            chosen.append((masks, actions, log_probs, values[:, 0]))

            totals = values[:, 0].cpu().numpy() + self._earned[rows, now.player]
            self._latest = self._games.step(actions.cpu().numpy())
            self._earned += self._shaped(self._latest.rewards)
            played.append((totals, now.player, self._earned.copy(), self._latest.done))
            self._earned[self._latest.done] = 0

        movers = self._latest.player
        last_seen = self.take_in(torch.as_tensor(self._latest.observation, device=device))
        last = player.value(last_seen)[:, 0].cpu().numpy() + self._earned[rows, movers]
        totals, players, results, done = map(np.stack, zip(*played, strict=True))
        advantages = seat_advantages(totals, players, results, done, last, movers, gamma, gae_lambda)
        masks, actions, log_probs, values = map(torch.cat, zip(*chosen, strict=True))
        flat = torch.as_tensor(advantages, device=device).flatten()
        return Decisions(self._seen.flatten(0, 1), masks, actions, log_probs, values, flat)
