"""The one way to get something that plays. Every entry point binds what it is given, so a name and an object agree."""

import warnings
from typing import Any

from ..core import registry
from ..core.contract import Json, Ruleset
from ..io.checks import true_or_false
from .base import Bot, Settings
from .policy import Source, resolve
from .search_policy import SearchPolicy
from .simple import RANDOM
from .skill import checked_skill


def load_policy(
    policy: Source,
    game: str = registry.DEFAULT_GAME,
    *,
    seed: int | None = None,
    deterministic: bool | None = None,
    simulations: int | None = None,
    skill: float | None = None,
    **options: Any,
) -> Bot:
    """A bot for a game with these options. Wherever it is sent to play, it is fitted to the cards and options there.

    Args:
        policy: A shipped bot's name, such as `"strong"`, the path of an `.onnx` policy file, or a URL.
        game: The game's name or id.
        seed: Fixes the bot's random choices.
        deterministic: Whether a network takes its best move, rather than sampling. By default its file says.
        simulations: The budget of `master`'s search. Given with a network, it puts that search on top of it.
        skill: From 0 to 1: the share of its moves in which a network plays as well as it can.
        **options: The game's options, such as `num_players` and `cards`.
    """
    rules = registry.ruleset(game, **options)
    bot = bind(policy, rules, seed=seed, skill=skill, simulations=simulations, deterministic=deterministic, urls=True)
    if deterministic and (bot.searches or bot.policy is RANDOM):
        warnings.warn(f"deterministic has no effect on {bot.name}; a seed repeats its moves", stacklevel=2)
    return bot


def bind(
    source: Source,
    rules: Ruleset,
    *,
    seed: int | None = None,
    skill: float | None = None,
    simulations: int | None = None,
    deterministic: bool | None = None,
    code: bool = False,
    urls: bool = False,
    warn: bool = True,
) -> Bot:
    """A new bot for these rules. A policy that cannot play them is refused.

    Args:
        source: Anything that `resolve` takes. A bot brings its own settings, which those given here replace.
        code: Whether text may be `module:object`, which runs that code.
        urls: Whether text may be a URL, which is then contacted.
        warn: Whether to warn of the bot's `misfits`.
    """
    policy, settings = resolve(source, rules, code=code, urls=urls)
    settings = Settings(
        settings.seed if seed is None else seed,
        settings.skill if skill is None else checked_skill(skill),
        settings.simulations if simulations is None else simulations,
        settings.deterministic if deterministic is None else true_or_false(deterministic, "deterministic"),
    )
    if settings.simulations is not None and not policy.searches:
        policy = SearchPolicy(policy)
    bot = policy.bind(rules, settings)
    if skill is not None and not bot.has_skill:
        raise ValueError(f"skill: {bot.name} is not a network, so it has no skill to set")
    for misfit in bot.misfits if warn else ():
        warnings.warn(misfit, stacklevel=3)
    return bot


def rules_for(source: Source, game: str | None, options: Json) -> Ruleset:
    """The game and options that were asked for. Any that were not are those that the source is bound to, if it is."""
    return rules_like(source.rules if isinstance(source, Bot) else None, game, options)


def rules_like(known: Ruleset | None, game: str | None, options: Json) -> Ruleset:
    """The game and options that were asked for, with the rest from `known` unless that is another game."""
    if known is not None and (game is None or registry.ruleset_type(game) is type(known)):
        return type(known).create(**known.keywords() | options)
    return registry.ruleset(game or registry.DEFAULT_GAME, **options)
