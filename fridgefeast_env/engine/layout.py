"""An observation is declared once as named parts. Offsets, bounds and the docs' tables all follow from that."""

import functools
import hashlib
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import compact
from .arrays import Bytes, Floats, Ints, Record


@dataclass(frozen=True)
class Part:
    """One named piece of an observation: an array of whole numbers, stored flat and multiplied by `scale`.

    Attributes:
        name: A Python identifier, which `Layout.split` and `tables.at` use.
        shape: Its shape before it is flattened, row by row.
        meaning: What its values say, in words.
        scale: A power of two, which keeps the stored values near 1 and exact.
        high: The greatest whole number that it holds, before scaling.
        low: The least.
        actions: If given, the part has one column for each of these actions, and the built-in networks score each
            action from its column. Such parts come last.
        large_row: If given, only this row ever holds a number more than 255 above `low`. Compact observations
            then need a single byte for each value of the other rows.
    """

    name: str
    shape: tuple[int, ...]
    meaning: str
    scale: float = 1.0
    high: int = 1
    low: int = 0
    actions: range | None = None
    large_row: int | None = None

    @property
    def size(self) -> int:
        """How many values it has."""
        return math.prod(self.shape)


class PartJson(TypedDict):
    name: str
    offset: int
    shape: list[int]
    scale: float
    meaning: str


class Layout:
    """The parts of a game's observation, and where each lies in the flat array.

    It depends on the game, the number of players and the cards. Get one from a game module's `layout()`.

    Attributes:
        parts: Each `Part`, in order.
        size: The length of an observation.
        compact_size: The length of a compact observation, in bytes.
        offsets: The index at which each part starts, by name.
        low: The least stored value at each index, as float32 of the shape `(size,)`.
        high: The greatest.
        digest: A hash of the parts' names, shapes and scales. A policy fits the layout whose digest it carries.
    """

    def __init__(self, parts: Sequence[Part]) -> None:
        _check(parts)
        self.parts = tuple(parts)
        sizes = [part.size for part in parts]
        self.size = sum(sizes)
        starts = itertools.accumulate(sizes, initial=0)
        self.offsets = {part.name: start for part, start in zip(parts, starts, strict=False)}
        shapes = [(part.name, part.shape, float(part.scale)) for part in parts]
        self.digest = hashlib.sha256(repr(shapes).encode()).hexdigest()[:16]
        self.low = np.repeat(np.array([part.low * part.scale for part in parts], np.float32), sizes)
        self.high = np.repeat(np.array([part.high * part.scale for part in parts], np.float32), sizes)
        self.compact_size = self.size
        self._upper_starts: dict[str, int] = {}  # by part: where its value 0 would have its further bytes
        for part in parts:
            count = compact.upper_bytes(part.low, part.high)
            large = _large_indices(part)
            self._upper_starts[part.name] = self.compact_size - count * large.start
            self.compact_size += count * len(large)

    @functools.cached_property
    def packing(self) -> compact.Packing:
        """What compiled code needs to turn a compact observation into float32, or back."""
        sizes = [part.size for part in self.parts]
        large = [
            (self.offsets[part.name] + index, self._upper_starts[part.name] + count * index, count)
            for part in self.parts
            if (count := compact.upper_bytes(part.low, part.high))
            for index in _large_indices(part)
        ]
        return compact.Packing(
            lows=np.repeat(np.array([part.low for part in self.parts], np.int32), sizes),
            scales=np.repeat(np.array([part.scale for part in self.parts], np.float32), sizes),
            large=np.array(large, np.int64).reshape(-1, 3),
        )

    def expand(self, observation: ArrayLike | Mapping[str, ArrayLike]) -> Floats:
        """Exactly the float32 observation that a compact one stands for.

        Args:
            observation: uint8 of the shape `(..., compact_size)`, with any batch axes in front; or an env's dict
                that has one under `"observation"`.

        Returns:
            A new float32 array of the shape `(..., size)`.

        Raises:
            ValueError: If the input has another dtype, or if its last axis is not `compact_size` long.
        """
        values = _as_numbers(observation)
        if not self.is_compact(values):
            raise ValueError(
                f"a compact observation must be uint8 with the shape (..., {self.compact_size}), "
                f"not {values.dtype} with {values.shape}"
            )
        expanded = np.empty((*values.shape[:-1], self.size), np.float32)
        rows = np.require(values.reshape(-1, self.compact_size), requirements=["C", "W"])
        compact.expand(rows, *self.packing, expanded.reshape(-1, self.size))
        return expanded

    def compress(self, observation: ArrayLike | Mapping[str, ArrayLike]) -> Bytes:
        """The compact form of an observation, which `expand` turns back into it.

        Args:
            observation: As for `split`.

        Returns:
            A new uint8 array of the shape `(..., compact_size)`.

        Raises:
            ValueError: If the shape is wrong, or if the compact form cannot hold one of the values exactly.
        """
        values = self._as_floats(observation)
        packed = np.empty((*values.shape[:-1], self.compact_size), np.uint8)
        rows = np.require(values.reshape(-1, self.size), requirements=["C", "W"])
        compact.compress(rows, self.packing.scales, self.packing.large, packed.reshape(-1, self.compact_size))
        is_lost = self.expand(packed) != values
        if is_lost.any():
            part = self.part_at(int(is_lost.argmax()) % self.size)
            raise ValueError(f"the part {part.name!r} has a value that is not a whole number in range times its scale")
        return packed

    def is_compact(self, observation: object) -> bool:
        """Whether this is an array of one or more compact observations."""
        return (
            isinstance(observation, np.ndarray)
            and observation.dtype.type is np.uint8
            and observation.shape[-1:] == (self.compact_size,)
        )

    def split(self, observation: ArrayLike | Mapping[str, ArrayLike]) -> dict[str, Floats]:
        """The parts of an observation, by name and in their shapes.

        Args:
            observation: An array of the shape `(..., size)`, with any batch axes in front; or an env's dict that has
                one under `"observation"`. A compact observation is expanded first.

        Returns:
            For each part, float32 of the shape `(..., *part.shape)`. The values are as stored: divide by the part's
            `scale` to get whole numbers. If the input is a float32 array, they are views of it. A torch tensor of
            floats gives tensors, on its device and with its gradient.

        Raises:
            ValueError: If the input is not numbers, or if its last axis is not `size` long.
        """
        values: Any = observation.get("observation") if isinstance(observation, Mapping) else observation
        is_tensor = hasattr(values, "is_floating_point") and values.is_floating_point()
        if not is_tensor:
            values = self._as_floats(observation)
        elif values.shape[-1:] != (self.size,):
            raise ValueError(f"an observation must have the shape (..., {self.size}), not {tuple(values.shape)}")
        found = {}
        for part in self.parts:
            start = self.offsets[part.name]
            found[part.name] = values[..., start : start + part.size].reshape(values.shape[:-1] + part.shape)
        return found

    def counts(self, observations: Floats, *names: str) -> dict[str, Ints]:
        """The named parts of a batch of observations, in their shapes and as the whole numbers that were scaled."""
        return {
            part.name: np.rint(observations[:, start : start + part.size] / part.scale)
            .astype(np.int64)
            .reshape(-1, *part.shape)
            for part, start in zip(self.parts, self.offsets.values(), strict=True)
            if part.name in names
        }

    def part_at(self, index: int) -> Part:
        """The part that holds the value at an index of the flat observation, from 0 to `size - 1`."""
        if not 0 <= index < self.size:
            raise ValueError(f"an index into this observation must be from 0 to {self.size - 1}, not {index}")
        return next(part for part in self.parts if index < self.offsets[part.name] + part.size)

    def to_json(self) -> list[PartJson]:
        """Each part's `name`, `offset`, `shape`, `scale` and `meaning`, for programs in other languages."""
        return [
            PartJson(
                name=part.name,
                offset=self.offsets[part.name],
                shape=list(part.shape),
                scale=part.scale,
                meaning=part.meaning,
            )
            for part in self.parts
        ]

    def fill(self, places: Record) -> None:
        """Write each part's `Place` to the `at` field of a ruleset's tables. The ruleset does this itself."""
        for part in self.parts:
            if part.name not in (places.dtype.names or ()):
                raise ValueError(f"the part {part.name!r} is not among those that tables_dtype was made with")
            count = compact.upper_bytes(part.low, part.high)
            places[part.name] = (self.offsets[part.name], part.scale, self._upper_starts[part.name], count)

    def __repr__(self) -> str:
        return f"<Layout of {self.size} values: {', '.join(self.offsets)}>"

    def _as_floats(self, observation: ArrayLike | Mapping[str, ArrayLike]) -> Floats:
        values = _as_numbers(observation)
        if self.is_compact(values):
            return self.expand(values)
        if values.shape[-1:] != (self.size,):
            raise ValueError(
                f"an observation must have the shape (..., {self.size}), not {values.shape}; "
                "is it from another game, player count or card set?"
            )
        return values.astype(np.float32, copy=False)


