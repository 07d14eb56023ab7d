"""Opponents in an env with many card sets, which play each game by its own cards."""

from collections.abc import Iterator

import numpy as np

from ..core import seeds, states
from ..core.card_sets import CardSets, SetsInPlay
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..core.states import Observation
from ..engine.arrays import Ints
from . import players
from .base import Bot
from .loading import as_bot, load_opponents
from .players import Player
from .seated import Seated
from .simple import GreedyBot


class Fits:
    """One opponent, with a bot for each card set that it has met. It stands where a bot would in a list of them."""

    def __init__(self, bot: Player) -> None:
        self.bot = bot
        self.act = bot.act
        self._fits: dict[int, Player] = {}
        self._seeded: set[int] = set()
        self._seeds = seeds.generator(None, Stream.CARDS)

    def reset(self, seed: int | None = None) -> None:
        """Each set's bot gets a seed that follows from this one, when it next plays."""
        if seed is not None:
            players.reseed(self.bot, seed)
        self._seeded.clear()
        self._seeds = seeds.generator(seed, Stream.CARDS)

    def fit(self, number: int, rules: Ruleset) -> Player:
        """The bot for the set with this number and these rules."""
        if number not in self._seeded:
            if number not in self._fits:
                self._fits[number] = self._make(rules)
            if self._fits[number] is not self.bot:
                players.reseed(self._fits[number], int(self._seeds.integers(1 << 32)))
            self._seeded.add(number)
        return self._fits[number]

    def keep_only(self, numbers: Ints) -> None:
        """Let go of other sets' bots, once there are many."""
        if len(self._fits) > 2 * len(numbers):
            self._seeded &= set(numbers.tolist())
            self._fits = {number: self._fits[number] for number in self._seeded}

    def _make(self, rules: Ruleset) -> Player:
        bot = self.bot
        if not hasattr(bot, "for_cards"):
            return bot.refit(rules) if isinstance(bot, Bot) else bot
        fit = bot.for_cards(rules.cards.model_dump())
        if isinstance(fit, type) or not callable(getattr(fit, "act", None)):
            raise ValueError(f"the for_cards(cards) of {bot!r} must return a bot, not {fit!r}")
        if _manner(fit) != _manner(bot):
            raise ValueError(f"the bots from for_cards of {bot!r} must be like it in batched, initial_memory and watch")
        return as_bot(fit, rules)


def _manner(bot: Player) -> tuple[bool, bool, bool]:
    return players.is_batched(bot), players.has_memory(bot), players.watches(bot)


def opponents_for(opponents: object, sets: CardSets) -> list[Player]:
    """Load what a user passed as an env's opponents."""
    bots = load_opponents(opponents, sets.rules)
    if not sets.is_many:
        return bots
    return [Fits(bot) if isinstance(bot, Bot) or hasattr(bot, "for_cards") else bot for bot in bots]


class SeatedFits(Seated):
    """An opponent at many games with many sets. Each of its bots is asked once, for all the games that it plays."""

    def __init__(self, fits: Fits, in_play: SetsInPlay) -> None:
        super().__init__(fits.bot, len(in_play.numbers), in_play.sets.rules.seats)
        self._fits = fits
        self._in_play = in_play

    def act(self, seen: Observation, rows: Ints, seats: Ints) -> Ints:
        if type(self.bot) is GreedyBot:  # Compiled code plays it with any number of sets at once.
            tables = states.select(self._in_play.tables, rows)
            return self.bot.choose_by_tables(tables, seen["observation"], seen["action_mask"])
        return super().act(seen, rows, seats)

    def bots_for(self, rows: Ints) -> Iterator[tuple[Player, Ints | slice]]:
        in_play = self._in_play
        if in_play.sets.is_endless:
            self._fits.keep_only(in_play.numbers)
        groups: dict[int, tuple[Player, list[int]]] = {}
        for place, (row, number) in enumerate(zip(rows.tolist(), in_play.numbers[rows].tolist(), strict=True)):
            bot = self._fits.fit(number, in_play.rules(row))
            groups.setdefault(id(bot), (bot, []))[1].append(place)
        for bot, places in groups.values():
            yield bot, slice(None) if len(groups) == 1 else np.array(places)


def seat(bot: Player, in_play: SetsInPlay) -> Seated:
    """One of `opponents_for`, seated at a table's games."""
    if isinstance(bot, Fits):
        return SeatedFits(bot, in_play)
    return Seated(bot, len(in_play.numbers), in_play.sets.rules.seats)
