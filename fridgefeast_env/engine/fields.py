"""The types of a record's fields.

A record is declared as a class with annotated fields. A type checker reads the class, and Numba reads the NumPy
dtype that `record_dtype` makes from it. Nothing ever makes an instance of the class.
"""

from collections.abc import Sequence
from typing import Annotated, Protocol, get_args, get_origin, get_type_hints, overload

import numpy as np

from .arrays import Record
from .layout import Part

Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]


class Row(Protocol):
    """A field that holds a fixed number of integers. Declare it as `Annotated[Row, np.int8, length]`."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...


class Grid(Protocol):
    """A field that holds rows of integers. Declare it as `Annotated[Grid, np.int8, rows, columns]`."""

    @overload
    def __getitem__(self, index: int, /) -> Row: ...
    @overload
    def __getitem__(self, index: tuple[int, int], /) -> int: ...
    def __setitem__(self, index: tuple[int, int], value: int, /) -> None: ...


class Cube(Protocol):
    """The same with three axes."""

    @overload
    def __getitem__(self, index: tuple[int, int], /) -> Row: ...
    @overload
    def __getitem__(self, index: tuple[int, int, int], /) -> int: ...
    def __setitem__(self, index: tuple[int, int, int], value: int, /) -> None: ...


class Place:
    """Where one part of the observation starts, and its scale. The rest is for compact observations."""

    start: Int32
    scale: Annotated[np.float32, np.float32]
    upper_start: Int32  # where the further bytes of the part's value 0 are, or would be
    upper_bytes: Int32  # how many each of its large values has


class Places(Protocol):
    """A `Place` for each part of the observation, under the part's name."""

    def __getattr__(self, part: str) -> Place: ...


_AXES = {Row: 1, Grid: 2, Cube: 3}


def record_dtype(declared: type, parts: Sequence[Part] = ()) -> np.dtype[Record]:
    """The NumPy dtype of a record class: its base classes' fields and then its own, aligned as in C.

    Args:
        declared: A subclass of `State` or `Tables`.
        parts: For tables, the parts of the observation. Only their names matter.

    Raises:
        ValueError: If a field's annotation gives no integer type or no length, or if tables come without parts.
    """
    fields = []
    for name, hint in get_type_hints(declared, include_extras=True).items():
        if hint is not Places:
            fields.append((name, _field_dtype(f"{declared.__name__}.{name}", hint)))
        elif parts:
            fields.append((name, np.dtype([(part.name, record_dtype(Place)) for part in parts])))
        else:
            raise ValueError(f"tables need the observation's parts: record_dtype({declared.__name__}, parts)")
    return np.dtype(fields, align=True)


def _field_dtype(field: str, hint: object) -> np.dtype[np.generic]:
    if get_origin(hint) is Annotated:
        kind, scalar, *shape = get_args(hint)
        is_number = isinstance(scalar, type) and issubclass(scalar, np.number)
        if is_number and len(shape) == _AXES.get(kind, 0):
            return np.dtype((scalar, tuple(shape)))
    raise ValueError(f"{field} needs a type such as Int8, Annotated[Row, np.int8, 4] or Annotated[Grid, np.int8, 4, 4]")