def _as_numbers(observation: ArrayLike | Mapping[str, ArrayLike]) -> NDArray[Any]:
    if isinstance(observation, Mapping):
        if "observation" not in observation:
            raise ValueError("an observation must be an array, or a dict with the key 'observation'")
        observation = observation["observation"]
    try:
        values = np.asarray(observation)
    except ValueError:
        raise ValueError("an observation must be an array of numbers, with rows of one length") from None
    if values.dtype.kind not in "biuf":
        raise ValueError(f"an observation must be an array of numbers, not of {values.dtype}")
    return values


def _large_indices(part: Part) -> range:
    """Which of a part's values may need more than a byte."""
    if part.large_row is None:
        return range(part.size)
    width = part.size // part.shape[0]
    return range(part.large_row * width, (part.large_row + 1) * width)


def _check(parts: Sequence[Part]) -> None:
    names = [part.name for part in parts]
    for part in parts:
        if not part.name.isidentifier() or names.count(part.name) > 1:
            raise ValueError(f"each part needs a name of its own that is a Python identifier, unlike {part.name!r}")
        if not isinstance(part.shape, tuple):
            raise ValueError(f"the shape of the part {part.name!r} must be a tuple such as (3,), not {part.shape!r}")
        if math.frexp(part.scale)[0] != 0.5:
            raise ValueError(f"the scale of the part {part.name!r} must be a power of two, not {part.scale}")
        if part.low > part.high:
            raise ValueError(f"the part {part.name!r} has low={part.low} above high={part.high}")
        if part.large_row is not None and not (len(part.shape) > 1 and 0 <= part.large_row < part.shape[0]):
            raise ValueError(f"the part {part.name!r} has no row {part.large_row} to be its large_row")
    for earlier, later in itertools.pairwise(parts):
        if earlier.actions is not None and later.actions is None:
            raise ValueError(f"parts with actions come last, but {later.name!r} follows {earlier.name!r}")
