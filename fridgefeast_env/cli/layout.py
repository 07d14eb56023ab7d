"""`fridgefeast layout`: print the observation's layout, the view's schema and samples, as JSON."""

import json
import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..bots.binding import bind
from ..bots.network import NetworkBot
from ..bots.portable import SAMPLES, describe_layout, describe_policy, samples
from ..io.files import write_atomically
from ..io.outputs import JSON, POLICY, Output, check_folder, check_outputs
from .flags import add_game, count
from .shared import rules_of


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--policy", help="add samples of views, with their observations and this policy's logits")
    parser.add_argument("--samples", type=count, metavar="N", help=f"(default: {SAMPLES})")
    parser.add_argument("--out", metavar="DIR", help="write layout.json, and a copy of the policy file, here")
    add_game(parser)


def run(arguments: Namespace) -> None:
    rules = rules_of(arguments)
    if arguments.out is not None:
        check_folder("--out", arguments.out)
        outputs = [Output("--out", Path(arguments.out, "layout.json"), JSON)]
        if arguments.policy is not None:
            outputs.append(Output("--out", Path(arguments.out, "policy.onnx"), POLICY))
        check_outputs(*outputs, inputs=[arguments.cards, arguments.policy])
    if arguments.samples is not None and arguments.policy is None:
        warnings.warn("--samples has no effect without --policy", stacklevel=1)
    document = describe_layout(rules)
    if arguments.policy is not None:
        policy = bind(arguments.policy, rules, seed=0)
        if not isinstance(policy, NetworkBot):
            raise ValueError(f"{arguments.policy} is not one network, so it has no file and no logits")
        document["policy"] = describe_policy(policy)
        document["samples"] = samples(rules, policy, SAMPLES if arguments.samples is None else arguments.samples)
        if arguments.out is not None:
            write_atomically(Path(arguments.out, "policy.onnx"), policy.model)
    if arguments.out is None:
        print(json.dumps(document))
    else:
        write_atomically(Path(arguments.out, "layout.json"), json.dumps(document))
