"""Stable-Baselines3's own kind of vector environment, on the compiled rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from fridgefeast_env.bots.loading import load_opponents
from fridgefeast_env.core import registry, states
from fridgefeast_env.engine.compiled import Array
from fridgefeast_env.engine.record import FORFEIT
from fridgefeast_env.envs import common
from fridgefeast_env.envs.table import Seating, Table


def make_vec_env(
    num_envs: int,
    game: str = registry.DEFAULT_GAME,
    *,
    seed: int | None = None,
    opponents: Any = "greedy",
    seat: int | None = None,
    reward: str = "win",
    illegal_action: str = "forfeit",
    **options: Any,
) -> VecEnv:
    """An SB3 `VecEnv` in which the learner has one seat of each game. It takes the Gymnasium env's options."""
    rules = registry.ruleset(game, **options)
    table = Table(rules, num_envs, Seating(rules, load_opponents(opponents, rules), seat), reward)
    return TableVecEnv(table, seed, illegal_action)


class TableVecEnv(VecEnv):
    """Each observation is for a learner's seat that is to move, and each reward is for the seat that just moved."""

    def __init__(self, table: Table, seed: int | None, illegal_action: str) -> None:
        self.table, self.render_mode = table, None
        self._referee = common.Referee(illegal_action)
        self._next_seed: int | None = None
        self._masks: Array | None = None
        super().__init__(len(table.rows), common.observation_box(table.rules), spaces.Discrete(table.rules.num_actions))
        table.seed(seed)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset. Each game gets a spawned stream, rather than SB3's `seed + i`."""
        self._next_seed = seed
        return [seed] * self.num_envs

    def reset(self) -> Array:
        if self._next_seed is not None:
            self.table.seed(self._next_seed)
            self._next_seed = None
        self.table.deal(self.table.rows)
        return self._observe()

    def step_async(self, actions: Array) -> None:
        self._actions = self._referee.check(actions, self.action_masks())

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        table = self.table
        self.movers = table.states["player"].astype(np.int64)
        rewards = table.step(table.rows, self._actions)[table.rows, self.movers]
        done = table.is_over()
        self.finished_rows = np.flatnonzero(done)
        self.finished = states.select(table.states, self.finished_rows)
        infos = self._infos()
        table.deal(self.finished_rows)
        return self._observe(), rewards, done, infos

    def _infos(self) -> list[dict[str, Any]]:
        rows, seats = self.finished_rows, self.movers[self.finished_rows]
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        found, last = states.results(self.table.rules, self.finished), self.table.observe(rows, seats)["observation"]
        for index, (row, seat) in enumerate(zip(rows, seats.tolist(), strict=True)):
            infos[row] = {
                "terminal_observation": last[index],
                "TimeLimit.truncated": False,
                "seat": seat,
                "score": int(found.scores[index, seat]),
                "rank": int(found.ranks[index, seat]),
                "forfeit": bool(self.finished["ending"][index] == FORFEIT),
            }
        return infos

    def _observe(self) -> Array:
        seen = self.table.observe()
        self._masks = seen["action_mask"]
        return seen["observation"]

    def action_masks(self) -> Array:
        if self._masks is None:
            raise RuntimeError("call reset() first")
        return self._masks.astype(np.bool_)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> Any:
        if method_name != "action_masks":
            raise AttributeError(f"the native VecEnv has no separate envs, and so no method {method_name!r}")
        return self.action_masks() if indices is None else self.action_masks()[list(self._get_indices(indices))]

    def has_attr(self, attr_name: str) -> bool:
        return hasattr(self, attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""
