"""The games and policies that the operator loaded. A client's word is only ever looked up here."""

import re
import warnings
from pathlib import Path
from typing import Any

from ..bots.base import Bot
from ..bots.loading import SIMPLE_BOTS, load, shipped_policies
from ..core import positions, registry, states
from ..core.abilities import HasPage, ability_of
from ..core.contract import Json, Ruleset
from ..core.game import new_game
from ..documents.checks import Names
from ..engine.record import MAX_SEATS
from .settings import ServerSettings

HUMAN = "human"


class Roster:
    def __init__(self, settings: ServerSettings) -> None:
        only_one = settings.game is not None or settings.cards is not None
        games = [settings.game or registry.DEFAULT_GAME] if only_one else registry.GYMNASIUM_IDS
        self.kinds = {kind.name: ability_of(kind, HasPage) for kind in map(registry.ruleset_type, games)}
        self.cards = {name: kind.create(settings.cards).cards for name, kind in self.kinds.items()}
        self._games = Names(self.kinds, "game")
        self._bots: dict[tuple[str, int], dict[str, Bot]] = {}
        refusals: dict[str, ValueError] = {}
        for game in self.kinds:
            for seats in range(2, MAX_SEATS + 1):
                try:
                    rules = self.rules(game, {"num_players": seats})
                except ValueError:  # The operator's cards are too few for this many players.
                    continue
                self._bots[game, seats] = self._load(rules, settings.policy, refusals)
        offered = {name for bots in self._bots.values() for name in bots}
        for entry in settings.policy:
            if _name_and_source(entry)[0] not in offered:
                raise refusals[entry]

    def _load(self, rules: Ruleset, entries: list[str], refusals: dict[str, ValueError]) -> dict[str, Bot]:
        """Every entry that fits these rules."""
        bots, loaded = {}, dict[str, Bot]()
        for entry in entries or [*SIMPLE_BOTS, *shipped_policies(rules)]:
            name, source = _name_and_source(entry)
            source = shipped_policies(rules).get(source, (source,))[0]
            try:
                with warnings.catch_warnings(action=None if entries else "ignore"):
                    bots[name] = loaded[source] = loaded.get(source) or load(source, rules)
            except ValueError as error:
                refusals.setdefault(entry, error)
        return bots

    def kind(self, game: Any) -> type[HasPage]:
        return self.kinds[self._games.match(game)]

    def rules(self, game: Any, options: Json) -> Ruleset:
        kind = self.kind(game)
        return kind.create(self.cards[kind.name], **kind.parse_options(options).model_dump())

    def bot(self, name: str, rules: Ruleset, seed: int | None) -> Bot:
        bots = self._bots.get((rules.name, rules.seats), {})
        return bots[name if name in bots else Names(bots, "policy").match(name)].fork(rules, seed)

    def listing(self) -> Json:
        games: Json = {name: {"title": kind.title, "policies": {}} for name, kind in self.kinds.items()}
        for (game, seats), bots in self._bots.items():
            games[game]["policies"][str(seats)] = list(bots)
        return games

    def warm_up(self) -> None:
        """Compile or load what a request needs, so that the first is as quick as the rest."""
        for game in self.kinds:
            rules = self.rules(game, {})
            start = new_game(rules, 0)
            positions.read_view(type(rules), start.view(0), {})
            start.resample(0).step(load("greedy", rules).act(start.observe(start.player)))
            states.results(rules, start.record)


def _name_and_source(entry: str) -> tuple[str, str]:
    """`NAME=BOT`, or a bot under its own name; a file's is its stem, so that clients never see a path."""
    if named := re.fullmatch(r"([\w-]+)=(.+)", entry):
        return named[1], named[2]
    return Path(entry).stem, entry
