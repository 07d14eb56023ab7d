"""The env factory that an algorithm is given. It counts every step of every env that it makes."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorWrapper
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from fridgefeast_env.bots.base import Bot
from fridgefeast_env.bots.players import reseed
from fridgefeast_env.bots.seated import act_on_batch
from fridgefeast_env.bots.simple import RandomBot
from fridgefeast_env.core import seeds
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.core.seeds import Stream
from fridgefeast_env.engine.compiled import Array
from fridgefeast_env.envs.single import SingleEnv
from fridgefeast_env.envs.vector import NativeVectorEnv

from ..vec_env import make_vec_env
from .tasks import SELF, Task

# Libraries round a budget up to whole rollouts, so a run may go this far over. Its real count is reported.
OVERRUN_SHARE, OVERRUN_STEPS = 0.05, 4096


class BudgetSpent(BaseException):
    """Not an `Exception`, so that a library which retries failed envs does not swallow it."""


class Latest(Bot):
    """The self-play opponent: whichever bot the algorithm has yielded last, and until then `random`."""

    bot: Any

    def choose(self, observations: Array, masks: Array) -> Array:
        return np.asarray(act_on_batch(self.bot, {"observation": observations, "action_mask": masks}))


class EnvFactory:
    """`make_env()` is a Gymnasium env, `make_env(n)` a native vector env, and `make_env.sb3(n)` an SB3 `VecEnv`.

    `game` and `options` say what they play, as `load_policy` and `export_policy` take it.
    """

    def __init__(self, task: Task, rules: Ruleset, budget: int, seed: int) -> None:
        self.game, self.options = rules.game, rules.keywords()
        self.steps = self.forfeits = 0
        self._budget, self._seeds = budget, seeds.generator(seed, Stream.TRAINING)
        self._latest = Latest(rules, SELF, 0)
        self._latest.bot = RandomBot(rules, "random", seed)
        self._opponents = self._latest if task.opponents == SELF else task.opponents

    def __call__(
        self, num_envs: int | None = None, *, autoreset_mode: Any = AutoresetMode.NEXT_STEP, **choices: Any
    ) -> Any:
        """`reward` is the algorithm's to choose, and so, in self-play only, are `opponents` of its own making."""
        if num_envs is None:
            env: Any = CountedEnv(SingleEnv(self.game, **self._keywords(**choices)), self)
        else:
            vector = NativeVectorEnv(num_envs, self.game, autoreset_mode=autoreset_mode, **self._keywords(**choices))
            env = CountedVectorEnv(vector, self)
        env.reset(seed=self._next_seed())  # so that a run is repeatable even if the algorithm seeds nothing
        return env

    def sb3(self, num_envs: int, **choices: Any) -> VecEnv:
        return CountedVecEnv(
            make_vec_env(num_envs, self.game, seed=self._next_seed(), **self._keywords(**choices)), self
        )

    def _keywords(self, reward: str = "win", opponents: Any = None) -> dict[str, Any]:
        own = opponents if isinstance(opponents, list) else [opponents]
        if opponents is not None and (
            self._opponents is not self._latest or not all(hasattr(bot, "act") for bot in own)
        ):
            raise ValueError(
                "a task fixes its opponents; only in self-play may an algorithm pass bot objects of its own"
            )
        return self.options | {"reward": reward, "opponents": opponents or self._opponents}

    def _next_seed(self) -> int:
        return int(self._seeds.integers(1 << 32))

    def _face(self, bot: Any) -> None:
        self._latest.bot = bot
        reseed(bot, self._next_seed())

    def _count(self, steps: int, forfeits: int) -> None:
        self.steps += int(steps)
        self.forfeits += int(forfeits)
        if self.steps > self._budget + max(OVERRUN_STEPS, OVERRUN_SHARE * self._budget):
            raise BudgetSpent(f"it took {self.steps:,} steps, and its budget is {self._budget:,}")


class CountedEnv(gymnasium.Wrapper):
    def __init__(self, env: gymnasium.Env, factory: EnvFactory) -> None:
        super().__init__(env)
        self._count = factory._count

    def step(self, action: Any) -> Any:
        result = self.env.step(action)
        self._count(1, result[4].get("forfeit", False))
        return result

    def action_masks(self) -> Any:
        return self.env.get_wrapper_attr("action_masks")()


class CountedVectorEnv(VectorWrapper):
    env: NativeVectorEnv

    def __init__(self, env: NativeVectorEnv, factory: EnvFactory) -> None:
        super().__init__(env)
        self._count = factory._count

    def step(self, actions: Any) -> Any:
        playing = self.action_masks().any(axis=1).sum()  # A step that only deals again is no decision.
        result = self.env.step(actions)
        self._count(playing, np.sum(result[4].get("final_info", result[4]).get("forfeit", 0)))
        return result

    def action_masks(self) -> Any:
        return self.env.action_masks()


class CountedVecEnv(VecEnvWrapper):
    def __init__(self, envs: VecEnv, factory: EnvFactory) -> None:
        super().__init__(envs)
        self._count = factory._count

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        result = self.venv.step_wait()
        self._count(self.num_envs, sum(result[3][row]["forfeit"] for row in np.flatnonzero(result[2])))
        return result
