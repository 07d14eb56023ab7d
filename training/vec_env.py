"""Stable-Baselines3's own kind of vector environment, on the compiled rules."""

import copy
import time
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from fridgefeast_env.bots.opponents import Opponents
from fridgefeast_env.core import registry
from fridgefeast_env.core.abilities import HasPictures
from fridgefeast_env.core.contract import Json
from fridgefeast_env.engine.arrays import Flags, Floats, Ints
from fridgefeast_env.envs import starts
from fridgefeast_env.envs.single import Info
from fridgefeast_env.envs.starts import ResetOptions
from fridgefeast_env.envs.sub_envs import SubEnv, refuse_stock_options
from fridgefeast_env.envs.vector import SYNC_ONLY, NativeVectorEnv, Seeds
from fridgefeast_env.io.checks import whole_number

STOCK_ONLY = (
    *SYNC_ONLY,
    "autoreset_mode",
    "env_kwargs",
    "monitor_dir",
    "monitor_kwargs",
    "start_index",
    "vec_env_cls",
    "vec_env_kwargs",
    "wrapper_class",
    "wrapper_kwargs",
)


def make_vec_env(
    num_envs: int,
    game: str = registry.DEFAULT_GAME,
    *,
    seed: int | None = None,
    opponents: Opponents = "greedy",
    seat: int | None = None,
    reward: str = "win",
    reward_scale: float = 1.0,
    illegal_action: str = "forfeit",
    render_mode: str | None = "auto",
    **options: Any,
) -> "NativeVecEnv":
    """An SB3 `VecEnv` in which the learner has one seat of each game. It is much faster than one of single envs.

    Args:
        num_envs: From 1 to a million.
        game: A registered game.
        seed: Fixes the deals, the seats and the opponents' choices.
        opponents: A bot's name, a policy's path or a bot; or a list of them, from which each seat draws at each deal.
        seat: The learner's seat. By default it is drawn at each deal.
        reward: `"win"`, `"rank"`, `"margin"` or `"score"`.
        reward_scale: Every reward is multiplied by this.
        illegal_action: `"forfeit"` or `"raise"`.
        render_mode: `"rgb_array"`, `"ansi"`, `"human"` or None. As in SB3's own `make_vec_env`, the default is
            `"rgb_array"` for a game that has pictures.
        **options: `num_players`, `cards`, `first_player` and the game's own. `cards` may be a list of sets with one
            layout, or a function from a number to a set; each deal then draws a set.
    """
    refuse_stock_options(options, STOCK_ONLY, "use a VecEnv wrapper, or SB3's own make_vec_env")
    kind = registry.ruleset_type(game)
    if render_mode == "auto":
        render_mode = "rgb_array" if issubclass(kind, HasPictures) else None
    envs = NativeVectorEnv(
        num_envs,
        game,
        opponents=opponents,
        seat=seat,
        reward=reward,
        reward_scale=reward_scale,
        illegal_action=illegal_action,
        render_mode=render_mode,
        autoreset_mode="SameStep",
        **options,
    )
    envs.spec = gymnasium.spec(f"fridgefeast/{kind.id}")
    return NativeVecEnv(envs, seed)


