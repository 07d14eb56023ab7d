"""Checking what users write: names, numbers and whole documents. Every mistake is a one-line `ValueError`."""

import difflib
import functools
import math
import numbers
import operator
import os
import re
import reprlib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, TypeGuard, TypeVar

import numpy as np
import pydantic

M = TypeVar("M", bound="Model")
Location = tuple[str | int, ...]
MAX_NESTING = 16
_SCALARS = frozenset({str, int, float, bool, bytes, type(None)})
_BOOLS = bool, np.bool_
_FOLDED_KEY = re.compile("[a-z_]+")


def fold(name: str) -> str:
    """The form in which two names are compared: no letter case, stray spaces or differently composed accents."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def fold_key(key: object) -> str:
    """The same for a key or an identifier, in which spaces and hyphens stand for underscores."""
    return fold(str(key)).replace(" ", "_").replace("-", "_")


def unknown(what: str, name: object, known: Iterable[str]) -> ValueError:
    """The error for a name that is not among `known`, with the nearest one."""
    by_fold = {fold(candidate): candidate for candidate in known}
    nearest = difflib.get_close_matches(fold(str(name)[:100]), by_fold, n=1, cutoff=0.5)
    names = list(by_fold.values())
    listed = ", ".join(names[:16]) + (", ..." if len(names) > 16 else "")
    hint = f"did you mean {by_fold[nearest[0]]!r}?" if nearest else f"known: {listed or 'none'}"
    return ValueError(f"unknown {what} {reprlib.repr(name)}; {hint}")


class Names(tuple[str, ...]):
    """The distinct names of one kind of thing, in order, looked up as people type them."""

    what: str
    _numbers: dict[str, int]

    def __new__(cls, names: Iterable[str], what: str = "name") -> "Names":
        self = super().__new__(cls, names)
        self.what = what
        self._numbers = {}
        for number, name in enumerate(self):
            if self._numbers.setdefault(fold(name), number) != number:
                raise ValueError(f"the {what} {name!r} is listed twice")
            self._numbers[name] = number  # Most names come spelled as they are here, and need no folding.
        return self

    def number(self, name: object) -> int:
        """The name's place in the list. An unknown name is an error that suggests the nearest."""
        if isinstance(name, str) and (key := name if name in self._numbers else fold(name)) in self._numbers:
            return self._numbers[key]
        raise unknown(self.what, name, self)

    def numbers(self, names: Iterable[str | None]) -> list[int]:
        """`number_or_none` of each."""
        known = self._numbers
        return [known[name] if name in known else self.number_or_none(name) for name in names]

    def match(self, name: object) -> str:
        """The name as the list spells it."""
        return self[self.number(name)]

    def number_or_none(self, name: object) -> int:
        """-1, as compiled code has it, for no name."""
        return -1 if name is None else self.number(name)

    def or_none(self, number: int) -> str | None:
        """The name in this place, or None for -1."""
        return None if number < 0 else self[number]


def true_or_false(value: object, what: str) -> bool:
    if not isinstance(value, _BOOLS):
        raise ValueError(f"{what} must be True or False, not {value!r}")
    return bool(value)


def whole_number(value: Any, what: str, lowest: int, highest: int | None = None) -> int:
    """`value` as an int, if it is a whole number within the limits."""
    try:
        number = None if isinstance(value, _BOOLS) else operator.index(value)
    except TypeError:
        number = None
    if number is None or number < lowest or (highest is not None and number > highest):
        limits = f"of {lowest} or more" if highest is None else f"from {lowest} to {highest}"
        raise ValueError(f"{what} must be a whole number {limits}, not {reprlib.repr(value)}")
    return number


def real_number(value: Any, what: str, lowest: float, highest: float | None = None) -> float:
    """`value` as a float, if it is a finite number within the limits."""
    number = plain(value)
    is_number = isinstance(number, int | float) and not isinstance(number, bool) and abs(number) < 1e308
    if not is_number or not lowest <= number <= (math.inf if highest is None else highest):
        limits = f"of {lowest:g} or more" if highest is None else f"from {lowest:g} to {highest:g}"
        raise ValueError(f"{what} must be a number {limits}, not {reprlib.repr(value)}")
    return float(number)


def is_sequence(value: object) -> TypeGuard[Sequence[Any]]:
    """Whether it is a list of any kind, such as a tuple, a range, Hydra's or NumPy's. Text is not."""
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


class Parsed(dict[str, Any]):
    """A document that came from JSON, and so is plain already."""


def plain(value: object) -> Any:
    """A copy made of Python's own numbers, text, lists and dicts, as a file would give.

    It takes NumPy's numbers and arrays, paths, and any mapping or sequence, such as Hydra's. Other objects, such as
    bots and classes, stay as they are.
    """
    copies: dict[tuple[int, int], tuple[object, Any]] = {}  # A part that is shared is copied once at each depth.

    def copy(item: Any, depth: int) -> Any:
        if type(item) is dict or type(item) is list:
            pass
        elif isinstance(item, np.generic | np.ndarray):
            return item.tolist()
        elif isinstance(item, os.PathLike):
            return os.fspath(item)
        elif isinstance(item, numbers.Real) and not isinstance(item, int | float):
            return float(item)
        elif (
            isinstance(item, str | bytes) or hasattr(type(item), "_fields") or not isinstance(item, Mapping | Sequence)
        ):
            return item
        if depth == MAX_NESTING:
            raise ValueError(f"nested more than {MAX_NESTING} levels deep")
        key = id(item), depth
        if key not in copies:
            copies[key] = item, copy_parts(item, depth + 1)
        return copies[key][1]

    def copy_parts(item: Any, depth: int) -> Any:
        if type(item) is not list and isinstance(item, Mapping):
            return {key: part if type(part) in _SCALARS else copy(part, depth) for key, part in item.items()}
        return [part if type(part) in _SCALARS else copy(part, depth) for part in item]

    return dict(value) if type(value) is Parsed else copy(value, 0)


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put the name of a file or an entry in front of any `ValueError` raised inside."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}").with_traceback(error.__traceback__) from error.__cause__


