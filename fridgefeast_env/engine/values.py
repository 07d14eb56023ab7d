"""Writing and reading an observation's values by part, in compiled code. Each touches only the values that it names."""

import numpy as np

from .arrays import Floats, Masks, Values
from .compiled import inline, rule
from .fields import Place
from .intrinsics import is_compact


@inline
def clear(values: Floats | Masks) -> None:
    """Write 0 to the whole of an observation or a mask. Each arrives holding whatever was in its memory."""
    for index in range(len(values)):
        values[index] = 0


@inline
def put(out: Values, place: Place, index: int, value: int) -> None:
    """Write one value of an observation.

    Args:
        out: The observation.
        place: The part, as `tables.at.NAME`.
        index: Where in the part, counted row by row.
        value: A whole number within the part's bounds. It is stored multiplied by the part's scale.
    """
    if is_compact(out):
        out[np.uint64(place.start + index)] = value
    else:
        out[np.uint64(place.start + index)] = np.float32(value) * place.scale


@inline
def put_large(out: Values, place: Place, index: int, value: int) -> None:
    """`put` for a value that takes two or three bytes of a compact observation."""
    put(out, place, index, value)
    if is_compact(out):
        first = place.upper_start + index * place.upper_bytes
        out[np.uint32(first + place.upper_bytes - 1)] = value >> 16
        out[np.uint32(first)] = value >> 8


@inline
def put_greater(out: Values, place: Place, index: int, value: int) -> None:
    """Raise a value that is already written. The part's bounds must be within 0 to 255."""
    at = np.uint32(place.start + index)
    if is_compact(out):
        out[at] = max(np.int64(out[at]), value)  # type: ignore[call-overload]
    else:
        out[at] = max(out[at], np.float32(value) * place.scale)


@rule
def get(observation: Floats, place: Place, index: int) -> int:
    """The whole number that `put` wrote at an index of a part."""
    return int(observation[place.start + index] / place.scale)


@rule
def get_bits(observation: Floats, place: Place, row: int, width: int) -> int:
    """One row of a part as a bit set."""
    bits = 0
    for index in range(width):
        bits |= int(observation[place.start + row * width + index] > 0) << index
    return bits


@rule
def get_index(observation: Floats, place: Place, row: int, width: int) -> int:
    """Where a one-hot row has its one.

    Args:
        observation: The observation.
        place: The part, as `tables.at.NAME`.
        row: Which row of the part; 0 if it has one axis.
        width: The length of its rows.

    Returns:
        The index in the row of its first value above 0, or `NONE`.
    """
    for index in range(width):
        if observation[place.start + row * width + index] > 0:
            return index
    return -1


@inline
def one_hot(index: int) -> int:
    """The bit set of one index; empty for -1."""
    return 1 << index if index >= 0 else 0


@inline
def widen(number: int) -> int:
    """An unsigned field's value as a signed 64-bit integer. Numba turns a mix of the two kinds into a float."""
    return int(np.int64(number))
