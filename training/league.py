"""Whom the learner plays: itself, its earlier versions, and any other bots, each in a share of the games."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from fridgefeast_env.bots.batch_driver import LEARNER
from fridgefeast_env.bots.loading import from_command_line
from fridgefeast_env.core import states
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.documents.checks import fold, within
from fridgefeast_env.engine.compiled import Array
from fridgefeast_env.envs.table import Seating

from .networks.network import Network, TorchBot

PAST_VERSIONS = 3
ERRATIC_MISTAKES = 0.25


class League(Seating):
    def __init__(self, rules: Ruleset, shares: Mapping[str, float], network: Network) -> None:
        super().__init__(rules, [])
        self.past = [copy.deepcopy(network).requires_grad_(False) for _ in range(PAST_VERSIONS)]
        self.snapshots = 0
        choices, weights = list[int](), list[float]()
        for name, share in shares.items():
            with within("opponents"):
                bots = self._bots_called(name, rules)
            choices += range(len(self.bots), len(self.bots) + len(bots)) or [LEARNER]
            weights += [share / max(len(bots), 1)] * max(len(bots), 1)
            self.bots += bots
        self._choices, self._thresholds = np.array(choices), np.cumsum(weights)[:-1] / sum(weights)

    def _bots_called(self, name: str, rules: Ruleset) -> list[Any]:
        if fold(name) == "self":
            return []
        if fold(name) == "past":
            return [TorchBot(rules, name, network) for network in self.past]
        if fold(name) == "erratic":
            return [TorchBot(rules, name, self.past[0], ERRATIC_MISTAKES)]
        return [from_command_line(name, rules)]

    def choose_bots(self, chances: Array) -> Array:
        """One kind of opponent fills a game's other seats, so that a share is a share of games."""
        return self._choices[np.searchsorted(self._thresholds, chances[:, :1], side="right")].repeat(
            chances.shape[1], 1
        )

    def remember(self, network: Network) -> None:
        """Keep the network as a past version. Each place is renewed a fourth as often as the one before."""
        for place, version in enumerate(self.past):
            if self.snapshots % 4**place == 0:
                version.load_state_dict(network.state_dict())
        self.snapshots += 1

    def state_dict(self) -> dict[str, Any]:
        return {"snapshots": self.snapshots, "past": [network.state_dict() for network in self.past]}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.snapshots = state["snapshots"]
        for network, weights in zip(self.past, state["past"], strict=True):
            network.load_state_dict(weights)


def outcomes(rules: Ruleset, finished: Array) -> Array:
    """(games, seats, 2): the reward for the win, and the margin in typical margins."""
    found = states.results(rules, finished)
    wins = (found.shares * rules.seats - 1) / (rules.seats - 1)
    return np.stack([wins, np.clip(found.margins / rules.typical_margin, -8, 8)], axis=2, dtype=np.float32)