class NativeVecEnv(VecEnv):
    """The native vector env behind SB3's interface. It reports episodes as if each env had a `Monitor`."""

    def __init__(self, vector: NativeVectorEnv, seed: int | None = None) -> None:
        self._vector = vector
        self.num_envs = vector.num_envs
        super().__init__(vector.num_envs, vector.single_observation_space, vector.single_action_space)
        self.metadata = self.envs[0].metadata
        self._next_seed: Seeds = None if seed is None else whole_number(seed, "seed", 0)
        self._next_options: ResetOptions = {}
        self._returns = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._started = time.time()

    @property
    def envs(self) -> list[SubEnv]:
        """Each game as a single env, which can be read and rendered but not stepped."""
        return self._vector.envs

    @property
    def card_set(self) -> Ints:
        """The number of each env's card set, (envs,)."""
        return self._vector.card_set

    def cards_of(self, card_set: int) -> Json:
        """The cards of the set with this number, as a mapping that `cards=` takes."""
        return self._vector.cards_of(card_set)

    def seed(self, seed: Seeds = None) -> Sequence[int | None]:
        """Seed the next reset.

        Args:
            seed: One seed, from which each env gets a spawned stream rather than SB3's `seed + i`; or a list with
                one for each env. None draws one from NumPy's global generator, as SB3 does.
        """
        if seed is None:
            seed = int(np.random.randint(0, np.iinfo(np.uint32).max, dtype=np.uint32))
        each = starts.for_each_env(seed, "seed", self.num_envs)
        self._next_seed = seed
        return each

    def set_options(self, options: Sequence[ResetOptions] | ResetOptions | None = None) -> None:
        """Give the next reset `position`, `first_player`, `seat` or `card_set`: in one dict, or one for each env."""
        if options is None or isinstance(options, Mapping):
            self._next_options = copy.deepcopy(starts.known_options(options, starts.LEARNER_OPTIONS))
            return
        each = starts.for_each_env(options, "options", self.num_envs)
        known = [starts.known_options(own, starts.LEARNER_OPTIONS) for own in each]
        self._next_options = copy.deepcopy({key: [own.get(key) for own in known] for key in starts.LEARNER_OPTIONS})

    def reset(self) -> Floats:
        """Begin new games, with the seed and options that were set since the last reset."""
        seed = self._next_seed
        options = self._next_options
        self._next_options = {}  # Options that are refused must not spoil every later reset.
        observations, info = self._vector.reset(seed=seed, options=options)
        self._next_seed = None
        self.reset_infos = [_info_of(info, row) for row in range(self.num_envs)]
        self._returns[:] = 0
        self._lengths[:] = 0
        return observations

    def step_async(self, actions: Ints) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Flags, list[Info]]:
        observations, rewards, done, _, info = self._vector.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        infos = [
            {"action_mask": mask, "seat": seat, "TimeLimit.truncated": False}
            for mask, seat in zip(info["action_mask"], info["seat"].tolist(), strict=True)
        ]
        if "card_set" in info:
            for own, card_set in zip(infos, info["card_set"].tolist(), strict=True):
                own["card_set"] = card_set
        for row in np.flatnonzero(done).tolist():
            self.reset_infos[row] = _info_of(info, row)
            infos[row] |= self._ending(info, row)
        self._returns[done] = 0
        self._lengths[done] = 0
        return observations, rewards, done, infos

    def _ending(self, info: Info, row: int) -> Info:
        final = info["final_info"]
        return _info_of(final, row) | {
            "score": int(final["score"][row]),
            "rank": int(final["rank"][row]),
            "forfeit": bool(final["forfeit"][row]),
            "terminal_observation": info["final_obs"][row],
            "episode": {
                "r": round(float(self._returns[row]), 6),
                "l": int(self._lengths[row]),
                "t": round(time.time() - self._started, 6),
            },
        }

    def action_masks(self) -> Flags:
        """Which actions are legal, (envs, actions)."""
        return self._vector.action_masks()

    def set_opponents(self, opponents: Opponents) -> None:
        """Play against other bots from each env's next deal. The games in progress keep those that they have.

        Args:
            opponents: As when the env is made.
        """
        self._vector.set_opponents(opponents)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        if method_name == "action_masks" and indices is None:  # MaskablePPO asks at every step.
            return list(self.action_masks(*args, **kwargs))
        envs = self._chosen(indices)
        if method_name == "set_opponents" and len(set(envs)) == self.num_envs:
            self.set_opponents(*args, **kwargs)
            return [None] * len(envs)
        return [getattr(env, method_name)(*args, **kwargs) for env in envs]

    def has_attr(self, attr_name: str) -> bool:
        return hasattr(SubEnv, attr_name) or super().has_attr(attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(env, attr_name) for env in self._chosen(indices)]

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        self._vector.check_settable(attr_name)
        for env in self._chosen(indices):
            setattr(env, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """True of `Monitor`, so that SB3's evaluation trusts `info["episode"]`."""
        return [issubclass(Monitor, wrapper_class) for _ in self._chosen(indices)]

    def get_images(self) -> Sequence[Any]:
        if self.render_mode != "rgb_array":
            warnings.warn(f"get_images needs render_mode='rgb_array', not {self.render_mode!r}", stacklevel=2)
            return [None] * self.num_envs
        return list(self._vector.render())

    def close(self) -> None:
        self._vector.close()

    def _chosen(self, indices: VecEnvIndices) -> list[SubEnv]:
        envs = self.envs
        return [envs[row] for row in self._get_indices(indices)]


def _info_of(info: Info, row: int) -> Info:
    numbers: Info = {key: int(info[key][row]) for key in ("seat", "card_set") if key in info}
    return {"action_mask": info["action_mask"][row].copy(), **numbers}
