"""RLlib's PPO as a benchmark algorithm. Its envs run in this process, where the harness counts their steps."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Self

import numpy as np
from ray.rllib.env.multi_agent_env import MultiAgentEnv

from fridgefeast_env.core.contract import Json
from fridgefeast_env.engine.arrays import Floats

from ..benchmark.envs.factory import EnvFactory
from ..networks.bot import TorchBot
from .env import Endings, Observations
from .module import joined, joined_space
from .ppo import Trainer

LEARNER = 0


@dataclass(frozen=True)
class _Source:
    make_env: EnvFactory
    reward: str

    def __deepcopy__(self, memo: object) -> Self:
        """RLlib copies an env's config, and the steps must be counted by the harness's own factory."""
        return self

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """It also pickles its config for remote runners, of which there are none here."""
        return str, ("the benchmark's env factory",)


class OneSeatEnv(MultiAgentEnv):
    """One of the factory's envs, whose only agent is the learner."""

    def __init__(self, config: Json) -> None:
        super().__init__()
        source: _Source = config["source"]
        self._env = source.make_env(reward=source.reward)
        self._make_env = source.make_env
        self._rules = source.make_env.rules
        self.agents = self.possible_agents = [LEARNER]
        self.observation_spaces = {LEARNER: joined_space(self._rules)}
        self.action_spaces = {LEARNER: self._env.action_space}

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Observations, Json]:
        observation, info = self._env.reset(seed=seed)
        self._unit = np.asarray(self._make_env.point_units(observation[None])).item()
        return self._observed(observation, info), {}

    def step(self, action_dict: Mapping[int, int]) -> tuple[Observations, dict[int, float], Endings, Endings, Json]:
        observation, reward, terminated, _, info = self._env.step(action_dict[LEARNER])
        rewards = {LEARNER: float(reward) / self._unit}
        ended: Endings = {LEARNER: terminated, "__all__": terminated}
        return self._observed(observation, info), rewards, ended, {"__all__": False}, {}

    def _observed(self, observation: Floats, info: Json) -> Observations:
        return {LEARNER: joined(self._rules.layout.compress(observation), info["action_mask"])}


def learn(
    make_env: EnvFactory, steps: int, seed: int, bot: TorchBot, reward: str, settings: Json
) -> Iterator[TorchBot]:
    env = OneSeatEnv, {"source": _Source(make_env, reward)}
    runners = {"num_env_runners": 0, "num_envs_per_env_runner": settings.pop("envs")}
    settings["train_batch_size_per_learner"] = settings.pop("decisions")
    with closing(Trainer(bot.module, env, seed, runners, settings)) as trainer:
        while make_env.steps < steps:
            trainer.improve()
            yield bot
