"""RLlib's PPO as a benchmark algorithm. Its envs run in this process, where the harness counts their steps."""

from collections.abc import Iterator
from typing import Any

import gymnasium
import ray

from ..cluster import connect
from ..networks.bot import TorchBot
from .module import joined, joined_space, module_spec, ppo_config

# RLlib copies an env's config, so the factory that counts is passed beside it.
_current: dict[str, Any] = {}


class JoinedEnv(gymnasium.Wrapper):
    def __init__(self, config: Any = None) -> None:
        super().__init__(_current["make_env"](reward=_current["reward"]))
        self.observation_space = _current["space"]

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        observation, info = self.env.reset(seed=seed)
        return joined(observation, info["action_mask"]), {}

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return joined(observation, info["action_mask"]), float(reward) / _current["unit"], terminated, truncated, {}


def learn(
    make_env: Any, steps: int, seed: int, bot: TorchBot, reward: str, settings: dict[str, Any]
) -> Iterator[TorchBot]:
    owns_ray, envs = connect(None), settings.pop("envs")
    _current.update(make_env=make_env, space=joined_space(bot.rules), reward=reward, unit=bot.rules.typical_margin)
    algorithm = (
        ppo_config(seed, **settings)
        .environment(JoinedEnv)
        .env_runners(num_env_runners=0, num_envs_per_env_runner=envs)
        .rl_module(rl_module_spec=module_spec(bot.rules, bot.network.sizes))
        .build_algo()
    )
    try:
        while make_env.steps < steps:
            algorithm.train()
            bot.network.load_state_dict(algorithm.get_module().network.state_dict())
            yield bot
    finally:
        algorithm.stop()
        if owns_ray:
            ray.shutdown()
