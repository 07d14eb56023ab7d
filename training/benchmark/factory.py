"""The env factory that an algorithm is given. It counts every step of every env that it makes."""

import weakref
from typing import Any, Protocol, SupportsFloat, overload

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorWrapper
from numpy.typing import ArrayLike
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn

from fridgefeast_env.bots.base import Bot
from fridgefeast_env.bots.players import Player, has_memory, reseed
from fridgefeast_env.bots.seated import act_on_batch
from fridgefeast_env.bots.simple import RandomBot
from fridgefeast_env.core import seeds
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.core.seeds import Stream
from fridgefeast_env.engine.arrays import Flags, Floats, Ints, Masks
from fridgefeast_env.envs.batch import Batch, BatchStep
from fridgefeast_env.envs.seating import Opponents
from fridgefeast_env.envs.single import SingleEnv
from fridgefeast_env.envs.vector import NativeVectorEnv

from ..vec_env import make_vec_env
from .tasks import SELF, Task

# Libraries round a budget up to whole rollouts, so a run may go this far over. Its real count is reported.
OVERRUN_SHARE = 0.05
OVERRUN_STEPS = 4096
FIXED_OPPONENTS = "a task fixes its opponents; only in self-play may an algorithm pass bot objects of its own"

OwnBots = Player | list[Player] | None


class BudgetSpent(BaseException):
    """Not an `Exception`, so that a library which retries failed envs does not swallow it."""


class Budget:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.steps = 0
        self.forfeits = 0

    def spend(self, steps: int, forfeits: int) -> None:
        self.steps += int(steps)
        self.forfeits += int(forfeits)
        if self.steps > self.limit + max(OVERRUN_STEPS, OVERRUN_SHARE * self.limit):
            raise BudgetSpent(f"it took {self.steps:,} steps, and its budget is {self.limit:,}")


class Latest(Bot):
    """The last bot without memory that the algorithm yielded, or else `random`. A new one takes over in mid-game."""

    def __init__(self, rules: Ruleset, seed: int) -> None:
        super().__init__(rules, SELF, 0)
        self.bot: Player = RandomBot(rules, "random", seed)

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        return np.asarray(act_on_batch(self.bot, {"observation": observations, "action_mask": masks}))


class HasOpponents(Protocol):
    def set_opponents(self, opponents: Opponents) -> None: ...


class EnvFactory:
    """`make_env()` is a Gymnasium env, `make_env(n)` a native vector env, and `make_env.sb3(n)` an SB3 `VecEnv`.

    Each takes `reward`, which is the algorithm's to choose, and in self-play only, `opponents` of its own making.

    Attributes:
        game: What the envs play, as `load_policy` and `export_policy` take it.
        options: The game's options, likewise.
    """

    def __init__(self, task: Task, rules: Ruleset, budget: int, seed: int) -> None:
        self.game = rules.game
        self.options = rules.keywords()
        self._rules = rules
        self._budget = Budget(budget)
        self._seeds = seeds.generator(seed, Stream.TRAINING)
        self._is_self_play = task.opponents == SELF
        self._latest = Latest(rules, seed)
        self._opponent: Player | str = self._latest if self._is_self_play else task.opponents
        self._followers = weakref.WeakValueDictionary[int, HasOpponents]()  # the envs that play against `_opponent`

    @property
    def steps(self) -> int:
        """The decisions made so far, in all the envs."""
        return self._budget.steps

    @property
    def forfeits(self) -> int:
        """How many of those were illegal."""
        return self._budget.forfeits

    @overload
    def __call__(self, *, reward: str = ..., opponents: OwnBots = ...) -> "CountedEnv": ...

    @overload
    def __call__(
        self, num_envs: int, *, autoreset_mode: AutoresetMode | str = ..., reward: str = ..., opponents: OwnBots = ...
    ) -> "CountedVectorEnv": ...

    def __call__(
        self,
        num_envs: int | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        reward: str = "win",
        opponents: OwnBots = None,
    ) -> "CountedEnv | CountedVectorEnv":
        keywords = self._keywords(reward, opponents)
        env: CountedEnv | CountedVectorEnv
        if num_envs is None:
            single = SingleEnv(self.game, **keywords)
            self._follow(single, opponents)
            env = CountedEnv(single, self._budget)
        else:
            vector = NativeVectorEnv(num_envs, self.game, autoreset_mode=autoreset_mode, **keywords)
            self._follow(vector, opponents)
            env = CountedVectorEnv(vector, self._budget)
        env.reset(seed=self._next_seed())  # so that a run is repeatable even if the algorithm seeds nothing
        return env

    def sb3(self, num_envs: int, *, reward: str = "win", opponents: OwnBots = None) -> VecEnv:
        envs = make_vec_env(num_envs, self.game, seed=self._next_seed(), **self._keywords(reward, opponents))
        self._follow(envs, opponents)
        return CountedVecEnv(envs, self._budget)

    def batch(self, num_games: int, *, reward: str = "win") -> Batch:
        """A batch in which the algorithm plays every seat, and each decision counts. Only for self-play."""
        if not self._is_self_play:
            raise ValueError("a task fixes its opponents; only in self-play may an algorithm play every seat")
        return CountedBatch(self._rules, num_games, self._next_seed(), reward, self._budget)

    def face(self, bot: Player) -> None:
        """Make a bot the self-play opponent, as the harness does with each that the algorithm yields.

        One with memory must see its games from their start, so it joins each env at the next deal.
        """
        opponent = bot
        if not has_memory(bot):
            self._latest.bot = bot
            opponent = self._latest
        if opponent is not self._opponent:
            self._opponent = opponent
            for env in list(self._followers.values()):
                env.set_opponents(opponent)
        reseed(bot, self._next_seed())

    def _follow(self, env: HasOpponents, own_opponents: OwnBots) -> None:
        if own_opponents is None:
            self._followers[id(env)] = env

    def _keywords(self, reward: str, opponents: OwnBots) -> Json:
        if opponents is None:
            return self.options | {"reward": reward, "opponents": self._opponent}
        own = opponents if isinstance(opponents, list) else [opponents]
        if not self._is_self_play or not all(hasattr(bot, "act") for bot in own):
            raise ValueError(FIXED_OPPONENTS)
        return self.options | {"reward": reward, "opponents": opponents}

    def _next_seed(self) -> int:
        return int(self._seeds.integers(1 << 32))


