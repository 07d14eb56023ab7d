"""Compact observations, which have about one byte for each value.

Byte `i` is the whole number behind value `i`, modulo 256. Its part's bounds tell which number that is, unless they are
more than 255 apart. Such a large value has its further bytes at the end, lowest first, in two's complement.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Bytes, Floats, Ints
from .compiled import F, inline, kernel

WRITER_ATTRIBUTE = "writes_compact"
INDEX, UPPER_START, UPPER_BYTES = range(3)  # the columns of `Packing.large`


class Packing(NamedTuple):
    """How one layout's values are packed.

    Attributes:
        lows: The least whole number of each value, (size,).
        scales: What each is multiplied by, (size,).
        large: For each large value, its index, where its further bytes start, and how many there are.
    """

    lows: NDArray[np.int32]
    scales: Floats
    large: Ints


def writes_compact(observe: F) -> F:
    """Mark a game's `observe` as able to write compact observations too. Any other game's are made from float32."""
    setattr(observe, WRITER_ATTRIBUTE, True)
    return observe


def upper_bytes(low: int, high: int) -> int:
    """How many bytes beyond the first a whole number with these bounds takes."""
    return max((high - low).bit_length() - 1, 0) // 8


@inline
def expand_one(compact: Bytes, lows: NDArray[np.int32], scales: Floats, large: Ints, out: Floats) -> None:
    for index in range(len(out)):
        above_low = np.uint8(compact[index] - lows[index])
        out[index] = np.float32(np.int32(above_low + lows[index])) * scales[index]
    for row in range(len(large)):
        index = large[row, INDEX]
        count = large[row, UPPER_BYTES]
        stored = np.int64(compact[index])
        for byte in range(count):
            stored += np.int64(compact[large[row, UPPER_START] + byte]) << 8 * (byte + 1)
        out[index] = np.float32(((stored - lows[index]) & (256 << 8 * count) - 1) + lows[index]) * scales[index]


@kernel
def expand(compact: Bytes, lows: NDArray[np.int32], scales: Floats, large: Ints, out: Floats) -> None:
    for row in range(len(out)):
        expand_one(compact[row], lows, scales, large, out[row])


@kernel
def compress(observations: Floats, scales: Floats, large: Ints, out: Bytes) -> None:
    for row in range(len(out)):
        values = observations[row]
        compact = out[row]
        for index in range(len(values)):
            compact[index] = np.int32(values[index] / scales[index])
        for number in range(len(large)):
            index = large[number, INDEX]
            whole = np.int64(values[index] / scales[index])
            for byte in range(large[number, UPPER_BYTES]):
                compact[large[number, UPPER_START] + byte] = whole >> 8 * (byte + 1)
