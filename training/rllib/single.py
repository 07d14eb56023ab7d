"""RLlib's PPO as a benchmark algorithm. Its envs run in this process, where the harness counts their steps."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Self, SupportsFloat

import gymnasium
import ray

from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.engine.arrays import Bytes, Floats

from ..benchmark.envs.factory import EnvFactory
from ..cluster import connect
from ..networks.bot import TorchBot
from .module import joined, joined_space, module_spec, ppo_config


@dataclass(frozen=True)
class _Source:
    make_env: EnvFactory
    reward: str
    rules: Ruleset

    def __deepcopy__(self, memo: object) -> Self:
        """RLlib copies an env's config, and the steps must be counted by the harness's own factory."""
        return self

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """It also pickles its config for remote runners, of which there are none here."""
        return str, ("the benchmark's env factory",)


class JoinedEnv(gymnasium.Wrapper):
    def __init__(self, config: Json) -> None:
        source: _Source = config["source"]
        super().__init__(source.make_env(reward=source.reward))
        self._rules = source.rules
        self.observation_space = joined_space(self._rules)

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Bytes, Json]:
        observation, info = self.env.reset(seed=seed)
        return self._joined(observation, info), {}

    def step(self, action: int) -> tuple[Bytes, SupportsFloat, bool, bool, Json]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        scaled = float(reward) / self._rules.typical_margin
        return self._joined(observation, info), scaled, terminated, truncated, {}

    def _joined(self, observation: Floats, info: Json) -> Bytes:
        return joined(self._rules.layout.compress(observation), info["action_mask"])


def learn(
    make_env: EnvFactory, steps: int, seed: int, bot: TorchBot, reward: str, settings: Json
) -> Iterator[TorchBot]:
    envs = settings.pop("envs")
    with ExitStack() as closing:
        if connect(None):
            closing.callback(ray.shutdown)
        algorithm = (
            ppo_config(seed, **settings)
            .environment(JoinedEnv, env_config={"source": _Source(make_env, reward, bot.rules)})
            .env_runners(num_env_runners=0, num_envs_per_env_runner=envs)
            .rl_module(rl_module_spec=module_spec(bot.rules, bot.module))
            .build_algo()
        )
        closing.callback(algorithm.stop)
        while make_env.steps < steps:
            algorithm.train()
            bot.module.load_state_dict(algorithm.get_module().network.state_dict())
            yield bot
