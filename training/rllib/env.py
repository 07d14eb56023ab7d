"""Self-play as one of RLlib's multi-agent envs."""

from collections.abc import Mapping, Sequence

import gymnasium
import numpy as np
from ray.rllib.env.multi_agent_env import MultiAgentEnv

from fridgefeast_env.core import registry, states
from fridgefeast_env.core.contract import Json
from fridgefeast_env.engine.arrays import Bytes
from fridgefeast_env.envs.dealing import Dealer

from ..league import outcomes
from .module import joined, joined_space

Observations = dict[int, Bytes]
Endings = dict[int | str, bool]


class SelfPlayEnv(MultiAgentEnv):
    """Agents are seat numbers. Only the seat to move is given an observation, until all end together."""

    def __init__(self, config: Json) -> None:
        super().__init__()
        rules = registry.ruleset(config["game"], **config["options"])
        self._dealer = Dealer(rules)
        self._weights = np.array([1, config["margin_weight"]])
        self._seats = range(rules.seats)
        self.agents = self.possible_agents = list(self._seats)
        self.observation_spaces = dict.fromkeys(self._seats, joined_space(rules))
        self.action_spaces = dict.fromkeys(self._seats, gymnasium.spaces.Discrete(rules.num_actions))

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Observations, Json]:
        self._game = self._dealer.deal(seed)
        return self._observe([self._game.mover]), {}

    def step(self, action_dict: Mapping[int, int]) -> tuple[Observations, dict[int, float], Endings, Endings, Json]:
        game = self._game
        game.step(action_dict[game.mover])
        going: Endings = {"__all__": False}
        if not game.is_over:
            return self._observe([game.mover]), {game.mover: 0.0}, going, going.copy(), {}
        rewards = dict(enumerate((outcomes(game.rules, game.record)[0] @ self._weights).tolist()))
        ended: Endings = dict.fromkeys([*self._seats, "__all__"], True)
        return self._observe(self._seats), rewards, ended, going, {}

    def _observe(self, seats: Sequence[int]) -> Observations:
        game = self._game
        seen = states.observe(game.rules, game.record, np.zeros(len(seats), np.int64), np.array(seats), compact=True)
        return dict(zip(seats, map(joined, seen["observation"], seen["action_mask"]), strict=True))
