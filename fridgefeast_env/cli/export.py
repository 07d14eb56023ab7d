"""The subcommand that turns a user's model into a policy file."""

import os
import sys
from argparse import Namespace

from stable_baselines3.common.base_class import BaseAlgorithm
from torch import nn

from fridgefeast_training.export import sb3, to_onnx
from fridgefeast_training.export.graph import summary

from ..bots.loading import import_object, names_code
from ..documents.files import write_atomically
from ..documents.outputs import POLICY, Output, check_outputs
from .shared import rules_of

DEFAULT_FILE = "policy.onnx"


def export(arguments: Namespace) -> None:
    output = _output(arguments)
    source = arguments.model
    if not os.path.isfile(source) and os.path.isfile(f"{source}.zip"):  # SB3 adds the ending as it saves.
        source += ".zip"
    check_outputs(output, inputs=[source, arguments.vec_normalize, arguments.cards])
    rules = rules_of(arguments)

    sys.path.append(os.getcwd())  # A saved model may name a policy class of the user's own.
    model = _from_code(source) if names_code(source) and not os.path.isfile(source) else sb3.Model.load(source)
    policy = to_onnx(model, rules, deterministic=arguments.deterministic, vec_normalize=arguments.vec_normalize)
    write_atomically(str(output.path), policy)
    print(f"The policy is in {output.path}")


def _output(arguments: Namespace) -> Output:
    if arguments.out is None:
        return Output("the output", DEFAULT_FILE if arguments.file is None else arguments.file, POLICY)
    if arguments.file not in (None, arguments.out):
        raise ValueError(f"both {arguments.file} and --out {arguments.out} name the file to write; give only one")
    return Output("--out", arguments.out, POLICY)


def _from_code(name: str) -> nn.Module | BaseAlgorithm:
    """A model, or what a class or a function makes when it is called with no arguments."""
    found = import_object(name)
    if not callable(found) or isinstance(found, nn.Module):
        return found
    try:
        return found()
    except Exception as error:
        raise ValueError(f"{name}() must make a model, but it failed ({summary(error)})") from None
