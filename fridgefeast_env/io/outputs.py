"""Checking where a command will write, before it does any work.

A file never replaces one that the command reads, nor one whose suffix says that it is of another kind.
"""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .files import PathLike

STANDARD_OUTPUT = "-"


class Kind(NamedTuple):
    """A kind of file: what an error calls it, and the suffixes of the files that it may replace."""

    name: str
    suffixes: tuple[str, ...] | None  # None for any, where the command reads the file first and refuses a stranger

    def may_replace(self, path: Path) -> bool:
        """A name with no suffix says nothing against it."""
        return self is not NEW and (self.suffixes is None or path.suffix.lower() in ("", *self.suffixes))


class Output(NamedTuple):
    """A file to be written: the flag that named it, its path (None if the flag was not given), and its kind."""

    flag: str
    path: PathLike | None
    kind: Kind


NEW = Kind("a new file", ())  # for what may replace nothing
CSV = Kind("a CSV file", (".csv",))
GIF = Kind("a GIF", (".gif",))
JSON = Kind("a JSON file", (".json",))
PLOT = Kind("a plot", (".png", ".svg", ".pdf"))
POLICY = Kind("a policy file", (".onnx",))
REPLAY = Kind("a replay", (".json",))


def json_output(path: str | None) -> Output:
    """The output of `--json`, which is no file when the JSON is to be printed."""
    return Output("--json", None if path == STANDARD_OUTPUT else path, JSON)


def check_outputs(*outputs: Output, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse any output that cannot be written, or would cost the user a file. This leaves nothing on the disk.

    Args:
        outputs: Every file that the command will write.
        inputs: What it reads. None, and a name that is no file, such as a shipped bot's, are passed over.

    Raises:
        ValueError: With the flag, the path and the cause.
    """
    sources = [source for source in inputs if source is not None and os.path.isfile(source)]
    files: dict[Path, str] = {}  # with the flag that writes each
    folders: dict[Path, str] = {}
    for flag, path, kind in outputs:
        if path is None:
            continue
        place = f"{flag} {os.fspath(path)}"
        if os.path.isdir(path) or os.path.basename(path) in ("", ".", ".."):
            raise ValueError(f"{place}: this must name a file, not a folder")
        real = Path(os.path.normcase(os.path.realpath(path)))
        for other in filter(None, [folders.get(real), files.get(real), *map(files.get, real.parents)]):
            raise ValueError(f"{place}: {other} writes there too; give each a name of its own")
        is_tried = folders.get(real.parent) == flag  # One flag may write thousands of files to a folder.
        files[real] = flag
        folders |= dict.fromkeys(real.parents, flag)
        if os.path.exists(path):
            if any(os.path.samefile(path, source) for source in sources):
                raise ValueError(f"{place}: the command reads this file, so it is left as it is; choose another name")
            _check_replaceable(place, Path(path), kind)
        if not is_tried:
            _check_creatable(place, real)


def check_folder(flag: str, path: PathLike | None) -> None:
    """Refuse a folder for outputs that is a file, or that cannot be made or written to."""
    if path is None:
        return
    if not os.fspath(path):
        raise ValueError(f"{flag} needs a folder's name, not an empty one")
    _check_creatable(f"{flag} {os.fspath(path)}", Path(os.path.realpath(path), "file"))


def _check_replaceable(place: str, path: Path, kind: Kind) -> None:
    if not path.is_file():
        raise ValueError(f"{place}: this is a device or a pipe, not a file")
    if not os.access(path, os.R_OK | os.W_OK):
        raise ValueError(f"{place}: cannot be written: the file is protected")
    if not kind.may_replace(path) and path.stat().st_size:
        what = "" if kind is NEW else f" and is not {kind.name} by its suffix"
        raise ValueError(f"{place}: this file exists already{what}, so it is left as it is; choose another name")


def _check_creatable(place: str, path: Path) -> None:
    """Make the missing part of the path inside a temporary folder, since only trying tells whether it can be made."""
    folder = next(parent for parent in path.parents if os.path.lexists(parent))
    if not folder.is_dir():
        raise ValueError(f"{place}: {folder} is a file, not a folder")
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as trial:
            Path(trial, path.relative_to(folder)).mkdir(parents=True)
    except OSError as error:
        raise ValueError(f"{place}: cannot be written: {error.strerror}") from None
