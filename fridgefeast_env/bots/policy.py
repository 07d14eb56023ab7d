"""Finding the policy that a name, a path, an object or a mixture stands for."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core.contract import Ruleset
from ..io.checks import fold
from ..io.files import PathLike
from ..io.imports import import_object, looks_like_code
from .base import Bot, Policy, Settings
from .mixture import Mixture
from .network import FilePolicy
from .search_policy import SearchPolicy
from .shipped import SEARCHING, ShippedPolicy, shipped_policies
from .simple import SIMPLE_POLICIES
from .url_bot import UrlBot, is_url
from .user_bot import Player, UserPolicy

Source = PathLike | Player | Policy | Mapping[Any, float]
SAVED_MODELS = (".zip", ".pt", ".pth")


def resolve(source: Source, rules: Ruleset, *, code: bool = False, urls: bool = False) -> tuple[Policy, Settings]:
    """The policy, with the settings that come with it. `rules` only say which game's bots are meant.

    Args:
        source: A shipped bot's name, a policy file's path, a policy, a bot, a user's object, or weights by any of them.
        code: Whether text may be `module:object`, for a bot or for a class or function that makes one.
        urls: Whether text may be a URL. Only what the user has typed or passed in a call may be.
    """
    if isinstance(source, Bot):
        if source.rules.id != rules.id:
            raise ValueError(f"{source!r} cannot play {rules.title}")
        return source.policy, source.settings
    if code and isinstance(source, str) and names_code(source):
        return resolve(_made(import_object(source)), rules)
    policy: Policy
    if isinstance(source, Policy):
        policy = source
    elif isinstance(source, str) and is_url(source):
        if not urls:
            raise ValueError(f"{source}: a URL is a bot only in an evaluation, in the arena, or as an env's opponent")
        policy = UserPolicy(UrlBot(source).answering())
    elif isinstance(source, str | os.PathLike):
        policy = _named(source, rules)
    elif isinstance(source, Mapping) and not hasattr(source, "act"):
        policy = Mixture([(*resolve(part, rules, code=code, urls=urls), weight) for part, weight in source.items()])
    else:
        policy = UserPolicy(source)
    return policy, Settings()


def names_code(text: str) -> bool:
    """Whether text is `module:object`, and not a search on a file."""
    return looks_like_code(text) and not text.lower().endswith(".onnx") and not text.startswith(f"{SEARCHING}:")


def _made(found: Any) -> Any:
    is_maker = isinstance(found, type) or (callable(found) and not hasattr(found, "act"))
    return found() if is_maker else found


def _named(source: PathLike, rules: Ruleset) -> Policy:
    label = os.fspath(source)
    name = fold(label) if isinstance(source, str) else ""
    if name in SIMPLE_POLICIES:
        return SIMPLE_POLICIES[name]
    if name.startswith(f"{SEARCHING}:"):
        return SearchPolicy(FilePolicy.read(Path(label.partition(":")[2].strip()), label))
    is_path = not name or name.endswith((".onnx", *SAVED_MODELS)) or os.sep in label or os.path.isfile(label)
    if is_path and name not in shipped_policies(rules):
        return FilePolicy.read(Path(label), label)
    return ShippedPolicy(label)
