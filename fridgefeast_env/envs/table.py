"""Many games in which bots play some seats and a learner the rest. The vector envs and the trainers build on it."""

from collections.abc import Sequence

import numpy as np

from ..bots.batch_driver import LEARNER, BatchDriver
from ..bots.players import Player, reseed
from ..bots.seated import Seated
from ..core import seeds, states
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..core.states import Observation
from ..documents.checks import whole_number
from ..engine.arrays import Doubles, Flags, Floats, Ints
from ..engine.record import PLAYING
from . import common
from .batch import deal_streams


class Seating:
    """Who sits where: the learner in one seat, and in each other a bot drawn from a list."""

    def __init__(self, rules: Ruleset, bots: Sequence[Player], seat: int | None = None) -> None:
        self.bots = list(bots)
        self._seats = rules.seats
        self._seat = None if seat is None else whole_number(seat, "seat", 0, rules.seats - 1)
        self.generator = seeds.generator(None, Stream.SEATS)

    def seed(self, seed: int | None) -> None:
        self.generator = seeds.generator(seed, Stream.SEATS)
        for number, bot in enumerate(self.bots):
            reseed(bot, seeds.child_seed(seed, Stream.BOTS, number))

    def draw(self, games: int) -> Ints:
        """For each game and seat, a place in `bots` or LEARNER."""
        chances = self.generator.random((games, self._seats + 1))
        players = self.choose_bots(chances[:, 1:])
        seats = (chances[:, 0] * self._seats).astype(np.int64) if self._seat is None else self._seat
        players[np.arange(games), seats] = LEARNER
        return players

    def choose_bots(self, chances: Doubles) -> Ints:
        """Turn uniform numbers, (games, seats), into players."""
        return (chances * len(self.bots)).astype(np.int64)


class Table:
    """Between calls, each game either is over or waits for the learner. One that is over stays so until `deal`.

    In the share `random_openings` of the games, each seat's first move is drawn, the learner's too.
    """

    def __init__(self, rules: Ruleset, games: int, seating: Seating, reward: str, random_openings: float = 0.0) -> None:
        self.rules = rules
        self.seating = seating
        self.rows = np.arange(whole_number(games, "the number of envs", 1, common.MAX_GAMES))
        self.states = states.empty(rules, games)
        bots = [Seated(bot, games, rules.seats) for bot in seating.bots]
        self.driver = BatchDriver(rules, self.states, bots, common.reward_number(reward))
        self.players = self.driver.players
        self._random_openings = random_openings
        self._streams = deal_streams(None, games)

    def seed(self, seed: int | None) -> None:
        self._streams = deal_streams(seed, len(self.rows))
        self.seating.seed(seed)
        self.driver.opener.reset(seeds.child_seed(seed, Stream.BOTS, len(self.seating.bots)))

    def deal(self, rows: Ints) -> None:
        if not len(rows):
            return
        opens_at_random = np.zeros(len(rows), np.bool_)
        if self._random_openings:
            opens_at_random = self.seating.generator.random(len(rows)) < self._random_openings
        self.rules.loops.deal_next(self.states, self.rules.tables, rows, self._streams)
        self.driver.begin(rows, self.seating.draw(len(rows)), opens_at_random)
        self.driver.let_bots_move(rows)

    def step(self, rows: Ints, actions: Ints) -> Floats:
        """Play the learner's checked actions in `rows`, then the bots' replies. Return what each seat has earned."""
        self.driver.step(rows, actions)
        self.driver.let_bots_move(rows)
        rewards = self.driver.rewards.copy()
        self.driver.rewards[:] = 0
        return rewards

    def is_over(self) -> Flags:
        return self.states["ending"] != PLAYING

    def observe(self, rows: Ints | None = None, seats: Ints | None = None) -> Observation:
        return states.observe(self.rules, self.states, self.rows if rows is None else rows, seats)
