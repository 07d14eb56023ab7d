"""Arrays of game records: making, copying and reading them."""

from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..engine.arrays import Flags, Floats, Ints, Keys, Records
from ..io.checks import whole_number
from .contract import Ruleset

MAX_GAMES = 1_000_000  # in a batch, a vector env or a simulator

Observation = dict[str, NDArray[Any]]  # "observation" and "action_mask", with or without a batch axis
Scalar = TypeVar("Scalar", bound=np.generic)


class Results(NamedTuple):
    """Each is (games, seats)."""

    scores: NDArray[np.int32]
    ranks: NDArray[np.int32]
    shares: NDArray[np.float64]  # of the win
    margins: NDArray[np.float64]


def empty(rules: Ruleset, count: int) -> Records:
    return np.zeros(count, rules.state_dtype)


def select(states: Records, rows: Ints | list[int]) -> Records:
    """A copy of some rows. As plain bytes they copy many times faster than field by field."""
    return np.take(states.view(np.uint8).reshape(len(states), states.itemsize), rows, axis=0).view(states.dtype).ravel()


def dealt(rules: Ruleset, keys: Keys) -> Records:
    states = empty(rules, len(keys))
    rules.loops.deal(states, rules.tables, np.arange(len(keys)), keys)
    return states


def observe(
    rules: Ruleset,
    states: Records,
    rows: Ints,
    seats: Ints | None = None,
    tables: Records | None = None,
    compact: bool = False,
) -> Observation:
    """What a seat sees in each of `rows`: by default, the seat to move. `tables` may give each game its own cards."""
    seats = (states["player"][rows] if seats is None else seats).astype(np.int64, copy=False)
    width, dtype = written_form(rules, compact)
    observations = np.empty((len(rows), width), dtype)
    masks = np.empty((len(rows), rules.num_actions), np.int8)
    rules.loops.observe(states, rules.tables if tables is None else tables, rows, seats, observations, masks)
    return {"observation": as_asked(rules, observations, compact), "action_mask": masks}


def written_form(rules: Ruleset, compact: bool) -> tuple[int, type[np.generic]]:
    """The length and dtype of the observations that compiled code is to write. Pass those on to `as_asked`."""
    if compact and rules.loops.writes_compact:
        return rules.layout.compact_size, np.uint8
    return rules.layout.size, np.float32


def as_asked(rules: Ruleset, written: NDArray[Any], compact: bool) -> NDArray[Any]:
    return rules.layout.compress(written) if compact and not rules.loops.writes_compact else written


def checked_seats(rules: Ruleset, seat: ArrayLike, games: int) -> Ints:
    """One seat for all the games, or one for each, as an array."""
    last = rules.seats - 1
    if np.ndim(seat) == 0:
        return np.full(games, whole_number(seat, "seat", 0, last))
    seats = np.asarray(seat)
    if seats.dtype.kind not in "iu" or seats.shape != (games,) or ((seats < 0) | (seats > last)).any():
        raise ValueError(f"seat must be a whole number from 0 to {last}, or {games} of them")
    return np.array(seats, np.int64)


def results(rules: Ruleset, states: Records) -> Results:
    shape = len(states), rules.seats
    found = Results(np.empty(shape, np.int32), np.empty(shape, np.int32), np.empty(shape), np.empty(shape))
    rules.loops.results(states, rules.tables, *found)
    return found


def as_array(values: object, what: str, width: int, dtype: type[Scalar]) -> NDArray[Scalar]:
    """`values` as a row or rows of `width` numbers, in the one form that compiled code takes."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{what} must be an array of numbers, with rows of one length") from None
    if array.dtype == dtype and 1 <= array.ndim <= 2 and array.shape[-1] == width and array.flags.carray:
        return array
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{what} must be an array of numbers, not of {array.dtype}")
    if array.ndim not in (1, 2) or array.shape[-1] != width:
        raise ValueError(
            f"{what} must have the shape ({width},) or (N, {width}), not {array.shape}; "
            "is it from another game, player count or card set?"
        )
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array(array, dtype, order="C")


def worlds(rules: Ruleset, observations: Floats, seats: Ints, keys: Keys) -> Records:
    """Games in which each seat would see its observation: an equal share of `keys` for each row, in order.

    An impossible observation is refused.
    """
    if not len(observations):
        return empty(rules, 0)
    layout = rules.layout
    each = len(keys) // len(observations)
    _refuse(rules, ~((observations >= layout.low) & (observations <= layout.high)), "has a value out of its range")
    states, made = empty(rules, len(keys)), np.empty(len(keys), np.bool_)
    states["generator"] = keys
    rules.loops.rebuild(states, rules.tables, seats, observations, made)
    if not made.all():
        raise ValueError("impossible observation: its cards or its turn do not fit this game's cards and options")
    seen = observe(rules, states, np.arange(0, len(keys), each), seats)["observation"]
    _refuse(rules, seen != observations, "does not fit the rest, or this game's cards and options")
    return states


def _refuse(rules: Ruleset, wrong: Flags, cause: str) -> None:
    if wrong.any():
        part = rules.layout.part_at(int(wrong.any(axis=0).argmax()))
        raise ValueError(f"impossible observation: the part {part.name!r} {cause}")
