"""The native Gymnasium vector environment: compiled rules, and opponents that move in batches."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..bots.batch_driver import LEARNER
from ..bots.loading import load_opponents
from ..core import registry, states
from ..core.game import Game
from ..engine.compiled import Array
from ..engine.record import FORFEIT
from . import common
from .table import Seating, Table


class NativeVectorEnv(VectorEnv):
    """Takes the single env's options, and gives the same `info` keys as arrays."""

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": common.RENDER_FPS,
    }

    def __init__(
        self,
        num_envs: int = 1,
        game: str = registry.DEFAULT_GAME,
        *,
        opponents: Any = "greedy",
        seat: int | None = None,
        reward: str = "win",
        illegal_action: str = "forfeit",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        rules = registry.ruleset(game, **options)
        self._table = Table(rules, num_envs, Seating(rules, load_opponents(opponents, rules), seat), reward)
        self._referee = common.Referee(illegal_action)
        self.metadata = self.metadata | {"autoreset_mode": AutoresetMode(autoreset_mode)}
        if self.metadata["autoreset_mode"] == AutoresetMode.DISABLED:
            raise ValueError("autoreset_mode must be NEXT_STEP or SAME_STEP")
        self.render_mode = common.render_mode_of(render_mode)
        self.num_envs = len(self._table.rows)
        self.single_observation_space = common.observation_box(rules)
        self.single_action_space = gymnasium.spaces.Discrete(rules.num_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._seats = np.zeros(self.num_envs, np.int64)
        self._masks: Array | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if seed is not None or self._masks is None:
            self._table.seed(seed)
        super().reset(seed=None if seed is None else int(seed))
        self._deal(self._table.rows)
        return self._observe()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        table = self._table
        ended = table.is_over()
        actions = self._referee.check(actions, self._current_masks(), ignored=ended)
        playing = np.flatnonzero(~ended)
        rewards = table.step(playing, actions[playing])[table.rows, self._seats]
        done = table.is_over() & ~ended
        last_words = self._results(done) if done.any() else {}
        if self.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP and last_words:
            ended, rows = done, np.flatnonzero(done)
            final = np.full(self.num_envs, None, object)
            for row, observation in zip(rows, table.observe(rows, self._seats[rows])["observation"], strict=True):
                final[row] = observation
            last_words = {"final_obs": final, "_final_obs": done.copy(), "final_info": last_words}
            last_words["_final_info"] = done.copy()
        self._deal(np.flatnonzero(ended))
        observations, info = self._observe()
        return observations, rewards, done, np.zeros(self.num_envs, np.bool_), info | last_words

    def action_masks(self) -> NDArray[np.bool_]:
        return self._current_masks().astype(np.bool_)

    def render(self) -> Any:
        self._current_masks()
        table = self._table
        games = (Game(table.rules, states.select(table.states, [row])) for row in table.rows.tolist())
        return tuple(
            common.render(game, seat, self.render_mode) for game, seat in zip(games, self._seats.tolist(), strict=True)
        )

    def _current_masks(self) -> Array:
        if self._masks is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._masks

    def _deal(self, rows: Array) -> None:
        self._table.deal(rows)
        self._seats[rows] = (self._table.players[rows] == LEARNER).argmax(axis=1)

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        seen = self._table.observe(seats=self._seats)
        self._masks = seen["action_mask"].copy()
        info = {"action_mask": seen["action_mask"], "seat": self._seats.copy()}
        return seen["observation"], info | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in info}

    def _results(self, done: Array) -> dict[str, Any]:
        rows = np.flatnonzero(done)
        finished = states.select(self._table.states, rows)
        found, own = states.results(self._table.rules, finished), (np.arange(len(rows)), self._seats[rows])
        values = {"score": found.scores[own], "rank": found.ranks[own], "forfeit": finished["ending"] == FORFEIT}
        info = {}
        for key, value in values.items():
            info[key], info[f"_{key}"] = np.zeros(self.num_envs, value.dtype), done.copy()
            info[key][rows] = value
        return info
