"""Many games in which bots play some seats and a learner the rest. The vector envs and the trainers build on it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..bots.batch_driver import LEARNER, BatchDriver
from ..bots.opponents import Opponent
from ..core import seeds, states
from ..core.card_sets import CardSets, as_sets
from ..core.contract import Ruleset
from ..core.game import Game
from ..core.history import History
from ..core.seeds import Stream
from ..core.states import Observation
from ..engine.arrays import Flags, Floats, Ints
from ..engine.record import PLAYING
from ..io.checks import true_or_false
from . import memory
from .dealing import ENDED_FROM_POSITION, MAX_DEALS, NEVER_MOVES, BatchDealer, Dealer
from .rewards import reward_number
from .seating import Seating
from .starts import USUAL, Start, opened_by


class _OwnStreams(NamedTuple):
    """The deals and seats of a row that has a seed of its own. They are those of a single env with that seed."""

    dealer: Dealer
    seats: np.random.Generator


class OpponentBatch:
    """Between calls, each game either is over or waits for the learner. One that is over stays so until `deal`.

    In the share `random_openings` of the games, each seat's first move is drawn, the learner's too.
    """

    def __init__(
        self,
        rules: Ruleset | CardSets,
        games: int,
        seating: Seating,
        reward: str,
        random_openings: float = 0.0,
        compact: bool = False,
    ) -> None:
        """`compact` is for the learner. Bots always get float32."""
        self.compact = true_or_false(compact, "compact")
        self._sets = as_sets(rules)
        games = memory.checked_count(self._sets, games, "envs", compact)
        self.rules = self._sets.rules
        self.seating = seating
        self.rows = np.arange(games)
        self._dealer = BatchDealer(self._sets, games)
        self.states = self._dealer.states
        self.in_play = self._dealer.in_play
        self._seated = list(seating.bots)  # whom each of the driver's bots stands for
        seats = [opponent.seats(self.in_play) for opponent in self._seated]
        self.driver = BatchDriver(
            self.rules, self.states, seats, reward_number(reward), self.in_play.tables, self.in_play.rules
        )
        self.players = self.driver.players
        self._random_openings = random_openings
        self._own_streams: dict[int, _OwnStreams] = {}
        self._histories: dict[int, History] = {}

    def seed(self, seed: int | None) -> None:
        self._dealer.seed(seed)
        self._own_streams.clear()
        self.seating.seed(seed)
        self.driver.opener.reset(seeds.child_seed(seed, Stream.BOTS, len(self.seating.bots)))

    def seed_rows(self, row_seeds: Mapping[int, int]) -> None:
        """Give some rows seeds of their own. The bots serve every row, so they are seeded only if every row is."""
        if len(row_seeds) == len(self.rows):
            self.seed(int(np.random.SeedSequence(list(row_seeds.values())).generate_state(1)[0]))
        for row, seed in row_seeds.items():
            self._own_streams[row] = _OwnStreams(Dealer(self._sets, seed), seeds.generator(seed, Stream.SEATS))

    def keep_events(self) -> None:
        """Note every move of the games dealt from now on, so that `game` can tell their events."""
        self.driver.moves = [[] for _ in self.rows]

    def set_opponents(self, bots: Sequence[Opponent]) -> None:
        """Seat other bots from the next deal. Of the earlier ones, only those that still have a seat are kept."""
        self.seating.change_bots(bots)
        earlier = self._seated
        known = dict(zip(earlier, self.driver.bots, strict=True))
        kept = list(bots)
        is_bot = self.players != LEARNER
        new_numbers = np.zeros(len(earlier), np.int64)
        for number in np.unique(self.players[is_bot]).tolist():
            if earlier[number] not in kept:
                kept.append(earlier[number])
            new_numbers[number] = kept.index(earlier[number])
        self.players[is_bot] = new_numbers[self.players[is_bot]]
        self._seated = kept
        self.driver.bots = [known.get(opponent) or opponent.seats(self.in_play) for opponent in kept]

    def deal(self, rows: Ints, starts: Mapping[int, Start] | None = None) -> None:
        """Begin a game in each of `rows`, as `starts` says by row, and play on to the learner's first move."""
        starts = starts or {}
        for _ in range(MAX_DEALS):
            if not len(rows):
                return
            self._begin(rows, starts)
            self.driver.let_bots_move(rows)
            rows = rows[self.states["ending"][rows] != PLAYING]
            for row in rows.tolist():
                if starts.get(row, USUAL).position is not None:
                    raise ValueError(f"env {row}: {ENDED_FROM_POSITION}")
        if len(rows):
            raise ValueError(NEVER_MOVES)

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
        rows = self.rows if rows is None else rows
        return states.observe(self.rules, self.states, rows, seats, self.in_play.tables, self.compact)

    def game(self, row: int) -> Game:
        """A copy of one game. Unless `keep_events` was called, its events begin here."""
        rules = self.in_play.rules(row)
        first_player = int(self.states["first_player"][row])
        if rules.options.first_player not in ("random", first_player):
            rules = opened_by(rules, first_player)
        history = None
        if row in self._histories:
            self._histories[row].events(0, -1)  # Put the new moves into words once, and not in every copy.
            history = self._histories[row].copy()
        return Game(rules, states.select(self.states, [row]), history)

    def _begin(self, rows: Ints, starts: Mapping[int, Start]) -> None:
        opens_at_random = np.zeros(len(rows), np.bool_)
        if self._random_openings:
            opens_at_random = self.seating.generator.random(len(rows)) < self._random_openings
        if starts or self._own_streams:
            players = np.concatenate([self._deal_one(row, starts.get(row, USUAL)) for row in rows.tolist()])
        else:
            self._dealer.deal(rows)
            players = self.seating.draw(len(rows))
        self.driver.begin(rows, players, opens_at_random)
        if self.driver.moves is not None:
            for row in rows.tolist():
                self._histories[row] = History(self.in_play.rules(row), states.select(self.states, [row]).tobytes())
                self.driver.moves[row] = self._histories[row].actions

    def _deal_one(self, row: int, start: Start) -> Ints:
        """Deal a row that has options or a seed of its own, and return its players, (1, seats)."""
        own = self._own_streams.get(row)
        if own is not None:
            self._dealer.take_from(own.dealer, row, start)
            return self.seating.draw(1, start, own.seats)
        self._dealer.deal_one(row, start)
        return self.seating.draw(1, start)
