"""An observation is declared once as named parts. Offsets, bounds and the docs' tables all follow from that."""

import hashlib
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .compiled import Array, inline, rule
from .intrinsics import LANES, store_bits, store_counts


@dataclass(frozen=True)
class Part:
    """Whole numbers from `low` to `high`, stored multiplied by `scale`, a power of two so that they stay exact.

    A part with `actions` holds rows of features, with one column for each of those actions. Such parts come last.
    """

    name: str
    shape: tuple[int, ...]
    meaning: str
    scale: float = 1.0
    high: int = 1
    low: int = 0
    actions: range | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class Layout:
    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = tuple(parts)
        *starts, self.size = itertools.accumulate((part.size for part in parts), initial=0)
        self.offsets = {part.name: start for part, start in zip(parts, starts, strict=True)}
        shapes = [(part.name, part.shape, float(part.scale)) for part in parts]
        self.digest = hashlib.sha256(repr(shapes).encode()).hexdigest()[:16]
        sizes = [part.size for part in parts]
        self.low = np.repeat(np.array([p.low * p.scale for p in parts], np.float32), sizes)
        self.high = np.repeat(np.array([p.high * p.scale for p in parts], np.float32), sizes)

    def part_at(self, index: int) -> Part:
        return next(part for part in self.parts if index < self.offsets[part.name] + part.size)

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {
                "name": p.name,
                "offset": self.offsets[p.name],
                "shape": list(p.shape),
                "scale": p.scale,
                "meaning": p.meaning,
            }
            for p in self.parts
        ]

    def fill(self, places: Any) -> None:
        """Tell compiled code where each part starts and what its scale is; `places` has the type of `places_dtype`."""
        for part in self.parts:
            places[part.name] = (self.offsets[part.name], part.scale)


def places_dtype(parts: Sequence[Part]) -> np.dtype:
    """A record with a `start` and a `scale` for each part. It depends on the parts' names alone."""
    return np.dtype([(part.name, [("start", np.int32), ("scale", np.float32)]) for part in parts])


# `put_bits` and `put_counts` store 16 values at a time, and may spill into what follows. So an observation is
# written from front to back, with nothing left out, and needs no clearing first. In its last 32 values, they may
# write only rows of exactly 16.


@inline
def put(out: Array, place: Any, index: int, value: int) -> None:
    out[np.uint32(place.start + index)] = np.float32(value) * place.scale


@inline
def put_greater(out: Array, place: Any, index: int, value: int) -> None:
    """Raise a value that is already written."""
    at = np.uint32(place.start + index)
    out[at] = max(out[at], np.float32(value) * place.scale)


@inline
def put_bits(out: Array, place: Any, row: int, width: int, bits: int) -> None:
    """Write a bit set as one row of a part."""
    at = place.start + row * width
    store_bits(out, at, bits)
    if width > LANES:
        store_bits(out, at + LANES, bits >> LANES)
        if width > 2 * LANES:
            store_bits(out, at + 2 * LANES, bits >> 2 * LANES)
            store_bits(out, at + 3 * LANES, bits >> 3 * LANES)


@inline
def put_counts(out: Array, place: Any, row: int, width: int, counts: Array) -> None:
    """Write counts as one row of a part. The length of `counts` is a multiple of 16."""
    at = place.start + row * width
    for start in range(0, len(counts), LANES):
        if start < width:
            store_counts(out, at + start, counts, start, place.scale)


@inline
def clear_from(out: Array, place: Any) -> None:
    """Write 0 from a part's start to the end, which is 16 values or more away. Those parts then need no order."""
    at = np.int64(place.start)
    while at < len(out):
        store_bits(out, min(at, len(out) - LANES), 0)
        at += LANES


@rule
def get(observation: Array, place: Any, index: int) -> Array:
    return np.int64(observation[place.start + index] / place.scale)


@rule
def get_bits(observation: Array, place: Any, row: int, width: int) -> int:
    bits = 0
    for index in range(width):
        bits |= int(observation[place.start + row * width + index] > 0) << index
    return bits


@rule
def get_index(observation: Array, place: Any, row: int, width: int) -> int:
    """Where a one-hot row has its one, or -1."""
    for index in range(width):
        if observation[place.start + row * width + index] > 0:
            return index
    return -1


@inline
def one_hot(index: int) -> int:
    """The bit set of one index; empty for -1."""
    return 1 << index if index >= 0 else 0
