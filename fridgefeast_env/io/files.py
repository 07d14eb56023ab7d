"""Reading the files that people write, and writing files that survive a crash."""

import glob
import json
import math
import os
import re
import shutil
import tempfile
import tomllib
import warnings
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]
Source = PathLike | Mapping[str, Any]

MAX_TEXT_BYTES = 1 << 20
MAX_NESTING = 16

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
SPREADSHEET_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods, and .xls
SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx", ".ods")
_SEQUENCES = list, tuple
_CONTAINERS = dict, list, tuple
_TOML_OR_JSON_LINE = re.compile(r"""^[ \t]*([{[]|[\w"'][^=\n]{0,80}=)""", re.MULTILINE)


def read_bytes(path: PathLike, limit: int) -> bytes:
    """Read a whole file, refusing one of more than `limit` bytes."""
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise ValueError(f"{os.fspath(path)}: cannot be read: {error.strerror}") from None
    if len(data) > limit:
        raise ValueError(f"{os.fspath(path)}: larger than the limit of {limit >> 20} MB")
    return data


def decode(data: bytes, label: str = "the file") -> str:
    """Turn bytes into text with plain line ends, and warn if they were not Unicode."""
    import charset_normalizer

    readings = charset_normalizer.from_bytes(
        data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # The library ranks readings by how much they look like prose, which can put mojibake above sound UTF-8.
    reading = min(readings, key=lambda each: each.encoding != "utf_8" or "\0" in str(each), default=None)
    if reading is None:
        raise ValueError("it is not text in UTF-8, UTF-16 or Windows-1252")
    text = str(reading)
    if reading.encoding == "cp1252":
        word = next(word for word in re.split(r"""[ \t\r\n"',]""", text) if not word.isascii())
        advice = f"check that it means {word[:40]!r}, and save it as UTF-8"
        warnings.warn(f"{label} is not Unicode, so it is read as Windows-1252; {advice}", stacklevel=2)
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def parse_json(text: str | bytes) -> Any:
    """Parse JSON, refusing a doubled key rather than silently keeping the last."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} appears twice")
        return found

    try:
        return json.loads(text, object_pairs_hook=unique)
    except RecursionError:
        raise ValueError(f"nested more than {MAX_NESTING} levels deep") from None


def read_document(source: Source, what: str) -> tuple[Mapping[str, Any], str]:
    """Return the contents of a TOML or JSON file, or a mapping as it is, and what to call it in an error."""
    if isinstance(source, Mapping):
        _check_nesting(source, what)
        return source, what
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"{what} must be a path or a mapping, not {type(source).__name__}")
    label = os.fspath(source)
    data = read_bytes(source, MAX_TEXT_BYTES)
    try:
        document = _parse(data, label)
    except RecursionError:
        raise ValueError(f"{label}: nested more than {MAX_NESTING} levels deep") from None
    except ValueError as error:
        raise ValueError(f"{label}: cannot be read as {what}: {error}") from None
    if not isinstance(document, dict):
        raise ValueError(f"{label}: {what} must be an object with keys, not {type(document).__name__}")
    _check_nesting(document, label)
    return document, label


def _parse(data: bytes, label: str) -> object:
    """A file of another format is told so, since a parser's complaint about its first line would not help."""
    formats = "only TOML and JSON files are read"
    if data.startswith(SPREADSHEET_SIGNATURES):
        raise ValueError(f"it is a spreadsheet, a document or an archive; {formats}")
    text = decode(data, label)
    is_json = text.lstrip().startswith("{") or label.lower().endswith(".json")
    try:
        return parse_json(text) if is_json else tomllib.loads(text)
    except (json.JSONDecodeError, tomllib.TOMLDecodeError) as error:
        if label.lower().endswith(SPREADSHEET_SUFFIXES):
            raise ValueError(f"it is a spreadsheet or a CSV file; {formats}") from None
        if not text.strip():
            raise ValueError("it is empty") from None
        if not _TOML_OR_JSON_LINE.search(text):
            raise ValueError(f"it is a table or of some other format; {formats}") from None
        raise ValueError(f"a mistake in its {'JSON' if is_json else 'TOML'}: {error}{_excerpt(text, error)}") from None


def _excerpt(text: str, error: ValueError) -> str:
    """The text at which a parser stopped, quoted so that a no-break space or a curly quote shows."""
    place = re.search(r"line (\d+),? column (\d+)", str(error))
    if place is None:
        return ""
    column = int(place[2]) - 1
    line = text.split("\n")[int(place[1]) - 1]
    return f", near {line[max(0, column - 20) : column + 20]!r}"


def _check_nesting(document: Any, label: str) -> None:
    level = [document]
    for _ in range(MAX_NESTING):
        inner = {
            id(child): child
            for item in level
            for child in (item if isinstance(item, _SEQUENCES) else item.values())
            if type(child) is not str and isinstance(child, _CONTAINERS)
        }
        if not (level := list(inner.values())):
            return
    raise ValueError(f"{label}: nested more than {MAX_NESTING} levels deep")


def write_atomically(path: PathLike, data: bytes | str) -> None:
    """Write a file so that it holds either its old contents or the new, whatever happens meanwhile."""
    path = Path(os.path.realpath(path))  # A link stays a link.
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=_partial_prefix(path)) as folder:
        partial = Path(folder, path.name)
        with open(partial, "wb") as file:
            file.write(data.encode() if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)


def remove_partials(path: Path) -> None:
    """Clear away what a process left if it was killed while writing this file."""
    path = Path(os.path.realpath(path))
    for folder in path.parent.glob(f"{glob.escape(_partial_prefix(path))}*"):
        if folder.is_dir() and not folder.is_symlink() and set(os.listdir(folder)) <= {path.name}:
            shutil.rmtree(folder)


def write_json(path: PathLike, document: object) -> None:
    """Write JSON that people can read, atomically."""
    write_atomically(path, json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def _partial_prefix(path: Path) -> str:
    return f".{path.name[:50]}."
