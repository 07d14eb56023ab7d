"""Many games in which bots play some seats and a learner the rest. The vector envs and the trainers build on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..bots.base import act_on_batch, reseed
from ..core import seeds, states
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..core.states import Observation
from ..documents.checks import whole_number
from ..engine.compiled import Array
from ..engine.record import PLAYING
from . import common
from .batch import deal_streams

LEARNER = -1


class Seating:
    """Who sits where: the learner in one seat, and in each other a bot drawn from a list."""

    def __init__(self, rules: Ruleset, bots: Sequence[Any], seat: int | None = None) -> None:
        self.bots = list(bots)
        self._seats = rules.seats
        self._seat = None if seat is None else whole_number(seat, "seat", 0, rules.seats - 1)
        self.generator = seeds.generator(None, Stream.SEATS)

    def seed(self, seed: int | None) -> None:
        self.generator = seeds.generator(seed, Stream.SEATS)
        for number, bot in enumerate(self.bots):
            reseed(bot, seeds.child_seed(seed, Stream.BOTS, number))

    def draw(self, games: int) -> Array:
        """For each game and seat, a place in `bots` or LEARNER."""
        chances = self.generator.random((games, self._seats + 1))
        players = self.choose_bots(chances[:, 1:])
        seats = (chances[:, 0] * self._seats).astype(np.int64) if self._seat is None else self._seat
        players[np.arange(games), seats] = LEARNER
        return players

    def choose_bots(self, chances: Array) -> Array:
        """Turn uniform numbers, (games, seats), into players."""
        return (chances * len(self.bots)).astype(np.int64)


class Table:
    """Between calls, each game either is over or waits for the learner. One that is over stays so until `deal`."""

    def __init__(self, rules: Ruleset, games: int, seating: Seating, reward: str) -> None:
        self.rules, self.seating = rules, seating
        self.rows = np.arange(whole_number(games, "the number of envs", 1, common.MAX_GAMES))
        self.states = states.empty(rules, games)
        self.players = np.zeros((games, rules.seats), np.int64)
        self._reward = common.reward_number(reward)
        self._streams = deal_streams(None, games)
        self._owed = np.zeros((games, rules.seats), np.float32)

    def seed(self, seed: int | None) -> None:
        self._streams = deal_streams(seed, len(self.rows))
        self.seating.seed(seed)

    def deal(self, rows: Array) -> None:
        if len(rows):
            self.rules.loops.deal_next(self.states, self.rules.tables, rows, self._streams)
            self.players[rows] = self.seating.draw(len(rows))
            self._owed[rows] = 0
            self._let_bots_play(rows)

    def step(self, rows: Array, actions: Array) -> Array:
        """Play the learner's checked actions in `rows`, then the bots' replies. Return what each seat has earned."""
        self.rules.loops.step(self.states, self.rules.tables, rows, actions, self._reward, self._owed)
        self._let_bots_play(rows)
        rewards, self._owed = self._owed, np.zeros_like(self._owed)
        return rewards

    def is_over(self) -> Array:
        return self.states["ending"] != PLAYING

    def observe(self, rows: Array | None = None, seats: Array | None = None) -> Observation:
        return states.observe(self.rules, self.states, self.rows if rows is None else rows, seats)

    def _next_movers(self, rows: Array) -> Array:
        return self.players[rows, self.states["player"][rows]]

    def _let_bots_play(self, rows: Array) -> None:
        rules, bots = self.rules, self.seating.bots
        while True:
            movers = self._next_movers(rows)
            waiting = (movers != LEARNER) & (self.states["ending"][rows] == PLAYING)
            rows, movers = rows[waiting], movers[waiting]
            if not len(rows):
                return
            for number, bot in enumerate(bots):
                own = rows if len(bots) == 1 else rows[movers == number]
                if len(own):
                    actions = legal_actions_of(bot, self.observe(own))
                    rules.loops.step(self.states, rules.tables, own, actions, self._reward, self._owed)


def legal_actions_of(bot: Any, seen: Observation) -> Array:
    """An opponent's moves. Its mistakes are not the learner's, so they always raise."""
    masks = seen["action_mask"].copy()
    actions = common.action_array(act_on_batch(bot, seen), len(masks))
    for row in common.illegal_rows(actions, masks)[:1]:
        legal = np.flatnonzero(masks[row]).tolist()
        raise ValueError(f"the opponent {bot!r} played the illegal action {actions[row]}; the legal moves are {legal}")
    return actions
