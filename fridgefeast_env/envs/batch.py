"""Many games stepped by one call, in which the caller plays every seat."""

import threading
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import seeds, states
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..documents.checks import whole_number
from ..engine import threads as pool
from ..engine.compiled import Array
from ..engine.loops import FORFEIT_ACTION
from ..engine.masks import GENERATOR
from ..engine.spares import Spares
from . import common

GAMES_A_THREAD = 256  # With fewer, waking a helper costs more than it saves.


class BatchStep(NamedTuple):
    """The first three are of the new game, where one has ended. The rest are of the game just stepped."""

    observation: NDArray[np.float32]  # (games, observation size)
    action_mask: NDArray[np.int8]  # (games, actions)
    player: NDArray[np.int64]  # (games,)
    rewards: NDArray[np.float32]  # (games, seats)
    done: NDArray[np.bool_]  # (games,)
    scores: NDArray[np.int32]  # (games, seats)
    ranks: NDArray[np.int32]  # (games, seats)
    forfeit: NDArray[np.bool_]  # (games,): the seat that was to move forfeited


def deal_streams(seed: int | None, count: int) -> Array:
    """A stream of deals for each place in a batch, so that no game's play changes the next one's deal."""
    return seeds.keys(seed, Stream.LATER_DEALS, count).view(GENERATOR)


class Batch:
    """A game that ends is dealt again in the same step. Every call returns new arrays."""

    def __init__(
        self, rules: Ruleset, num_games: int, seed: int | None, reward: str, illegal_action: str, threads: int | None
    ) -> None:
        self.num_games = whole_number(num_games, "the number of games", 1, common.MAX_GAMES)
        self.num_players = rules.seats
        most = pool.cores() if threads is None else whole_number(threads, "threads", 1, pool.MAX_THREADS)
        self._threads = max(1, min(most, self.num_games // GAMES_A_THREAD))
        self._rules = rules
        self._reward = common.reward_number(reward)
        self._referee = common.Referee(illegal_action)
        self._streams = deal_streams(seed, self.num_games)
        self._states = states.empty(rules, self.num_games)
        self._spares = Spares((self.num_games, rules.layout.size))
        self._legal: Array | None = None
        self._in_use = threading.Lock()

    def reset(self, seed: int | None = None) -> BatchStep:
        """Deal every game afresh: from `seed`, or else the next deals of the batch's own streams."""
        rules, rows = self._rules, np.arange(self.num_games)
        with self._in_use:
            if seed is not None:
                self._streams = deal_streams(seed, self.num_games)
            rules.loops.deal_next(self._states, rules.tables, rows, self._streams)
            seen, found = states.observe(rules, self._states, rows), states.results(rules, self._states)
            self._legal = seen["action_mask"].copy()
            player = self._states["player"].astype(np.int64)
        rewards, done = np.zeros(found.scores.shape, np.float32), np.zeros(self.num_games, np.bool_)
        return BatchStep(*seen.values(), player, rewards, done, found.scores, found.ranks, done.copy())  # type: ignore[call-arg]

    def step(self, actions: Any) -> BatchStep:
        """Play one action in each game."""
        rules, count = self._rules, self.num_games
        if self._legal is None:
            raise RuntimeError("call reset() first")
        by_seat, observations = (count, rules.seats), self._spares.take()
        out = (
            np.ndarray(observations.shape, np.float32, observations.base),  # A lingering helper keeps this one alive.
            np.empty((count, rules.num_actions), np.int8),
            np.empty(count, np.int64),
            np.empty(by_seat, np.float32),
            np.empty(count, np.bool_),
            np.empty(by_seat, np.int32),
            np.empty(by_seat, np.int32),
        )
        with self._in_use:
            actions = self._referee.check(actions, self._legal)
            inputs = self._states, rules.tables, self._streams, actions, self._reward
            pool.share(rules.loops.step_batch, self._threads, *inputs, *out)
            self._legal = out[1].copy()
        return BatchStep(observations, *out[1:], actions == FORFEIT_ACTION)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_in_use": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_in_use": threading.Lock()}
