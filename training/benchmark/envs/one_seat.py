"""The envs in which the learner has one seat. Each counts its steps, and notes any look at its secrets."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from fridgefeast_env.bots.opponents import Opponents
from fridgefeast_env.core.game import Game
from fridgefeast_env.engine.arrays import Flags, Floats
from fridgefeast_env.envs.single import Info, SingleEnv
from fridgefeast_env.envs.spaces import observation_box
from fridgefeast_env.envs.starts import ResetOptions
from fridgefeast_env.envs.vector import NativeVectorEnv, Seeds

from .privileged_observation import ShownSecrets
from .usage import Ledger

FIXED_OPPONENTS = "a task fixes its opponents; only in self-play may an algorithm pass bot objects of its own"


class WatchedGame:
    """For an env that has a `game`, which its own methods read too. Only a look from outside is noted."""

    _ledger: Ledger
    _is_inside = False

    @property
    def game(self) -> Game:
        if not self._is_inside:
            self._ledger.full_state.add("game")
        return super().game  # type: ignore[misc]

    @contextmanager
    def _inside(self) -> Iterator[None]:
        was_inside = self._is_inside
        self._is_inside = True
        try:
            yield
        finally:
            self._is_inside = was_inside


def note_position(ledger: Ledger, options: ResetOptions | None) -> None:
    """Whoever sets up a position knows its secrets."""
    if options and options.get("position") is not None:
        ledger.full_state.add("position")


class CountedEnv(WatchedGame, SingleEnv):
    def __init__(self, ledger: Ledger, secrets: ShownSecrets | None, **keywords: Any) -> None:
        self._ledger = ledger
        self._secrets = secrets
        super().__init__(**keywords)
        if secrets:
            self.observation_space = observation_box(secrets.rules)

    def reset(self, *, seed: int | None = None, options: ResetOptions | None = None) -> tuple[Floats, Info]:
        with self._inside():
            observation, info = super().reset(seed=seed, options=options)
            note_position(self._ledger, options)
            return self._widen(observation), info

    def step(self, action: int | np.integer) -> tuple[Floats, float, bool, bool, Info]:
        with self._inside():
            observation, reward, terminated, truncated, info = super().step(action)
            self._ledger.spend(1, info.get("forfeit", False))
            return self._widen(observation), reward, terminated, truncated, info

    def action_masks(self) -> Flags:
        with self._inside():
            return super().action_masks()

    def set_opponents(self, opponents: Opponents) -> None:
        raise ValueError(f"{FIXED_OPPONENTS}, as it makes an env")

    def face(self, opponents: Opponents) -> None:
        """The factory's way to change the opponent in self-play."""
        super().set_opponents(opponents)

    def _widen(self, observation: Floats) -> Floats:
        if not self._secrets:
            return observation
        return self._secrets.widen(observation, np.array(self.seat), lambda seat: self.game.observe(int(seat)))


class CountedVectorEnv(NativeVectorEnv):
    def __init__(self, num_envs: int, ledger: Ledger, secrets: ShownSecrets | None, **keywords: Any) -> None:
        self._ledger = ledger
        self._secrets = secrets
        super().__init__(num_envs, **keywords)
        if secrets:
            self.single_observation_space = observation_box(secrets.rules)
            self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: Seeds = None, options: ResetOptions | None = None) -> tuple[Floats, Info]:
        observations, info = super().reset(seed=seed, options=options)
        note_position(self._ledger, options)
        return self._widen(observations), info

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, Info]:
        playing = self.action_masks().any(axis=1).sum()  # A step that only deals again is no decision.
        observations, rewards, terminated, truncated, info = super().step(actions)
        self._ledger.spend(playing, np.sum(info.get("final_info", info).get("forfeit", 0)))
        if self._secrets and "final_obs" in info:
            for row in np.flatnonzero(terminated):
                info["final_obs"][row] = self._secrets.pad(info["final_obs"][row])
        return self._widen(observations), rewards, terminated, truncated, info

    def game_in(self, row: int) -> Game:
        self._ledger.full_state.add("game")
        return super().game_in(row)

    def set_opponents(self, opponents: Opponents) -> None:
        raise ValueError(f"{FIXED_OPPONENTS}, as it makes an env")

    def face(self, opponents: Opponents) -> None:
        """The factory's way to change the opponent in self-play."""
        super().set_opponents(opponents)

    def _widen(self, observations: Floats) -> Floats:
        if not self._secrets:
            return observations
        return self._secrets.widen(observations, self._seats, lambda seats: self._batch.observe(seats=seats))
