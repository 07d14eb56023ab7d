"""The card sets that an env deals from, and which of them is in play in each of its games."""

import weakref
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np

from ..engine.arrays import Ints
from ..io.checks import is_sequence, whole_number, within
from ..io.files import Source
from .contract import Json, Ruleset

FUNCTION_SETS = 1 << 32  # how many sets a function stands for

Cards = Source | None
ManyCards = Cards | Sequence[Cards] | Callable[[int], Cards]  # what an env's `cards` takes


class CardSets:
    """One game's rules with each of some card sets, which share a layout. A set is known by its number.

    Attributes:
        rules: The rules with set 0. Their options, layout and actions are those of every set.
        count: How many sets there are.
        is_many: Whether `cards` was a list or a function, even a list of one.
        is_endless: Whether it was a function. Its sets are made when they are drawn, and kept while they are in use.
    """

    def __init__(self, kind: type[Ruleset], cards: ManyCards | Ruleset, options: Json) -> None:
        self._kind = kind
        self._options = options
        self._function = cards if callable(cards) else None
        self._made = weakref.WeakValueDictionary[int, Ruleset]()
        self.is_endless = self._function is not None
        self.is_many = self.is_endless or is_sequence(cards)
        if self.is_many:
            kind.parse_options(options)  # A fault in them is no set's.
        if callable(cards):
            self.rules = self._read(cards(0), "cards(0)")
            self._listed = [self.rules]
        elif is_sequence(cards):
            if len(cards) == 0:
                raise ValueError("cards is an empty list")
            self.rules = self._read(cards[0], "cards[0]")
            self._listed = [self.rules]
            self._listed += [self._read_alike(cards[number], f"cards[{number}]") for number in range(1, len(cards))]
        else:
            self.rules = cards if isinstance(cards, Ruleset) else kind.create(cast(Cards, cards), **options)
            self._listed = [self.rules]
        self.count = FUNCTION_SETS if self.is_endless else len(self._listed)

    def __getitem__(self, number: int) -> Ruleset:
        if self._function is None or number == 0:
            return self._listed[number]
        rules = self._made.get(number)
        if rules is None:
            rules = self._made[number] = self._read_alike(self._function(number), f"cards({number})")
        return rules

    def checked_number(self, number: object) -> int:
        return whole_number(number, "card_set", 0, self.count - 1)

    def cards_of(self, number: object) -> Json:
        """One set, as a new mapping that `cards=` takes."""
        return self[self.checked_number(number)].cards.model_dump()

    def number_of(self, rules: Ruleset) -> int | None:
        """The first listed set that has the same cards."""
        return next((number for number, own in enumerate(self._listed) if own.cards.digest == rules.cards.digest), None)

    def _read(self, cards: Cards, label: str) -> Ruleset:
        with within(label):
            return self._kind.create(cards, **self._options)

    def _read_alike(self, cards: Cards, label: str) -> Ruleset:
        rules = self._read(cards, label)
        difference = _difference(rules, self.rules)
        if difference:
            advice = "An env's sets must have the same sizes, as those of random_cards(seed, same_layout=True) do"
            raise ValueError(f"{label} has another layout than the first set: {difference}. {advice}")
        return rules

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_made": dict(self._made)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_made": weakref.WeakValueDictionary(state["_made"])}


def read_sets(kind: type[Ruleset], options: Json) -> CardSets:
    """Check what a user passed as an env's game options."""
    options = dict(options)
    return CardSets(kind, options.pop("cards", None), options)


def as_sets(rules: Ruleset | CardSets) -> CardSets:
    return rules if isinstance(rules, CardSets) else CardSets(type(rules), rules, {})


def _difference(rules: Ruleset, first: Ruleset) -> str | None:
    if len(rules.layout.parts) != len(first.layout.parts):
        return f"its observation has {len(rules.layout.parts)} parts, not {len(first.layout.parts)}"
    for part, expected in zip(rules.layout.parts, first.layout.parts, strict=True):
        if part.shape != expected.shape:
            return f"the part {part.name!r} has the shape {part.shape}, not {expected.shape}"
        if (part.name, part.scale, part.low, part.high) != (expected.name, expected.scale, expected.low, expected.high):
            return f"the part {part.name!r} has another name, scale or range"
    if rules.num_actions != first.num_actions:
        return f"it has {rules.num_actions} actions, not {first.num_actions}"
    return None


class SetsInPlay:
    """Each game's card set.

    Attributes:
        numbers: Each game's set, (games,).
        tables: What compiled code takes: a record for each game, or a single one if there is only one set.
    """

    def __init__(self, sets: CardSets, games: int) -> None:
        self.sets = sets
        self.numbers = np.zeros(games, np.int64)
        self.tables = np.zeros(games, sets.rules.tables_dtype) if sets.is_many else sets.rules.tables
        self._rules = [sets.rules] * (games if sets.is_many else 1)

    def rules(self, row: int) -> Ruleset:
        return self._rules[row if self.sets.is_many else 0]

    def change(self, rows: Ints, numbers: Ints) -> None:
        """Give some games other sets. Deal them next."""
        chosen = [self.sets[number] for number in numbers.tolist()]
        self.numbers[rows] = numbers
        for row, rules in zip(rows.tolist(), chosen, strict=True):
            self._rules[row] = rules
        # As plain bytes they copy many times faster than field by field.
        as_bytes = self.tables.view(np.uint8).reshape(len(self.tables), -1)
        new = np.frombuffer(b"".join(rules.tables.tobytes() for rules in chosen), np.uint8)
        as_bytes[rows] = new.reshape(len(rows), self.tables.itemsize)
