"""Streams of deals: one env's, and a batch's."""

import numpy as np

from ..core import seeds, states
from ..core.card_sets import CardSets, SetsInPlay, as_sets
from ..core.contract import Ruleset
from ..core.game import Game, new_game
from ..core.seeds import Stream
from ..engine.arrays import Ints, Records
from ..engine.chance import EVALUATION_BIT
from ..engine.masks import GENERATOR, draw_each
from .starts import USUAL, Start, opened_by

# A game that the opponents finish before the learner's first move is dealt again, up to this many times.
MAX_DEALS = 1000
NEVER_MOVES = f"{MAX_DEALS:,} games in a row ended before the learner's first move; give it another seat or opponents"
ENDED_FROM_POSITION = "the opponents finished the position before the learner's first move; give it the seat to move"


class Dealer:
    """One env's stream of games. A seed's first game is the one that `new_game` deals for it, with the set drawn."""

    def __init__(self, rules: Ruleset | CardSets, seed: int | None = None) -> None:
        self._sets = as_sets(rules)
        self.card_set = 0  # of the last deal
        self._restart(seed)

    def _restart(self, seed: int | None) -> None:
        self._stream = seeds.generator(seed, Stream.LATER_DEALS)
        self._unused_seed = seed
        if self._sets.is_many:
            self._set_stream = seeds.generator(seed, Stream.CARDS)

    def deal(self, seed: int | None = None, start: Start = USUAL) -> Game:
        """The stream's next game, or the first of a new seed's. A position takes that game's place."""
        if seed is not None:
            self._restart(seed)
        seed = self._unused_seed
        self._unused_seed = None
        if self._sets.is_many:
            drawn = int(self._set_stream.integers(self._sets.count))
            self.card_set = drawn if start.card_set is None else start.card_set
        if start.position is not None:
            return Game(start.position.rules, states.select(start.position.record, [0]))
        rules = rules_for(self._sets[self.card_set], start)
        if seed is not None:
            return new_game(rules, seed)
        return Game(rules, states.dealt(rules, self._stream.bit_generator.random_raw(1) & ~EVALUATION_BIT))


class BatchDealer:
    """Streams of deals and of card sets for each place in a batch, so that no game's play changes another's deal."""

    def __init__(self, sets: CardSets, games: int, seed: int | None = None) -> None:
        self.states = states.empty(sets.rules, games)
        self.in_play = SetsInPlay(sets, games)
        self._sets = sets
        self.seed(seed)

    def seed(self, seed: int | None) -> None:
        self.streams = deal_streams(seed, len(self.states))
        if self._sets.is_many:
            self._set_streams = seeds.keys(seed, Stream.CARDS, len(self.states)).view(GENERATOR)

    def deal(self, rows: Ints) -> None:
        """Deal each of `rows` its next game."""
        if self._sets.is_many:
            self.in_play.change(rows, self._draw_sets(rows))
        self._sets.rules.loops.deal_next(self.states, self.in_play.tables, rows, self.streams)

    def deal_one(self, row: int, start: Start) -> None:
        """Deal a row as `start` says."""
        rows = np.array([row])
        if self._sets.is_many:
            drawn = self._draw_sets(rows)
            self.in_play.change(rows, drawn if start.card_set is None else np.array([start.card_set]))
        if start.position is not None:
            self.states[row] = start.position.record[0]
        else:
            rules = rules_for(self.in_play.rules(row), start)
            rules.loops.deal_next(self.states, rules.tables, rows, self.streams)

    def take_from(self, dealer: Dealer, row: int, start: Start) -> None:
        """Give a row the next game of a single env's stream."""
        game = dealer.deal(start=start)
        if self._sets.is_many:
            self.in_play.change(np.array([row]), np.array([dealer.card_set]))
        self.states[row] = game.record[0]

    def _draw_sets(self, rows: Ints) -> Ints:
        numbers = np.empty(len(rows), np.int64)
        draw_each(self._set_streams, rows, self._sets.count, numbers)
        return numbers


def rules_for(rules: Ruleset, start: Start) -> Ruleset:
    return rules if start.first_player is None else opened_by(rules, start.first_player)


def deal_streams(seed: int | None, count: int) -> Records:
    """A stream of deals for each place in a batch, so that no game's play changes the next one's deal."""
    return seeds.keys(seed, Stream.LATER_DEALS, count).view(GENERATOR)
