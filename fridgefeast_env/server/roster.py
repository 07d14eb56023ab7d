"""All that a server offers, and finding the part of it that a request means."""

import json
from collections.abc import Mapping

from ..bots.binding import bind
from ..bots.seats import Seat
from ..core import positions, states
from ..core.contract import STANDARD, Ruleset
from ..core.game import new_game
from ..io.checks import Names, fold, within
from .selection import select
from .served_game import ServedGame, name_and_source
from .settings import ServerSettings

HUMAN = "human"


class Roster:
    def __init__(self, settings: ServerSettings) -> None:
        self._all = select(settings)
        self.games: dict[str, dict[str, ServedGame]] = {}  # by game, then by card set; the first of each is the default
        for served in self._all:
            sets = self.games.setdefault(served.kind.game, {})
            if fold(served.name) in map(fold, sets):
                raise ValueError(f"cards: two sets are named {served.name!r}; give their files different names")
            sets[served.name] = served
            served.load_bots(settings.policy)
        self._names = Names(self.games, "game")
        for entry in settings.policy:
            self._check_offered(name_and_source(entry)[0])

    def defaults(self) -> list[ServedGame]:
        """Each game with its first card set."""
        return [self.find(game) for game in self.games]

    def find(self, game: object, cards: str | None = None) -> ServedGame:
        """A game's card set by its name, or else its first."""
        sets = self._sets_of(game)
        return next(iter(sets.values())) if cards is None else sets[Names(sets, "card set").match(cards)]

    def for_view(self, view: object) -> ServedGame:
        """A view that holds no cards is of the standard set if that is loaded, and else of the first."""
        if not isinstance(view, Mapping):
            raise ValueError(f"view: should be an entry with keys, not {type(view).__name__}")
        if "game" not in view:
            raise ValueError("view: game: this key is missing")
        sets, written = self._sets_of(view["game"]), view.get("cards")
        first = next(iter(sets.values()))
        if written is None:
            return sets.get(STANDARD, first)
        for served in sets.values():
            if written == served.written_cards:
                return served
        with within("view: cards"):
            if not isinstance(written, Mapping):
                raise ValueError("this must be a whole card set, or be left out")
            digest = first.kind.read_cards(written).digest
            for served in sets.values():
                if served.cards.digest == digest:
                    return served
            raise ValueError(f"this server has not loaded these cards; it has {', '.join(sets)}")

    def for_rules(self, rules: Ruleset) -> ServedGame | None:
        sets = self.games.get(rules.game, {}).values()
        return next((served for served in sets if served.cards.digest == rules.cards.digest), None)

    def largest_cards(self) -> int:
        """The most bytes that a loaded card set takes as JSON."""
        return max(len(json.dumps(served.cards.model_dump(), indent=4)) for served in self._all)

    def warm_up(self) -> None:
        """Compile or load what a request needs, so that the first is as quick as the rest."""
        for served in self.defaults():
            rules = served.rules({"num_players": min(served.bots)})
            start = new_game(rules, 0)
            positions.read_view(type(rules), start.view(0), {})
            bots = [bind("greedy", rules), *served.bots[rules.seats].values()]
            for bot in {bot.name: bot for bot in bots}.values():
                start.resample(start.player).step(Seat(bot, start.player).act(start))
            states.results(rules, start.record)

    def _check_offered(self, name: str) -> None:
        """A bot that the operator listed must play something."""
        if not any(name in bots for served in self._all for bots in served.bots.values()):
            first = self._all[0]
            raise first.refusals[min(first.bots), name]

    def _sets_of(self, game: object) -> dict[str, ServedGame]:
        if isinstance(game, str) and game not in self.games:
            game = next((name for name in self.games if self.find(name).kind.id == fold(game)), game)
        return self.games[self._names.match(game)]
