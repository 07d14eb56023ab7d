"""An env's opponents, which play each game by its own cards."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..core import seeds, states
from ..core.card_sets import CardSets, SetsInPlay
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..core.states import Observation
from ..engine.arrays import Ints
from .base import Bot
from .binding import bind
from .policy import Source
from .seats import BotSeats
from .simple import GREEDY, greedy_moves

# What the option `opponents` takes.
Opponents = Source | Sequence[Source]


class Opponent:
    """One policy, with a bot for each card set that it has met."""

    def __init__(self, source: Source, sets: CardSets) -> None:
        self.source = source
        self.bot = bind(source, sets.rules, urls=True)  # for set 0
        self._sets = sets
        self._by_set: dict[int, Bot] = {}
        self._seeded: set[int] = set()
        self._seeds = seeds.generator(None, Stream.CARDS)

    def reset(self, seed: int) -> None:
        """With many sets, each set's bot gets a seed that follows from this one, when it next plays."""
        self.bot.reset(seed)
        self._seeded.clear()
        self._seeds = seeds.generator(seed, Stream.CARDS)

    def for_set(self, number: int, rules: Ruleset) -> Bot:
        """The bot for the set with this number and these rules."""
        if not self._sets.is_many:
            return self.bot
        if number not in self._seeded:
            if number not in self._by_set:
                self._by_set[number] = self._bind(rules) if number else self.bot
            if self.bot.reads_cards:
                self._by_set[number].reset(int(self._seeds.integers(1 << 32)))
            self._seeded.add(number)
        return self._by_set[number]

    def keep_only(self, numbers: Ints | list[int]) -> None:
        """Where the sets have no end, let go of other sets' bots once there are many."""
        if self._sets.is_endless and len(self._by_set) > 2 * len(numbers):
            self._seeded &= set(map(int, numbers))
            self._by_set = {number: self._by_set[number] for number in self._seeded}

    def seats(self, in_play: SetsInPlay) -> BotSeats:
        """The opponent at a batch of games."""
        minds_cards = self.bot.reads_cards or self.bot.network is not None  # A network for one set warns of the others.
        if self._sets.is_many and minds_cards:
            return _SeatsBySet(self, in_play)
        return BotSeats(self.bot, len(in_play.numbers))

    def _bind(self, rules: Ruleset) -> Bot:
        bot = bind(self.bot, rules)  # This warns, if the policy was trained for one set.
        if _manner(bot) != _manner(self.bot):
            raise ValueError(
                f"the bots from for_cards of {self.source!r} must agree in batched, initial_memory and watch"
            )
        return bot if bot.reads_cards else self.bot


def _manner(bot: Bot) -> tuple[object, ...]:
    return bot.batched, bot.has_memory, bot.watches, bot.observes


def bind_opponents(opponents: Opponents, sets: CardSets, earlier: Sequence[Opponent] = ()) -> list[Opponent]:
    """What a user passed as an env's opponents. An object that is among the `earlier` ones plays on as it was."""
    sources = opponents if isinstance(opponents, Sequence) and not isinstance(opponents, str) else [opponents]
    if not sources:
        raise ValueError("opponents is an empty list")
    kept = {id(opponent.source): opponent for opponent in earlier if hasattr(opponent.source, "act")}
    return [kept.get(id(source)) or Opponent(source, sets) for source in sources]


class _SeatsBySet(BotSeats):
    """Each of an opponent's bots is asked once, for all the games that it plays."""

    def __init__(self, opponent: Opponent, in_play: SetsInPlay) -> None:
        super().__init__(opponent.bot, len(in_play.numbers))
        self._opponent = opponent
        self._in_play = in_play

    def act(self, seen: Observation, rows: Ints, seats: Ints) -> Ints:
        if self.bot.policy is GREEDY:  # Compiled code plays it with any number of sets at once.
            tables = states.select(self._in_play.tables, rows)
            return greedy_moves(self.bot.rules, tables, seen["observation"], seen["action_mask"])
        return super().act(seen, rows, seats)

    def bots_for(self, rows: Ints) -> Iterator[tuple[Bot, Ints | slice]]:
        in_play = self._in_play
        self._opponent.keep_only(in_play.numbers)
        groups: dict[Bot, list[int]] = {}
        for place, (row, number) in enumerate(zip(rows.tolist(), in_play.numbers[rows].tolist(), strict=True)):
            groups.setdefault(self._opponent.for_set(number, in_play.rules(row)), []).append(place)
        for bot, places in groups.items():
            yield bot, slice(None) if len(groups) == 1 else np.array(places)
