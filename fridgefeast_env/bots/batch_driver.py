"""Running the bots of many games at once."""

from collections.abc import Callable, Sequence

import numpy as np

from ..core import states
from ..core.contract import Ruleset
from ..core.game import Game
from ..core.states import Observation
from ..engine.arrays import Flags, Ints, Records
from ..engine.loops import FORFEIT_ACTION
from ..engine.outcome import WIN
from ..engine.record import PLAYING
from .base import Settings
from .seats import Seats
from .simple import RANDOM

LEARNER = -1  # in `players`: a seat that the caller plays
_OPENER = 1 << 30  # stands in for a player whose first move is drawn; it comes after every bot


class BatchDriver:
    """Every move goes through here, so that the bots that watch are told of it. The caller deals the games."""

    def __init__(
        self,
        rules: Ruleset,
        games: Records,
        bots: Sequence[Seats],
        reward: int = WIN,
        tables: Records | None = None,
        rules_of: Callable[[int], Ruleset] | None = None,
    ) -> None:
        """`tables` and `rules_of(row)` may give each game its own cards."""
        shape = len(games), rules.seats
        self.rules = rules
        self.games = games
        self.bots = list(bots)
        self.players = np.full(shape, LEARNER)  # for each game and seat, a place in `bots`
        self.rewards = np.zeros(shape, np.float32)  # Each move adds to these.
        self.moves: list[list[int]] | None = None  # Set this to a list for each game, to have its moves kept.
        self.opener = RANDOM.bind(rules, Settings())
        self._reward = reward
        self._tables = rules.tables if tables is None else tables
        self._rules_of = rules_of
        self._has_yet_to_open = np.zeros(shape, np.bool_)

    def begin(self, rows: Ints, players: Ints, random_openings: Flags | bool = False) -> None:
        """Seat the players of games that were just dealt. With `random_openings`, each seat's first move is drawn."""
        self.players[rows] = players
        self.rewards[rows] = 0
        self._has_yet_to_open[rows] = np.reshape(random_openings, (-1, 1))
        for number, bot in enumerate(self.bots):
            if bot.has_memory:
                places, seats = np.nonzero(self.players[rows] == number)
                bot.sit_down(rows[places], seats)

    def step(self, rows: Ints, actions: Ints) -> None:
        """Play a legal action or a forfeit in each of `rows`."""
        for number, bot in enumerate(self.bots):
            if bot.watches:
                self._show(number, rows, actions)
        self.rules.loops.step(self.games, self._tables, rows, actions, self._reward, self.rewards)
        if self.moves is not None:
            for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                self.moves[row].append(action)

    def let_bots_move(self, rows: Ints) -> None:
        """Play on until each of these games is over, or waits for the learner."""
        while True:
            rows = rows[self.games["ending"][rows] == PLAYING]
            seats = self.games["player"][rows].astype(np.int64)
            movers = np.where(self._has_yet_to_open[rows, seats], _OPENER, self.players[rows, seats])
            self._has_yet_to_open[rows, seats] = False
            is_bot = movers != LEARNER
            if not is_bot.any():
                return
            for number in self._numbers_among(movers[is_bot]):
                own = movers == number
                self._let_move(number, rows[own], seats[own])
            rows = rows[is_bot]

    def observe(self, rows: Ints, seats: Ints, observes: str = "arrays") -> Observation:
        """What these seats see: the arrays, and for a bot that `observes` views, an array of them as `"view"`."""
        seen = states.observe(self.rules, self.games, rows, seats, self._tables)
        if observes == "view":
            places = zip(rows.tolist(), seats.tolist(), strict=True)
            seen["view"] = np.array([self._game(row).view(seat) for row, seat in places], object)
        return seen

    def _game(self, row: int) -> Game:
        return Game(self._rules_of(row) if self._rules_of else self.rules, states.select(self.games, [row]))

    def _numbers_among(self, movers: Ints) -> list[int]:
        """`np.unique`, which is slow, and usually not needed."""
        first = int(movers[0])
        return [first] if (movers == first).all() else np.unique(movers).tolist()

    def _let_move(self, number: int, rows: Ints, seats: Ints) -> None:
        if number == _OPENER:
            self.step(rows, self.opener.act(self.observe(rows, seats)))
        else:
            bot = self.bots[number]
            self.step(rows, bot.act(self.observe(rows, seats, bot.observes), rows, seats))

    def _show(self, number: int, rows: Ints, actions: Ints) -> None:
        """Tell a bot of the moves that it can see, in each seat that it has but the mover's."""
        is_seen = ~np.isin(actions, [FORFEIT_ACTION, *self.rules.secret_actions])
        is_watching = (self.players[rows] == number) & is_seen[:, None]
        is_watching[np.arange(len(rows)), self.games["player"][rows]] = False
        places, seats = np.nonzero(is_watching)
        if len(places):
            seats = np.ascontiguousarray(seats)
            seen = self.observe(rows[places], seats, self.bots[number].observes)
            self.bots[number].watch(seen, actions[places], rows[places], seats)
