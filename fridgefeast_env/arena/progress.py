"""A tournament's progress file, from which it can go on after being stopped.

Each line is a JSON object. The first describes the deals, and most others are a finished match of two bots. Lines are
only ever added, and each has a checksum, so a kill can cost no more than the line that was being written.
"""

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..core.contract import Json
from ..io.checks import check_format, within
from ..io.checksums import checksum
from ..io.files import PathLike, write_atomically
from ..io.locks import locked
from ..io.outputs import Kind

PROGRESS_FORMAT = 2
_KIND = "fridgefeast arena progress"
_START = json.dumps({"kind": _KIND})[:-1].encode()
PROGRESS_FILE = Kind("an arena's progress file", None)


class ProgressFile:
    """Read and written only inside `locked`."""

    def __init__(self, path: PathLike) -> None:
        self.name = os.fspath(path)
        self._path = Path(os.path.realpath(path))
        self._whole_bytes = 0
        self._format = PROGRESS_FORMAT

    def locked(self) -> contextlib.AbstractContextManager[None]:
        """Keep a second tournament out."""
        lock_file = self._path.with_name(f".{self._path.name}.lock")
        return locked(lock_file, f"{self.name}: another tournament is using this file")

    def read(self) -> tuple[Json | None, list[Json]]:
        """The tournament and the later lines, in today's format. A missing or empty file has neither."""
        first, *entries = list(self._entries()) or [{}]
        self._format = first.get("format", PROGRESS_FORMAT)
        if self._format == 1:
            return _from_format_1(first["tournament"], entries)
        return first.get("tournament"), entries

    @property
    def is_outdated(self) -> bool:
        """Whether the file that was read must be written anew before anything is added to it."""
        return self._format < PROGRESS_FORMAT

    def write(self, tournament: Json, entries: Sequence[Json] = ()) -> None:
        """Write the whole file."""
        lines = b"".join(map(_line, [{"kind": _KIND, "format": PROGRESS_FORMAT, "tournament": tournament}, *entries]))
        write_atomically(self._path, lines)
        self._whole_bytes = len(lines)

    def add(self, entry: Json) -> None:
        """Add a line after the last whole one."""
        line = _line(entry)
        with open(self._path, "r+b") as file:
            file.truncate(self._whole_bytes)
            file.seek(self._whole_bytes)
            file.write(line)
        self._whole_bytes += len(line)

    def _entries(self) -> Iterator[Json]:
        self._whole_bytes = 0
        if not self._path.exists():
            return
        with open(self._path, "rb") as file, within(self.name):
            for number, line in enumerate(file, 1):
                if number > 1 and not line.endswith(b"\n"):
                    return  # It was cut off, and its match is played again.
                yield _parsed(line, number)
                self._whole_bytes += len(line)


def _from_format_1(tournament: Json, entries: list[Json]) -> tuple[Json, list[Json]]:
    """It had one list of bots, and kept no score parts. Its margins are wrong where a bot forfeited."""
    bots = list(zip(tournament.pop("bots"), tournament.pop("fingerprints"), strict=True))
    return tournament, [
        {
            "bots": [bots[number] for number in entry["pair"]],
            "match": entry["match"],
            "outcomes": entry["outcomes"] | {"random_moves": [0, 0], "score_parts": {}},
        }
        for entry in entries
        if not any(entry["outcomes"]["forfeits"])
    ]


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
