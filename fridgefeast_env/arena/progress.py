"""A tournament's progress file, from which it can go on after being stopped.

Each line is a JSON object. The first describes the tournament, and each of the others is a finished match. Lines are
only ever added, and each has a checksum, so a kill can cost no more than the line that was being written.
"""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from ..core.contract import Json
from ..io.checks import check_format, within
from ..io.checksums import checksum
from ..io.files import PathLike, write_atomically
from ..io.locks import locked
from ..io.outputs import Kind

PROGRESS_FORMAT = 1
_KIND = "fridgefeast arena progress"
_START = json.dumps({"kind": _KIND})[:-1].encode()
PROGRESS_FILE = Kind("an arena's progress file", None)


class ProgressFile:
    """Read and written only inside `locked`."""

    def __init__(self, path: PathLike) -> None:
        self.name = os.fspath(path)
        self._path = Path(os.path.realpath(path))
        self._whole_bytes = 0

    def locked(self) -> contextlib.AbstractContextManager[None]:
        """Keep a second tournament out."""
        lock_file = self._path.with_name(f".{self._path.name}.lock")
        return locked(lock_file, f"{self.name}: another tournament is using this file")

    def read(self) -> Iterator[Json]:
        """The tournament, and then each finished match. A missing or empty file has neither."""
        if not self._path.exists():
            return
        with open(self._path, "rb") as file, within(self.name):
            for number, line in enumerate(file, 1):
                if number > 1 and not line.endswith(b"\n"):
                    return  # It was cut off, and its match is played again.
                entry = _parsed(line, number)
                self._whole_bytes += len(line)
                yield entry["tournament"] if number == 1 else entry

    def start(self, tournament: Json) -> None:
        """Write the first line."""
        line = _line({"kind": _KIND, "format": PROGRESS_FORMAT, "tournament": tournament})
        write_atomically(self._path, line)
        self._whole_bytes = len(line)

    def add(self, match: Json) -> None:
        """Add a line after the last whole one."""
        line = _line(match)
        with open(self._path, "r+b") as file:
            file.truncate(self._whole_bytes)
            file.seek(self._whole_bytes)
            file.write(line)
        self._whole_bytes += len(line)


def _checksum(entry: Json) -> int:
    return checksum(json.dumps(entry))


def _line(entry: Json) -> bytes:
    return json.dumps(entry | {"crc32": _checksum(entry)}).encode() + b"\n"


def _parsed(line: bytes, number: int) -> Json:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        entry = None
    if number == 1 and not line.startswith(_START):
        raise ValueError("this file exists already and is no progress file, so it is left as it is")
    if isinstance(entry, dict) and number == 1:
        check_format(entry.get("format"), PROGRESS_FORMAT)
    if not isinstance(entry, dict) or not line.endswith(b"\n") or entry.pop("crc32", None) != _checksum(entry):
        remedy = "delete the file to start again" if number == 1 else "delete that line to play its games again"
        raise ValueError(f"line {number} is damaged; {remedy}")
    return entry
