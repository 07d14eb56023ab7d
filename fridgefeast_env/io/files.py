"""Reading the files that people write, and writing files that survive a crash."""

import glob
import json
import os
import re
import shutil
import tempfile
import tomllib
import warnings
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .checks import MAX_NESTING, plain, within

PathLike = str | os.PathLike[str]
Source = PathLike | Mapping[str, Any]

MAX_TEXT_BYTES = 1 << 20

SPREADSHEET_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods, and .xls
SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx", ".ods")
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
    """Turn bytes into text with plain line ends. What is not Unicode is read as Excel saves it, with a warning."""
    try:
        text = data.decode(json.detect_encoding(data))  # It tells the forms of Unicode apart, in any text.
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
        if "\0" in text or "\N{REPLACEMENT CHARACTER}" in text:
            raise ValueError("it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8") from None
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


def read_document(source: Source, what: str, formats: str = "TOML and JSON") -> tuple[Mapping[str, Any], str]:
    """Return the contents of a TOML or JSON file, or a mapping as it is, and what to call it in an error."""
    if isinstance(source, Mapping):
        with within(what):
            return plain(source), what
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"{what} must be a path or a mapping, not {type(source).__name__}")
    label = os.fspath(source)
    data = read_bytes(source, MAX_TEXT_BYTES)
    try:
        document = _parse(data, label, f"only {formats} files are read")
    except RecursionError:
        raise ValueError(f"{label}: nested more than {MAX_NESTING} levels deep") from None
    except ValueError as error:
        raise ValueError(f"{label}: cannot be read as {what}: {error}") from None
    if not isinstance(document, dict):
        raise ValueError(f"{label}: {what} must be an object with keys, not {type(document).__name__}")
    with within(label):
        return plain(document), label


def _parse(data: bytes, label: str, formats: str) -> object:
    """A file of another format is told so, since a parser's complaint about its first line would not help."""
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


def write_atomically(path: PathLike, data: bytes | str) -> None:
    """Write a file so that it holds either its old contents or the new, whatever happens meanwhile.

    A file that is written again keeps its permissions and, where the system allows it, its owner and group.
    """
    path = Path(os.path.realpath(path))  # A link stays a link.
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=_partial_prefix(path)) as folder:
        partial = Path(folder, path.name)
        with open(partial, "wb") as file:
            _copy_access(path, partial)
            file.write(data.encode() if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)


def _copy_access(old: Path, new: Path) -> None:
    """There may be no old file, only root may give one away, and some file systems have no permissions."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(new, -1, old.stat().st_gid)
            os.chown(new, old.stat().st_uid, -1)
    with suppress(OSError):
        shutil.copystat(old, new)  # with any access control list
    with suppress(OSError):
        os.utime(new)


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
