"""The options of `reset`, which say how the next game starts."""

import functools
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.card_sets import CardSets
from ..core.contract import Ruleset
from ..core.game import Game, from_dict
from ..engine.arrays import Ints
from ..io.checks import fold_key, whole_number, within
from ..io.files import Source

ResetOptions = Mapping[str, Any]  # as Gymnasium and PettingZoo type them

GAME_OPTIONS = ("position", "first_player", "card_set")
LEARNER_OPTIONS = ("position", "first_player", "seat", "card_set")


class Start(NamedTuple):
    """How one game starts. What is None is left to the env."""

    position: Game | None = None
    first_player: int | str | None = None
    seat: int | None = None  # the learner's
    card_set: int | None = None


USUAL = Start()


def known_options(options: ResetOptions | None, known: Sequence[str]) -> ResetOptions:
    """The options that an env applies. Any other draws a warning, since PettingZoo forbids an error."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise ValueError(f"reset's options must be a dict, not {type(options).__name__}")
    for key in options:
        if fold_key(key) not in known:
            warnings.warn(f"reset's option {key!r} has no effect; this env takes {', '.join(known)}", stacklevel=3)
    return {fold_key(key): value for key, value in options.items() if fold_key(key) in known}


def read_start(sets: CardSets, options: ResetOptions) -> Start:
    """Check one game's options."""
    if not options:
        return USUAL
    rules = sets.rules
    position = options.get("position")
    card_set = options.get("card_set")
    first_player = options.get("first_player")
    seat = options.get("seat")
    if seat is not None:
        seat = whole_number(seat, "seat", 0, rules.seats - 1)
    if first_player is not None:
        first_player = rules.options.parse({"num_players": rules.seats, "first_player": first_player}).first_player
    if card_set is not None:
        card_set = sets.checked_number(card_set)
    if position is not None:
        if card_set is None:
            position, card_set = _find_set(sets, position)
        position = _read_position(sets[card_set], position)
        opener = int(position.record["first_player"][0])
        if first_player not in (None, opener):
            raise ValueError(f"first_player={first_player!r} contradicts the position, whose first player is {opener}")
    return Start(position, first_player, seat, card_set)


def read_starts(sets: CardSets, options: ResetOptions, num_envs: int, rows: Ints) -> dict[int, Start]:
    """Check the options of some rows of a vector env. Each option is one value for all, or a list of one for each."""
    if not options:
        return {}
    columns = {key: for_each_env(value, key, num_envs) for key, value in options.items()}
    starts = {}
    already_read: dict[tuple[int, ...], Start] = {}  # Reading a position is slow, and many envs may share one.
    for row in rows.tolist():
        own = {key: values[row] for key, values in columns.items()}
        identity = tuple(map(id, own.values()))
        if identity not in already_read:
            with within(f"env {row}"):
                already_read[identity] = read_start(sets, own)
        starts[row] = already_read[identity]
    return starts


def for_each_env(value: object, what: str, num_envs: int) -> Sequence[Any]:
    """A list as it is, and anything else once for each env."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple | range):
        return [value] * num_envs
    if len(value) != num_envs:
        raise ValueError(f"{what} must be one value, or one for each of the {num_envs} envs, not {len(value)}")
    return list(value)


@functools.lru_cache(maxsize=64)
def opened_by(rules: Ruleset, first_player: int | str) -> Ruleset:
    """The same rules with another first player."""
    keywords = rules.keywords()
    keywords["first_player"] = first_player
    return type(rules).create(**keywords)


def _find_set(sets: CardSets, position: Game | Source) -> tuple[Game | Source, int]:
    """The position, and the number of the set whose cards it has."""
    if not sets.is_many:
        return position, 0
    if sets.is_endless:
        raise ValueError("this env's cards are a function, so a position needs the option card_set beside it")
    if not isinstance(position, Game):
        options = sets.rules.options.model_dump(exclude={"first_player"})
        position = from_dict(type(sets.rules), position, options)
    number = sets.number_of(position.rules)
    if number is None and position.rules.id == sets.rules.id:
        raise ValueError(f"the position has other cards than each of this env's {sets.count} sets")
    return position, number or 0


def _read_position(rules: Ruleset, position: Game | Source) -> Game:
    """The position's game, if it is not over, and differs from the env's in nothing but who started."""
    if not isinstance(position, Game):
        keywords = rules.keywords()
        del keywords["first_player"]
        position = from_dict(type(rules), position, keywords)
    theirs = position.rules
    if theirs.id != rules.id:
        raise ValueError(f"the position is from {theirs.id}, and this env plays {rules.id}")
    for key, value in theirs.options:
        if key != "first_player" and value != getattr(rules.options, key):
            raise ValueError(f"the position has {key}={value!r}, and this env {key}={getattr(rules.options, key)!r}")
    if theirs.cards.digest != rules.cards.digest:
        raise ValueError("the position has other cards than this env")
    if position.is_over:
        raise ValueError("the position's game is over, so nothing can start from it")
    return position
