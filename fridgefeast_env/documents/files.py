"""Reading the files that people write, and writing files that survive a crash."""

import codecs
import glob
import json
import os
import shutil
import tempfile
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]
Source = PathLike | Mapping[str, Any]

MAX_TEXT_BYTES = 1 << 20
MAX_NESTING = 16

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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


def decode(data: bytes) -> str:
    """Turn bytes into text with plain line ends, in whichever encoding an editor saved them."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252")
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
        text = decode(data)
        is_json = text.lstrip().startswith("{") or label.lower().endswith(".json")
        document = parse_json(text) if is_json else tomllib.loads(text)
    except RecursionError:
        raise ValueError(f"{label}: nested more than {MAX_NESTING} levels deep") from None
    except ValueError as error:
        raise ValueError(f"{label}: cannot be read as {what}: {error}") from None
    if not isinstance(document, dict):
        raise ValueError(f"{label}: {what} must be an object with keys, not {type(document).__name__}")
    _check_nesting(document, label)
    return document, label


def _check_nesting(document: Any, label: str) -> None:
    level = [document]
    for _ in range(MAX_NESTING):
        inner = {}
        for item in level:
            for child in item if isinstance(item, (list, tuple)) else item.values():
                if isinstance(child, (dict, list, tuple)):
                    inner[id(child)] = child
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
    for partial in path.parent.glob(f"{glob.escape(_partial_prefix(path))}*/{glob.escape(path.name)}"):
        shutil.rmtree(partial.parent)


def write_json(path: PathLike, document: Any) -> None:
    write_atomically(path, json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def _partial_prefix(path: Path) -> str:
    return f".{path.name[:50]}."