class Mistake(ValueError):
    """A fault in a document, with the keys and indexes that lead to it, from which a spreadsheet's cell is found."""

    MISSING = "this key is missing"

    def __init__(self, message: str, location: Location = (), cause: str = "") -> None:
        super().__init__(message)
        self.location = location
        self.cause = cause or message


@contextmanager
def at(*location: str | int) -> Iterator[None]:
    """Say where in a document any `ValueError` raised inside belongs."""
    try:
        yield
    except ValueError as error:
        raise Mistake(str(error), location) from None


def _refuse_bool(value: object) -> object:
    if isinstance(value, _BOOLS):
        raise ValueError(f"should be a number, not {value}")
    return value


@functools.lru_cache(maxsize=1024)
def _tidy_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise ValueError(f"a name must be printable text and not empty, not {name!r}")
    return name


def _fold_keys(options: dict[str, Any]) -> dict[str, Any]:
    if all(map(_FOLDED_KEY.fullmatch, options)):
        return options
    return dict(zip(Names(map(fold_key, options), "option"), options.values(), strict=True))


def _fold_text(value: object) -> object:
    return fold(value) if isinstance(value, str) else value


# Annotate an `int` with this, after its limits, so that true and false do not pass as numbers.
Whole = pydantic.BeforeValidator(_refuse_bool)
Name = Annotated[str, pydantic.Field(max_length=80), pydantic.AfterValidator(_tidy_name)]
# Annotate a `Literal` with this to accept its words in any letter case.
AnyCase = pydantic.BeforeValidator(_fold_text)
# Options that are checked later, once it is known whose they are.
LooseOptions = Annotated[dict[str, Any], pydantic.AfterValidator(_fold_keys)]


def between(lowest: int, highest: int) -> Any:
    """Annotate an `int` with this to give it limits."""
    return pydantic.Field(ge=lowest, le=highest)


class Model(pydantic.BaseModel):
    """A document or an entry in one. Keys may be in any letter case; an unknown key is a mistake."""

    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _match_keys(cls, data: object) -> object:
        fields = cls.__pydantic_fields__
        matched = {}
        if (type(data) is dict and data.keys() <= fields.keys()) or not isinstance(data, Mapping):
            return data
        for key, value in data.items():
            field = key if key in fields else fold_key(key)
            if field not in fields:
                raise unknown("key", key, fields)
            if field in matched:
                raise ValueError(f"the key {field!r} appears twice")
            matched[field] = value
        return matched

    @classmethod
    def parse(cls: type[M], data: object) -> M:
        """Check `data`, and describe its first mistake by entry and cause."""
        try:
            return cls.model_validate(data)
        except pydantic.ValidationError as error:
            mistake = error.errors()[0]
        if mistake["type"] == "value_error":
            cause = str(mistake["ctx"]["error"])
        elif mistake["type"] == "missing":
            cause = Mistake.MISSING
        elif mistake["type"] == "model_type":
            cause = f"should be an entry with keys, not {reprlib.repr(mistake['input'])}"
        elif mistake["type"] in ("too_long", "too_short"):
            cause = mistake["msg"].replace(" after validation", "").replace("List", "the list")
        else:
            cause = f"{mistake['msg'].removeprefix('Input ')}, not {reprlib.repr(mistake['input'])}"
        entry = _entry_name(data, mistake["loc"])
        inner = getattr(mistake.get("ctx", {}).get("error"), "location", ())
        raise Mistake(f"{entry}: {cause}" if entry else cause, (*mistake["loc"], *inner), cause)


def _entry_name(data: object, location: Location) -> str:
    """Spell a path into a document, such as `recipes[2] ('Salsa').points`."""
    text = ""
    for step in location:
        if isinstance(step, int):
            data = data[step] if isinstance(data, list | tuple) and step < len(data) else None
            name = data.get("name") if isinstance(data, Mapping) else None
            text += f"[{step}]" + (f" ({reprlib.repr(name)})" if isinstance(name, str) else "")
        elif step.isidentifier():
            data = data.get(step) if isinstance(data, Mapping) else None
            text += f".{step}"
    return text.lstrip(".")


def check_format(version: object, newest: int) -> None:
    """Refuse a stored file whose format came after this release."""
    digits = str(version).strip().removesuffix(".0")[:20]
    if whole_number(int(digits) if digits.isdecimal() else version, "the format version", 1) > newest:
        raise ValueError(
            f"format version {version} is newer than this release reads ({newest}); upgrade fridgefeast-env"
        )
