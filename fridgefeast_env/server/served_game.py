"""One game with one card set, and the bots that can play it. A client's word is only ever looked up among them."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..bots.base import Bot
from ..bots.binding import bind
from ..bots.shipped import shipped_policies
from ..bots.simple import SIMPLE_POLICIES
from ..core.abilities import HasPositions
from ..core.completion import Reading, read_loose_view
from ..core.contract import CardSet, Json, Ruleset
from ..io.checks import Names, Parsed, fold, within


class ServedGame:
    """A game and a card set as clients may choose them.

    Attributes:
        name: The card set's name.
        is_extra: Whether it is a shipped set that the operator did not ask for.
        bots: The bots by the number of players, and then by name.
        refusals: Why a bot cannot play, by the number of players and its name.
    """

    def __init__(self, kind: type[HasPositions], name: str, cards: CardSet) -> None:
        self.kind = kind
        self.name = name
        self.cards = cards
        self.written_cards = cards.model_dump(exclude_defaults=True)  # as views hold them
        self.is_extra = False
        self.bots: dict[int, dict[str, Bot]] = {}
        self.refusals: dict[tuple[int, str], ValueError] = {}
        self._shipped: set[str] = set()  # the names whose refusals clients may read; any other's holds a path

    def load_bots(self, entries: Sequence[str]) -> None:
        """Load the operator's `[NAME=]BOT` entries, or else the shipped bots, for each number of players."""
        errors = []
        for seats in self.kind.player_counts:
            try:
                rules = self.rules({"num_players": seats})
            except ValueError as error:  # The cards may be too few for this many players.
                errors.append(error)
            else:
                self.bots[seats] = self._bind_all(entries, rules)
        if not self.bots:
            with within(self.name):
                raise errors[0]
        misfits = {name: bot.misfits[0] for bots in self.bots.values() for name, bot in bots.items() if bot.misfits}
        if misfits:
            cause = next(iter(misfits.values()))
            warnings.warn(f"with the cards {self.name!r}, {', '.join(misfits)} may play badly: {cause}", stacklevel=2)

    def rules(self, options: Json) -> Ruleset:
        return self.kind.create(self.cards, **self.kind.parse_options(options).model_dump())

    def read(self, view: Json, options: Json) -> Reading:
        """A view that is known to be of these cards, which are parsed already. It may leave `options` out."""
        if view.get("cards") is not None:
            view = view | {"cards": None}
        return read_loose_view(self.kind, Parsed(view), options | {"cards": self.cards})

    def policy_name(self, name: str, seats: int) -> str:
        """The name as it is offered."""
        bots = self.bots.get(seats, {})
        if name in bots:
            return name
        if fold(name) in self._shipped and (cause := self.refusals.get((seats, fold(name)))):
            raise ValueError(f"{name} cannot play the cards {self.name!r}: {cause}")
        return Names(bots, "policy").match(name)

    def bot(self, name: str, rules: Ruleset, **settings: Any) -> Bot:
        """A bot for one request, with any of the settings that `bind` takes."""
        name = self.policy_name(name, rules.seats)
        loaded = self.bots[rules.seats][name]
        # Seeding a generator takes as long as running the network, so plain requests share the loaded bot.
        if all(value is None for value in settings.values()) and rules.difference(loaded.rules) is None:
            return loaded
        return bind(loaded, rules, warn=False, **settings)

    def _bind_all(self, entries: Sequence[str], rules: Ruleset) -> dict[str, Bot]:
        shipped = shipped_policies(rules)
        bots = {}
        for name, source in map(name_and_source, entries or [*SIMPLE_POLICIES, *shipped]):
            if source in shipped:
                self._shipped.add(name)
            try:
                bot = bind(source, rules, warn=False)
                if bot.misfits and self.is_extra:
                    raise ValueError(bot.misfits[0])
            except ValueError as error:
                self.refusals[rules.seats, name] = error
            else:
                bots[name] = bot
        return bots


def name_and_source(entry: str) -> tuple[str, str]:
    """`NAME=BOT`, or a bot under its own name; a file's is its stem, so that clients never see a path."""
    if named := re.fullmatch(r"([\w-]+)=(.+)", entry):
        return named[1], named[2]
    return Path(entry).stem, entry
