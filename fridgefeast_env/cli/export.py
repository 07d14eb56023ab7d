"""`fridgefeast export`: turn your own model into a policy file."""

import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING

from ..bots.policy import names_code
from ..io.files import write_atomically
from ..io.imports import import_object
from ..io.outputs import POLICY, Output, check_outputs
from .flags import add_game
from .shared import game_options

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm
    from torch import nn


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="an SB3 .zip that you trust, or module:object for a torch module")
    parser.add_argument("file", nargs="?", default="policy.onnx", help="the .onnx file to write (default: policy.onnx)")
    parser.add_argument(
        "--vec-normalize", metavar="FILE", help="build in the statistics of a VecNormalize that you trust"
    )
    parser.add_argument(
        "--deterministic",
        action=BooleanOptionalAction,
        help="have the file say to take the best move, not to sample (default: only for DQN, QR-DQN and ARS)",
    )
    add_game(parser)


def run(arguments: Namespace) -> None:
    from fridgefeast_training.export import rules_for_model, sb3, to_onnx

    output = Output("the output", arguments.file, POLICY)
    source = arguments.model
    if not os.path.isfile(source) and os.path.isfile(f"{source}.zip"):  # SB3 adds the ending as it saves.
        source += ".zip"
    check_outputs(output, inputs=[source, arguments.vec_normalize, arguments.cards])

    sys.path.append(os.getcwd())  # A saved model may name a policy class of the user's own.
    model = _from_code(source) if names_code(source) and not os.path.isfile(source) else sb3.Model.load(source)
    rules = rules_for_model(model, arguments.game, game_options(arguments))
    policy = to_onnx(model, rules, deterministic=arguments.deterministic, vec_normalize=arguments.vec_normalize)
    write_atomically(str(output.path), policy)
    print(f"The policy is in {output.path}")


def _from_code(name: str) -> "nn.Module | BaseAlgorithm":
    """A model, or what a class or a function makes when it is called with no arguments."""
    from torch import nn

    from fridgefeast_training.export.graph import summary

    found = import_object(name)
    if not callable(found) or isinstance(found, nn.Module):
        return found
    try:
        return found()
    except Exception as error:
        raise ValueError(f"{name}() must make a model, but it failed ({summary(error)})") from None
