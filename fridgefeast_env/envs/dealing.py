"""Streams of deals: one env's, and a batch's."""

from ..core import seeds, states
from ..core.contract import Ruleset
from ..core.game import Game, new_game
from ..core.seeds import Stream
from ..engine.arrays import Records
from ..engine.chance import EVALUATION_BIT
from ..engine.masks import GENERATOR
from .starts import USUAL, Start, opened_by

# A game that the opponents finish before the learner's first move is dealt again, up to this many times.
MAX_DEALS = 1000
NEVER_MOVES = f"{MAX_DEALS:,} games in a row ended before the learner's first move; give it another seat or opponents"
ENDED_FROM_POSITION = "the opponents finished the position before the learner's first move; give it the seat to move"


class Dealer:
    """One env's stream of games. A seed's first game is the one that `new_game` deals for it."""

    def __init__(self, rules: Ruleset, seed: int | None = None) -> None:
        self._rules = rules
        self._restart(seed)

    def _restart(self, seed: int | None) -> None:
        self._stream = seeds.generator(seed, Stream.LATER_DEALS)
        self._unused_seed = seed

    def deal(self, seed: int | None = None, start: Start = USUAL) -> Game:
        """The stream's next game, or the first of a new seed's. A position takes that game's place."""
        if seed is not None:
            self._restart(seed)
        seed = self._unused_seed
        self._unused_seed = None
        if start.position is not None:
            return Game(start.position.rules, states.select(start.position.record, [0]))
        rules = rules_for(self._rules, start)
        if seed is not None:
            return new_game(rules, seed)
        return Game(rules, states.dealt(rules, self._stream.bit_generator.random_raw(1) & ~EVALUATION_BIT))


def rules_for(rules: Ruleset, start: Start) -> Ruleset:
    return rules if start.first_player is None else opened_by(rules, start.first_player)


def deal_streams(seed: int | None, count: int) -> Records:
    """A stream of deals for each place in a batch, so that no game's play changes the next one's deal."""
    return seeds.keys(seed, Stream.LATER_DEALS, count).view(GENERATOR)
