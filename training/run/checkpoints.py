"""A run's checkpoint: one file, replaced whole, that holds only tensors and plain values."""

import io
import pickle
import zipfile
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import torch
from torch.utils.serialization import config as serialization

from fridgefeast_env.core.contract import Json
from fridgefeast_env.io.checks import check_format, within

from ..learners.learner import State

CHECKPOINT_FORMAT = 2


class Checkpoint(TypedDict):
    steps: int
    seconds: float
    curve: list[dict[str, float]]
    sizes: Json  # of a built-in network
    network: State
    league: State
    learner: State
    settings: NotRequired[dict[str, str]]  # since format 2: as JSON, each that a resumed run may not change


def to_bytes(contents: Checkpoint) -> bytes:
    """A checkpoint's file. It is read back first, since a user's learner may give what could never be loaded."""
    file = io.BytesIO()
    try:
        with serialization.patch("save.compute_crc32", True):  # type: ignore[attr-defined]
            torch.save({"format": CHECKPOINT_FORMAT, **contents}, file)
        _unpickle(io.BytesIO(file.getvalue()))
    except (pickle.PickleError, TypeError, AttributeError):
        raise ValueError(
            "a checkpoint holds only tensors and plain Python values, and the learner's or the network's state_dict "
            "has something else, such as a NumPy array or an object"
        ) from None
    return file.getvalue()


def load(path: Path) -> Checkpoint:
    data = path.read_bytes()
    with within(str(path)):
        try:
            contents = _unpickle(_verified(data))
            version = contents["format"]
        except Exception as error:  # A damaged archive can fail in many ways.
            raise ValueError(f"damaged, or not a checkpoint ({type(error).__name__})") from None
        check_format(version, CHECKPOINT_FORMAT)
        if missing := Checkpoint.__required_keys__ - contents.keys():
            raise ValueError(f"not a whole checkpoint: it lacks {', '.join(sorted(missing))}")
    return contents


def _verified(data: bytes) -> io.BytesIO:
    """A copy of a zip archive. Python checks each member's CRC, which torch does not, and writes the headers anew."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name))
    copy.seek(0)
    return copy


def _unpickle(file: io.BytesIO) -> Any:
    return torch.load(file, map_location="cpu", weights_only=True)
