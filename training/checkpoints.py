"""A run's checkpoint: one file, replaced whole, that holds only tensors and plain values."""

import io
from pathlib import Path
from typing import Any

import torch

from fridgefeast_env.documents.checks import check_format, within
from fridgefeast_env.documents.files import write_atomically

CHECKPOINT_FORMAT = 1


def save(path: Path, contents: dict[str, Any]) -> None:
    file = io.BytesIO()
    torch.save({"format": CHECKPOINT_FORMAT, **contents}, file)
    write_atomically(path, file.getvalue())


def load(path: Path) -> dict[str, Any]:
    with within(str(path)):
        try:
            contents = torch.load(path, map_location="cpu", weights_only=True)
            version = contents["format"]
        except Exception as error:  # A damaged archive can fail in many ways.
            raise ValueError(f"not a whole checkpoint ({type(error).__name__})") from None
        check_format(version, CHECKPOINT_FORMAT)
    return contents
