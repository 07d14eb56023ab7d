"""The games, card sets and policies that the operator loaded. A client's word is only ever looked up here."""

import copy
import json
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Any

from ..bots.base import Bot
from ..bots.binding import bind
from ..bots.seats import Seat
from ..bots.shipped import shipped_policies
from ..bots.simple import SIMPLE_POLICIES
from ..core import positions, registry, states
from ..core.abilities import HasPositions, ability_of
from ..core.completion import Reading, read_loose_view
from ..core.contract import CardSet, Json, Ruleset
from ..core.game import new_game
from ..io.checks import Names, fold, within
from .settings import ServerSettings

HUMAN = "human"
STANDARD = "standard"


class Offer:
    """One game with one card set, and the bots that can play it."""

    def __init__(self, kind: type[HasPositions], name: str, cards: CardSet) -> None:
        self.kind = kind
        self.name = name
        self.cards = cards
        self.written_cards = cards.model_dump(exclude_defaults=True)  # as views hold them
        self.is_extra = False  # a shipped set that the operator did not ask for
        self.bots: dict[int, dict[str, Bot]] = {}  # by the number of players
        self.unfit: dict[tuple[int, str], str] = {}  # why a shipped bot cannot play, by the players and its name

    def rules(self, options: Json) -> Ruleset:
        return self.kind.create(self.cards, **self.kind.parse_options(options).model_dump())

    def usual_rules(self) -> Ruleset:
        """With the default options, for the fewest players."""
        return self.rules({"num_players": min(self.bots)})

    def read(self, view: Json, options: Json) -> Reading:
        """A view that is known to be of these cards, which are parsed already. It may leave `options` out."""
        if view.get("cards") is not None:
            view = view | {"cards": None}
        return read_loose_view(self.kind, view, options | {"cards": self.cards})

    def policy_name(self, name: str, seats: int) -> str:
        bots = self.bots.get(seats, {})
        if name not in bots and (cause := self.unfit.get((seats, fold(name)))):
            raise ValueError(f"{name} cannot play the cards {self.name!r}: {cause}")
        return name if name in bots else Names(bots, "policy").match(name)

    def bot(self, name: str, rules: Ruleset, seed: int | None, skill: float | None = None) -> Bot:
        """A copy of a loaded bot, for one request to use."""
        name = self.policy_name(name, rules.seats)
        loaded = self.bots[rules.seats][name]
        # Seeding a generator takes as long as running the network, so requests with no seed share the loaded bot's.
        is_shared = seed is None and rules.options == loaded.rules.options
        bot = copy.copy(loaded) if is_shared else bind(loaded, rules, seed=seed, warn=False)
        return bot if skill is None else bot.with_skill(skill)


class Roster:
    def __init__(self, settings: ServerSettings) -> None:
        self.offers: dict[str, dict[str, Offer]] = {}  # by game, then by card set; the first of each is the default
        for offer in _offers(settings):
            offers = self.offers.setdefault(offer.kind.game, {})
            if fold(offer.name) in map(fold, offers):
                raise ValueError(f"cards: two sets are named {offer.name!r}; give their files different names")
            offers[offer.name] = offer
        self._games = Names(self.offers, "game")
        refusals: dict[str, ValueError] = {}
        for offer in self.all_offers():
            _load_bots(offer, settings.policy, refusals)
        offered = {name for offer in self.all_offers() for bots in offer.bots.values() for name in bots}
        for entry in settings.policy:
            if _name_and_source(entry)[0] not in offered:
                raise refusals[entry]

    def all_offers(self) -> list[Offer]:
        return [offer for offers in self.offers.values() for offer in offers.values()]

    def default_offers(self) -> list[Offer]:
        return [self.offer(game) for game in self.offers]

    def offer(self, game: object, cards: str | None = None) -> Offer:
        """A game's card set by its name, or else its first."""
        offers = self._offers_of(game)
        return next(iter(offers.values())) if cards is None else offers[Names(offers, "card set").match(cards)]

    def offer_for_view(self, view: object) -> Offer:
        """A view that holds no cards is of the standard set if that is loaded, and else of the first."""
        if not isinstance(view, Mapping):
            raise ValueError(f"view: should be an entry with keys, not {type(view).__name__}")
        if "game" not in view:
            raise ValueError("view: game: this key is missing")
        offers, written = self._offers_of(view["game"]), view.get("cards")
        first = next(iter(offers.values()))
        if written is None:
            return offers.get(STANDARD, first)
        for offer in offers.values():
            if written == offer.written_cards:
                return offer
        with within("view: cards"):
            if not isinstance(written, Mapping):
                raise ValueError("this must be a whole card set, or be left out")
            digest = first.kind.read_cards(written).digest
            for offer in offers.values():
                if offer.cards.digest == digest:
                    return offer
            raise ValueError(f"this server has not loaded these cards; it has {', '.join(offers)}")

    def offer_for_rules(self, rules: Ruleset) -> Offer | None:
        offers = self.offers.get(rules.game, {}).values()
        return next((offer for offer in offers if offer.cards.digest == rules.cards.digest), None)

    def largest_cards(self) -> int:
        """The most bytes that a loaded card set takes as JSON."""
        return max(len(json.dumps(offer.cards.model_dump(), indent=4)) for offer in self.all_offers())

    def warm_up(self) -> None:
        """Compile or load what a request needs, so that the first is as quick as the rest."""
        for offer in self.default_offers():
            rules = offer.usual_rules()
            start = new_game(rules, 0)
            positions.read_view(type(rules), start.view(0), {})
            for bot in {bind("greedy", rules), *offer.bots[rules.seats].values()}:
                action = Seat(bot, start.player).act(start)
                start.resample(start.player).step(action)
            states.results(rules, start.record)

    def _offers_of(self, game: object) -> dict[str, Offer]:
        if isinstance(game, str) and game not in self.offers:
            game = next((name for name in self.offers if self.offer(name).kind.id == fold(game)), game)
        return self.offers[self._games.match(game)]


