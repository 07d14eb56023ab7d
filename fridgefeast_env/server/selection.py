"""Which games and card sets a server offers, as its settings say."""

import warnings
from importlib import resources
from pathlib import Path

from ..core import registry
from ..core.abilities import HasPositions, ability_of
from ..core.card_files import game_of
from ..core.contract import STANDARD, Json
from ..io.checks import fold
from .served_game import ServedGame
from .settings import ServerSettings

Kinds = list[type[HasPositions]]


def select(settings: ServerSettings) -> list[ServedGame]:
    """Each game's card sets together: first those that the operator listed, and then the shipped ones."""
    named = [ability_of(registry.ruleset_type(game), HasPositions) for game in settings.game]
    kinds = list(dict.fromkeys(named)) or _registered_games()
    standard = {kind: ServedGame(kind, STANDARD, kind.standard_cards()) for kind in kinds}
    chosen: list[ServedGame] = []
    for source in settings.cards:
        chosen += standard.values() if _is_standard(source) else [_read(kinds, source)]
    if not named:
        with_own_cards = [served.kind for served in chosen if served is not standard[served.kind]]
        others = [] if with_own_cards and settings.only_cards else kinds
        kinds = list(dict.fromkeys(with_own_cards + others))
    chosen += [standard[kind] for kind in kinds if all(served.kind is not kind for served in chosen)]
    if not settings.only_cards:
        taken = {(served.kind, fold(served.name)) for served in chosen}
        for served in [*standard.values(), *_shipped(kinds)]:
            if (served.kind, served.name) not in taken:
                served.is_extra = True
                chosen.append(served)
    return [served for kind in kinds for served in chosen if served.kind is kind]


def _is_standard(source: str | Json) -> bool:
    return isinstance(source, str) and fold(source) == STANDARD


def _registered_games() -> Kinds:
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


def _shipped(kinds: Kinds) -> list[ServedGame]:
    paths = sorted(Path(str(resources.files("fridgefeast_configs")), "cards").glob("*.toml"))
    games = [kind.game for kind in kinds]
    return [_read(kinds, str(path)) for path in paths if game_of(path) in games]


def _read(kinds: Kinds, source: str | Json) -> ServedGame:
    """A set that is for none of these games is given to the first, which says what is wrong with it."""
    game = game_of(source)
    kind = next((kind for kind in kinds if kind.game == game), kinds[0])
    cards = kind.read_cards(source)
    return ServedGame(kind, Path(source).stem if isinstance(source, str) else cards.name, cards)
