"""The networks that come with the package, by name."""

import functools
import re
from importlib import resources
from pathlib import Path

from ..core.contract import Ruleset
from ..io.checks import fold, unknown
from .base import Bot, Policy, Settings
from .network import FilePolicy
from .search_policy import SearchPolicy
from .simple import SIMPLE_POLICIES

# `master-v1` is `strong-v1` with search.
SEARCHING, SEARCHED = "master", "strong"


class ShippedPolicy(Policy):
    """A name, whose file depends on the game and the number of players."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.searches = fold(name).startswith(SEARCHING)

    def bind(self, rules: Ruleset, settings: Settings) -> Bot:
        shipped = shipped_policies(rules)
        if fold(self.name) not in shipped:
            raise unknown("bot", self.name, [*SIMPLE_POLICIES, *shipped])
        name, path = shipped[fold(self.name)]
        bot = _read(name, _tuned_files(path).get(rules.cards.digest, path)).bind(rules, settings)
        bot.policy = self
        return bot


def shipped_policies(rules: Ruleset) -> dict[str, tuple[str, Path]]:
    """Each name, such as `strong-v1` or its alias `strong`, with the permanent name and the file.

    A file with a player count in its name was trained for the standard cards alone, and one without plays any cards at
    any count. An alias is the newest version.
    """
    return dict(_shipped(rules.game, rules.seats))


@functools.cache
def _shipped(game: str, seats: int) -> dict[str, tuple[str, Path]]:
    folder = Path(str(resources.files("fridgefeast_policies")), game)
    files = ((re.fullmatch(rf"(\w+)-v(\d+)(-{seats}p)?", path.stem), path) for path in folder.glob("*.onnx"))
    found = {}
    for version, level, path in sorted((int(match[2]), match[1], path) for match, path in files if match):
        for name in (level, SEARCHING) if level == SEARCHED else (level,):
            found[name] = found[f"{name}-v{version}"] = f"{name}-v{version}", path
    return found


@functools.cache
def _read(name: str, path: Path) -> Policy:
    network = FilePolicy.read(path, name)
    return SearchPolicy(network) if name.startswith(SEARCHING) else network


@functools.cache
def _tuned_files(path: Path) -> dict[str, Path]:
    """The same network's weights for particular card sets, such as `strong-v3-for-party.onnx`, by the set's digest."""
    files = path.parent.glob(f"{path.stem}-for-*.onnx")
    return {FilePolicy.read(file, file.stem).cards_digest(): file for file in files}
