"""The subcommands that hand out a game's definitions: cards and layout."""

import json
import warnings
from argparse import Namespace
from pathlib import Path

from ..bots.loading import load
from ..bots.network import NetworkBot
from ..bots.portable import describe_layout, describe_policy, samples
from ..core.abilities import HasCards, able
from ..documents.files import write_atomically
from ..documents.outputs import NEW, POLICY, Output, check_folder, check_outputs, json_with
from ..documents.slips import SlipWarning
from .shared import rules_of

SAMPLES = 8


def cards(arguments: Namespace) -> None:
    warnings.simplefilter("ignore", SlipWarning)  # They are printed with the flaws.
    if arguments.file is not None and arguments.cards is not None:
        raise ValueError("give the card set either as FILE or with --cards")
    arguments.cards = arguments.file or arguments.cards
    rules = rules_of(arguments)
    standard = able(rules, HasCards).standard_file.read_text(encoding="utf-8")
    if arguments.cards is not None and arguments.out is not None:
        raise ValueError("give either a card set to check, or --out for the standard one")
    if arguments.cards is not None:
        sizes = ", ".join(f"{len(entries)} {kind}" for kind, entries in rules.cards if isinstance(entries, list))
        print(f"{rules.cards.name}: a valid {rules.title} set for {rules.seats} players, with {sizes}")
        print(f"hash {rules.cards.digest}", *(f"warning: {flaw}" for flaw in rules.cards.flaws()), sep="\n")
    elif arguments.out is None:
        print(standard, end="")
    else:
        check_outputs(Output("--out", arguments.out, NEW))
        write_atomically(arguments.out, standard)


def layout(arguments: Namespace) -> None:
    rules = rules_of(arguments)
    if arguments.out is not None:
        check_folder("--out", arguments.out)
        outputs = [Output("--out", Path(arguments.out, "layout.json"), json_with("a layout", "parts", "actions"))]
        if arguments.policy is not None:
            outputs.append(Output("--out", Path(arguments.out, "policy.onnx"), POLICY))
        check_outputs(*outputs, inputs=[arguments.cards, arguments.policy])
    if arguments.samples is not None and arguments.policy is None:
        warnings.warn("--samples has no effect without --policy", stacklevel=1)
    document = describe_layout(rules)
    if arguments.policy is not None:
        policy = load(arguments.policy, rules, seed=0)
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
