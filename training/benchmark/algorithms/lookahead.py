"""The trainer's `lookahead` learner as a benchmark algorithm. Its games and its simulator come from the factory."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from torch import nn

from fridgefeast_env.core.contract import Json
from fridgefeast_env.core.simulator import Simulator
from fridgefeast_env.envs.batch import BatchStep

from ...league import LARGEST_MARGIN, League, LeagueGames, LeagueStep
from ...learners.lookahead import LookaheadLearner
from ...networks.bot import TorchBot
from ...run.settings import Settings
from ..envs.factory import EnvFactory
from ..tasks import SELF
from .self_play import zero_sum

REWARD = "win"  # to which the learner adds the margin, times `margin_weight`
LOOKAHEAD: Json = {
    "envs": 256,
    "rollout": 16,
    "minibatch": 512,
    "candidates": 4,
    "gae_lambda": 0.8,
    "margin_weight": 1.0,
    "entropy": 0.01,
    "rate": 4e-3,
}
LOOKAHEAD_ON_GRAPH: Json = {
    "envs": 128,
    "rollout": 12,
    "minibatch": 192,
    "gae_lambda": 0.7,
    "margin_weight": 0.5,
    "entropy": 0.004,
    "rate": 2e-3,
}


def lookahead(make_env: EnvFactory, steps: int, seed: int, bot: TorchBot, settings: Json) -> Iterator[TorchBot]:
    """The learner that tries several moves in each position, here in self-play alone."""
    own = dict(settings)
    rate = own.pop("rate")
    checked = Settings.parse(own | {"learning_rate": (rate, 0.0), "opponents": [SELF], "epochs": 1, "gamma": 1.0})
    learner = LookaheadLearner(bot.module, _CountedLeague(make_env, checked, bot.module), checked, seed)
    while make_env.steps < steps:
        learner.improve(make_env.steps / steps)
        yield bot


class _CountedLeague(League):
    def __init__(self, make_env: EnvFactory, settings: Settings, network: nn.Module) -> None:
        super().__init__(make_env.rules, settings, network)
        self._make_env = make_env

    def games(self, count: int, seed: int | None = None, *, compact: bool = False) -> LeagueGames:
        return _CountedGames(self._make_env, count, self._settings.margin_weight, compact)


class _CountedGames(LeagueGames):
    """The factory's batch, in the form of a league's games."""

    def __init__(self, make_env: EnvFactory, count: int, margin_weight: float, compact: bool) -> None:
        self.rules = make_env.rules
        self._make_env = make_env
        self._batch = make_env.batch(count, reward=REWARD, compact=compact)
        self._weights = np.array([1, margin_weight], np.float32)

    def __len__(self) -> int:
        return self._batch.num_games

    def reset(self) -> LeagueStep:
        return self._as_league_step(self._batch.reset())

    def step(self, actions: ArrayLike) -> LeagueStep:
        return self._as_league_step(self._batch.step(actions))

    def simulator(self) -> Simulator:
        return self._make_env.simulator(self._batch)

    def _as_league_step(self, step: BatchStep) -> LeagueStep:
        margins = zero_sum(step.scores.astype(np.float32), self.rules.typical_margin) * step.done[:, None]
        outcomes = np.stack([step.rewards, margins.clip(-LARGEST_MARGIN, LARGEST_MARGIN)], axis=2)
        rewards = outcomes @ self._weights
        return LeagueStep(step.observation, step.action_mask, step.player, step.done, rewards, outcomes, step.scores)