class _FixedOpponents:
    def set_opponents(self, opponents: Opponents) -> None:
        raise ValueError(f"{FIXED_OPPONENTS}, as it makes an env")


class CountedEnv(_FixedOpponents, gymnasium.Wrapper):
    env: SingleEnv

    def __init__(self, env: SingleEnv, budget: Budget) -> None:
        super().__init__(env)
        self._budget = budget

    def step(self, action: int) -> tuple[Floats, SupportsFloat, bool, bool, Json]:
        result = self.env.step(action)
        self._budget.spend(1, result[4].get("forfeit", False))
        return result

    def action_masks(self) -> Flags:
        return self.env.action_masks()


class CountedVectorEnv(_FixedOpponents, VectorWrapper):
    env: NativeVectorEnv

    def __init__(self, env: NativeVectorEnv, budget: Budget) -> None:
        super().__init__(env)
        self._budget = budget

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, Json]:
        playing = self.action_masks().any(axis=1).sum()  # A step that only deals again is no decision.
        result = self.env.step(actions)
        info = result[4].get("final_info", result[4])
        self._budget.spend(playing, np.sum(info.get("forfeit", 0)))
        return result

    def action_masks(self) -> Flags:
        return self.env.action_masks()


class CountedVecEnv(_FixedOpponents, VecEnvWrapper):
    def __init__(self, envs: VecEnv, budget: Budget) -> None:
        super().__init__(envs)
        self._budget = budget

    def reset(self) -> VecEnvObs:
        return self.venv.reset()

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, done, infos = self.venv.step_wait()
        self._budget.spend(self.num_envs, sum(infos[row]["forfeit"] for row in np.flatnonzero(done)))
        return observations, rewards, done, infos

    def env_method(self, method_name: str, *args: Any, **kwargs: Any) -> list[Any]:
        if method_name == "set_opponents":
            self.set_opponents(())
        return self.venv.env_method(method_name, *args, **kwargs)


class CountedBatch(Batch):
    def __init__(self, rules: Ruleset, num_games: int, seed: int, reward: str, budget: Budget) -> None:
        super().__init__(rules, num_games, seed, reward, "forfeit", threads=1)
        self._budget = budget

    def step(self, actions: ArrayLike) -> BatchStep:
        result = super().step(actions)
        self._budget.spend(self.num_games, result.forfeit.sum())
        return result
