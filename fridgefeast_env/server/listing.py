"""What `GET /v1/policies` says of each game: its bots, its options and its card sets."""

import re

from ..bots.base import Bot
from ..core.abilities import HasPage
from ..core.contract import Json, Ruleset
from .roster import Roster
from .served_game import ServedGame

DESCRIPTIONS = {
    "random": "Plays any legal move, with no plan at all.",
    "greedy": "Follows a fixed rule that takes what looks best now, and does not look ahead.",
    "easy": "A small network that was trained briefly, for a first game.",
    "medium": "A network that plays soundly, and still makes mistakes.",
    "strong": "The strongest network, which answers at once.",
    "master": "The strongest network with a search before each move, and the hardest to beat.",
}


def listing(roster: Roster) -> Json:
    return {game: _game(list(sets.values())) for game, sets in roster.games.items()}


def _game(sets: list[ServedGame]) -> Json:
    kind = sets[0].kind
    bots = {name: bot for served in sets for bots in served.bots.values() for name, bot in bots.items()}
    return {
        "title": kind.title,
        "page": issubclass(kind, HasPage),
        "policies": _policies(sets[0]),
        "bots": {name: _bot(name, bot, bots) for name, bot in bots.items()},
        "options": _options(kind),
        "cards": {served.name: {"policies": _policies(served)} for served in sets},
    }


def _policies(served: ServedGame) -> Json:
    return {str(seats): list(bots) for seats, bots in served.bots.items()}


def _bot(name: str, bot: Bot, offered: dict[str, Bot]) -> Json:
    """A bot's own name may be a path, so it is shown only if it is also a name on offer."""
    return {
        "description": _description(bot, offered),
        "skill": bot.has_skill,
        "alias_of": bot.name if bot.name != name and bot.name in offered else None,
    }


def _description(bot: Bot, offered: dict[str, Bot]) -> str:
    level = re.sub(r"-v\d+$", "", bot.name)
    if level not in DESCRIPTIONS:
        search = ", with a search before each move" if bot.searches else ""
        return f"A network that the server's operator loaded{search}."
    if offered.get(level, bot).name != bot.name:
        return f"Another version of {level}, under a name that never changes."
    return DESCRIPTIONS[level]


def _options(kind: type[Ruleset]) -> Json:
    """Every option but the number of players, which a new game takes from its list of players."""
    schemas = kind.options_model.model_json_schema()["properties"]
    options = {
        key: {"type": "any", "description": schema.get("title", key)}
        | {
            word: schema[word]
            for word in ("type", "default", "minimum", "maximum", "enum", "description")
            if word in schema
        }
        for key, schema in schemas.items()
        if key != "num_players"
    }
    options["first_player"] |= {"type": "seat", "description": 'The seat that starts, or "random".'}
    return options
