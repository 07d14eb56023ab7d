"""Who sits where."""

from collections.abc import Sequence

import numpy as np

from ..bots.batch_driver import LEARNER
from ..bots.opponents import Opponent
from ..core import seeds
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..engine.arrays import Doubles, Ints
from ..io.checks import whole_number
from .starts import USUAL, Start


class Seating:
    """The learner has one seat, and each other seat has a bot drawn from a list."""

    def __init__(self, rules: Ruleset, bots: Sequence[Opponent], seat: int | None = None) -> None:
        self.bots = list(bots)
        self.generator = seeds.generator(None, Stream.SEATS)
        self._seats = rules.seats
        self._seat = None if seat is None else whole_number(seat, "seat", 0, rules.seats - 1)
        self._seed: int | None = None
        self._changes = 0  # of the list of bots, since the seed

    def seed(self, seed: int | None) -> None:
        self.generator = seeds.generator(seed, Stream.SEATS)
        self._seed = seed
        self._changes = 0
        for number, bot in enumerate(self.bots):
            bot.reset(seeds.child_seed(seed, Stream.BOTS, number))

    def change_bots(self, bots: Sequence[Opponent]) -> None:
        """Draw from another list. The bots that are new to it get seeds that follow from the last `seed`."""
        self._changes += 1
        for number, bot in enumerate(bots):
            if bot not in self.bots:
                bot.reset(seeds.child_seed(self._seed, Stream.BOTS, number, self._changes))
        self.bots = list(bots)

    def draw(self, games: int, start: Start = USUAL, generator: np.random.Generator | None = None) -> Ints:
        """For each game and seat, a place in `bots` or LEARNER. `generator` stands in for the seating's own."""
        chances = (generator or self.generator).random((games, self._seats + 1))
        players = self.choose_bots(chances[:, 1:])
        seat = self._fixed_seat(start)
        learners = (chances[:, 0] * self._seats).astype(np.int64) if seat is None else seat
        players[np.arange(games), learners] = LEARNER
        return players

    def choose_bots(self, chances: Doubles) -> Ints:
        """Turn uniform numbers, (games, seats), into players."""
        return (chances * len(self.bots)).astype(np.int64)

    def _fixed_seat(self, start: Start) -> int | None:
        if start.seat is not None:
            return start.seat
        if self._seat is None and start.position is not None:
            return start.position.player
        return self._seat
