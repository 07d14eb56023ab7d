"""Finding a bot by its name or its file."""

import os
import pkgutil
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from ..core import registry
from ..core.abilities import HasSecrets
from ..core.contract import Ruleset
from ..io.checks import fold, unknown
from ..io.files import PathLike, read_bytes
from .base import Bot
from .network import NetworkBot, network_bot
from .players import Player, has_memory
from .policy_format import MAX_POLICY_BYTES
from .reading_search import ReadingSearchBot
from .search import SearchBot
from .simple import GreedyBot, RandomBot

SIMPLE_BOTS: dict[str, type[Bot]] = {"random": RandomBot, "greedy": GreedyBot}
UNEXPORTED = (".zip", ".pt", ".pth")
ZIP_SIGNATURE = b"PK\x03\x04"
# `master-v1` is `strong-v1` with search.
SEARCHING, SEARCHED = "master", "strong"


def load_policy(
    policy: PathLike,
    game: str = registry.DEFAULT_GAME,
    *,
    seed: int | None = None,
    deterministic: bool | None = None,
    simulations: int | None = None,
    skill: float | None = None,
    **options: Any,
) -> Bot:
    """A bot for a game with these options.

    Args:
        policy: A shipped bot's name, such as `"strong"`, or the path of an `.onnx` policy file.
        game: The game's name or id.
        seed: Fixes the bot's random choices.
        deterministic: Whether a network takes its best move, rather than sampling. By default its file says.
        simulations: The budget of `master`'s search. Given with a network, it puts that search on top of it.
        skill: From 0 to 1: the share of its moves in which a network plays as well as it can.
    """
    bot = load(policy, registry.ruleset(game, **options), seed, deterministic, simulations)
    if deterministic and isinstance(bot, RandomBot | SearchBot):
        warnings.warn(f"deterministic has no effect on {bot.name}; a seed repeats its moves", stacklevel=2)
    return bot if skill is None else bot.with_skill(skill)


def load(
    policy: PathLike,
    rules: Ruleset,
    seed: int | None = None,
    deterministic: bool | None = None,
    simulations: int | None = None,
) -> Bot:
    if not isinstance(policy, str | os.PathLike):
        raise ValueError(f"a policy is a name or the path of an .onnx file, not {type(policy).__name__}")
    label = os.fspath(policy)
    name = fold(label) if isinstance(policy, str) else ""
    if name in SIMPLE_BOTS:
        if simulations is not None:
            raise ValueError(f"{name} has no value output, so it takes no simulations")
        return SIMPLE_BOTS[name](rules, name, seed)
    shipped = shipped_policies(rules)
    if name in shipped:
        label, path = shipped[name]
    elif name.startswith(f"{SEARCHING}:"):
        path = Path(label.partition(":")[2].strip())
    elif not name or name.endswith((".onnx", *UNEXPORTED)) or os.sep in label or os.path.isfile(label):
        path = Path(label)
    else:
        raise unknown("bot", label, [*SIMPLE_BOTS, *shipped])
    network = network_bot(rules, label, seed, _read_policy(path), deterministic)
    if simulations is not None or (name.startswith(SEARCHING) and path != Path(label)):
        return search_bot(rules, label, seed, network, simulations)
    return network


def search_bot(rules: Ruleset, name: str, seed: int | None, network: NetworkBot, simulations: int | None) -> SearchBot:
    """Search on top of a network. It infers the others' secrets where there are any, but master-v1 never changes."""
    reads_secrets = isinstance(rules, HasSecrets) and name != f"{SEARCHING}-v1"
    return (ReadingSearchBot if reads_secrets else SearchBot)(rules, name, seed, network, simulations)


def _read_policy(path: Path) -> bytes:
    model = read_bytes(path, MAX_POLICY_BYTES)
    if model.startswith(ZIP_SIGNATURE):  # SB3 and torch both save zip archives, which hold pickles.
        raise ValueError(f"{path}: a saved model, not a policy file; turn it into one with `fridgefeast export`")
    return model


def shipped_policies(rules: Ruleset) -> dict[str, tuple[str, Path]]:
    """Each name, such as `strong-v1` or its alias `strong`, with the permanent name and the file.

    A file with a player count in its name was trained for the standard cards alone, and one without plays any cards at
    any count. An alias is the newest version.
    """
    folder = Path(str(resources.files("fridgefeast_policies")), rules.game)
    files = ((re.fullmatch(rf"(\w+)-v(\d+)(-{rules.seats}p)?", path.stem), path) for path in folder.glob("*.onnx"))
    found = {}
    for version, level, path in sorted((int(match[2]), match[1], path) for match, path in files if match):
        for name in (level, SEARCHING) if level == SEARCHED else (level,):
            found[name] = found[f"{name}-v{version}"] = f"{name}-v{version}", path
    return found


def as_bot(bot: Any, rules: Ruleset) -> Player:
    """A name or a path loaded, or an object checked."""
    if isinstance(bot, str | os.PathLike):
        return load(bot, rules)
    if hasattr(bot, "predict") and not hasattr(bot, "act"):
        raise ValueError(f"a {type(bot).__name__} is a model, not a bot; write it to a policy file with export_policy")
    if isinstance(bot, type) or not callable(getattr(bot, "act", None)):
        raise ValueError(f"a bot is a name, a path or an object with act(observation), not {bot!r}")
    if isinstance(bot, Bot) and (bot.rules.id, bot.rules.layout.digest) != (rules.id, rules.layout.digest):
        raise ValueError(f"{bot!r} cannot play {rules.seats}-player {rules.title} with these cards")
    if hasattr(bot, "watch") and not has_memory(bot):
        warnings.warn(f"{bot!r} has no initial_memory, so its watch is never called", stacklevel=3)
    return bot


def load_opponents(opponents: object, rules: Ruleset) -> list[Player]:
    if not isinstance(opponents, Sequence) or isinstance(opponents, str):
        return [as_bot(opponents, rules)]
    if not opponents:
        raise ValueError("opponents is an empty list")
    return [as_bot(opponent, rules) for opponent in opponents]


def names_code(text: str) -> bool:
    """Whether a word on the command line is `module:object`."""
    return (
        re.fullmatch(r"[\w.]{2,}:[\w.]+", text) is not None
        and not text.lower().endswith(".onnx")
        and not text.startswith(f"{SEARCHING}:")
    )


def import_object(text: str) -> Any:
    """Import `module:object`, looking in the working folder too. Only for what the user typed."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        return pkgutil.resolve_name(text)
    except Exception as error:
        raise ValueError(f"cannot import {text!r}: {type(error).__name__}: {error}") from None


def from_command_line(text: str, rules: Ruleset) -> Player:
    """A name, a path, or `module:object` for a bot or for a class or function that makes one."""
    if not names_code(text):
        return load(text, rules)
    found = import_object(text)
    is_maker = isinstance(found, type) or (callable(found) and not hasattr(found, "act"))
    return as_bot(found() if is_maker else found, rules)