def _offers(settings: ServerSettings) -> list[Offer]:
    """Each card set, with the game that it is for: those that the operator listed, and then the shipped ones."""
    named = [ability_of(registry.ruleset_type(game), HasPositions) for game in settings.game]
    kinds = list(dict.fromkeys(named)) or _registered_games()
    standard = {kind: Offer(kind, STANDARD, kind.standard_cards()) for kind in kinds}
    offers: list[Offer] = []
    for source in settings.cards:
        offers += standard.values() if _is_standard(source) else [_read_cards(kinds, source)]
    if not named:
        in_use = [offer.kind for offer in offers if offer is not standard[offer.kind]]
        others = [] if in_use and settings.only_cards else kinds
        kinds = list(dict.fromkeys(in_use + others))
    offers += [standard[kind] for kind in kinds if all(offer.kind is not kind for offer in offers)]
    if not settings.only_cards:
        taken = {(offer.kind, fold(offer.name)) for offer in offers}
        for offer in [*standard.values(), *_shipped_offers(kinds)]:
            if (offer.kind, offer.name) not in taken:
                offer.is_extra = True
                offers.append(offer)
    return [offer for kind in kinds for offer in offers if offer.kind is kind]


def _shipped_offers(kinds: list[type[HasPositions]]) -> list[Offer]:
    offers = []
    for path in sorted(Path(str(resources.files("fridgefeast_configs")), "cards").glob("*.toml")):
        with suppress(ValueError):  # It is for a game that is not served.
            offers.append(_read_cards(kinds, str(path)))
    return offers


def _is_standard(source: str | Json) -> bool:
    return isinstance(source, str) and fold(source) == STANDARD


def _registered_games() -> list[type[HasPositions]]:
    """Every game that has views. A faulty one from another package must not keep the rest from being served."""
    kinds = []
    for id in registry.game_ids():
        try:
            kind = registry.ruleset_type(id)
        except ValueError as error:
            warnings.warn(f"a game is not served: {error}", stacklevel=2)
        else:
            if issubclass(kind, HasPositions):
                kinds.append(kind)
    return kinds


def _read_cards(kinds: list[type[HasPositions]], source: str | Json) -> Offer:
    """The set, for the first game that reads it. If none does, the error is that of a game that knows its keys."""
    refusals = []
    for kind in kinds:
        try:
            cards = kind.read_cards(source)
        except ValueError as error:
            refusals.append(error)
        else:
            return Offer(kind, Path(source).stem if isinstance(source, str) else cards.name, cards)
    raise min(refusals, key=lambda error: "unknown key" in str(error) or "fixed set" in str(error))


def _load_bots(offer: Offer, entries: list[str], refusals: dict[str, ValueError]) -> None:
    for seats in offer.kind.player_counts:
        with suppress(ValueError):  # The operator's cards may be too few for this many players.
            offer.bots[seats] = _fitting_bots(offer, offer.rules({"num_players": seats}), entries, refusals)
    if not offer.bots:
        with within(offer.name):
            offer.rules({"num_players": offer.kind.player_counts[0]})


def _fitting_bots(offer: Offer, rules: Ruleset, entries: list[str], refusals: dict[str, ValueError]) -> dict[str, Bot]:
    shipped = shipped_policies(rules)
    bots: dict[str, Bot] = {}
    by_source: dict[str, Bot] = {}
    on_warning: Any = "error" if offer.is_extra else None if entries else "ignore"
    for entry in entries or [*SIMPLE_POLICIES, *shipped]:
        name, source = _name_and_source(entry)
        source = shipped.get(source, (source,))[0]
        try:
            with warnings.catch_warnings(action=on_warning, category=UserWarning):
                bots[name] = by_source[source] = by_source.get(source) or bind(source, rules)
        except (ValueError, UserWarning) as error:
            refusals.setdefault(entry, ValueError(error))
            if source in shipped:  # Any other's error holds its path.
                offer.unfit[rules.seats, fold(name)] = str(error)
    return bots


def _name_and_source(entry: str) -> tuple[str, str]:
    """`NAME=BOT`, or a bot under its own name; a file's is its stem, so that clients never see a path."""
    if named := re.fullmatch(r"([\w-]+)=(.+)", entry):
        return named[1], named[2]
    return Path(entry).stem, entry
