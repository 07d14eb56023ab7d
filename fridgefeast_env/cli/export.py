"""The subcommand that turns a user's model into a policy file."""

import os
import sys
import zipfile
from argparse import Namespace
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

from fridgefeast_training.export import to_onnx

from ..bots.loading import import_object, names_code
from ..documents.files import write_atomically
from .shared import rules_of


def export(arguments: Namespace) -> None:
    if names_code(arguments.model):
        model = import_object(arguments.model)
        model = model() if callable(model) and not isinstance(model, torch.nn.Module) else model
    else:
        model = _load_sb3(arguments.model)
    file = arguments.file or arguments.out or "policy.onnx"
    write_atomically(file, to_onnx(model, rules_of(arguments)))
    print(f"The policy is in {file}")


def _load_sb3(name: str) -> Any:
    path = name if os.path.isfile(name) else f"{name}.zip"
    try:
        with zipfile.ZipFile(path) as archive:
            about = archive.read("data")
    except (OSError, zipfile.BadZipFile, KeyError):
        raise ValueError(f"{name}: not a model saved by Stable-Baselines3") from None
    sys.path.append(os.getcwd())  # for a policy class of the user's own
    kind: Any = MaskablePPO if b"maskable" in about else DQN if b"stable_baselines3.dqn" in about else PPO
    return kind.load(path, device="cpu")
