"""An observation is declared once as named parts. Offsets, bounds and the docs' tables all follow from that."""

import hashlib
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Record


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

    def split(self, observation: ArrayLike | Mapping[str, ArrayLike]) -> dict[str, Floats]:
        """The parts of an observation, by name and in their shapes.

        Args:
            observation: An array of the shape `(..., size)`, with any batch axes in front; or an env's dict that has
                one under `"observation"`.

        Returns:
            For each part, float32 of the shape `(..., *part.shape)`. The values are as stored: divide by the part's
            `scale` to get whole numbers. If the input is a float32 array, they are views of it.

        Raises:
            ValueError: If the input is not numbers, or if its last axis is not `size` long.
        """
        values = self._as_floats(observation)
        found = {}
        for part in self.parts:
            start = self.offsets[part.name]
            found[part.name] = values[..., start : start + part.size].reshape(values.shape[:-1] + part.shape)
        return found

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
        """Write each part's start and scale to the `at` field of a ruleset's tables. The ruleset does this itself."""
        for part in self.parts:
            if part.name not in (places.dtype.names or ()):
                raise ValueError(f"the part {part.name!r} is not among those that tables_dtype was made with")
            places[part.name] = (self.offsets[part.name], part.scale)

    def __repr__(self) -> str:
        return f"<Layout of {self.size} values: {', '.join(self.offsets)}>"

    def _as_floats(self, observation: ArrayLike | Mapping[str, ArrayLike]) -> Floats:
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
        if values.shape[-1:] != (self.size,):
            raise ValueError(
                f"an observation must have the shape (..., {self.size}), not {values.shape}; "
                "is it from another game, player count or card set?"
            )
        return values.astype(np.float32, copy=False)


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
    for earlier, later in itertools.pairwise(parts):
        if earlier.actions is not None and later.actions is None:
            raise ValueError(f"parts with actions come last, but {later.name!r} follows {earlier.name!r}")
