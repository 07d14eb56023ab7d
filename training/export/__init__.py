"""Turning a torch module or an SB3 model into a policy file."""

import json
from contextlib import suppress
from typing import Any

import onnx
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from fridgefeast_env.bots.binding import rules_like
from fridgefeast_env.bots.policy_file import PolicyFile
from fridgefeast_env.bots.policy_format import MAX_POLICY_BYTES, metadata_for
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.io.files import PathLike, write_atomically
from fridgefeast_env.io.outputs import POLICY, Output, check_outputs

from ..networks.any_cards import AnyCardsNetwork
from ..networks.network import Network
from . import sb3
from .checks import Reference
from .conversion import convert
from .graph import PolicyGraph, copy_for_export, uncompiled
from .normalization import read_statistics

NETWORK_KEY = "fridgefeast.network"  # In the metadata, the sizes of a built-in network.


def export_policy(
    model: BaseAlgorithm | nn.Module,
    path: PathLike,
    game: str | None = None,
    *,
    deterministic: bool | None = None,
    vec_normalize: VecNormalize | PathLike | None = None,
    **options: Any,
) -> None:
    """Write a model to a policy file, after checking that the file gives the model's outputs.

    Args:
        model: An SB3 model, or a torch module that turns observations (N, D) into logits (N, A), or into logits and
            values (N,). The mask is applied for it. A module with a state has the attribute `memory_size`, takes a
            memory (N, memory_size) as its second argument, and returns the next memory last.
        path: The `.onnx` file. It may replace an earlier policy file, but no other file.
        game: The game's name or id. It and its options default to those of a live SB3 model's env, or of one of our
            networks.
        deterministic: Whether the file says to take the best move, rather than sampling. By default, it says so for
            SB3 models that have no distribution, such as DQN.
        vec_normalize: A `VecNormalize`, or the file that it was saved to, whose statistics are to be built in. By
            default, the one in a live SB3 model's env.
        **options: The game's options, such as `num_players`.

    Raises:
        ValueError: If the file could not play like the model. Nothing is written.
    """
    rules = rules_for_model(model, game, options)
    check_outputs(Output("path", path, POLICY))
    write_atomically(path, to_onnx(model, rules, deterministic=deterministic, vec_normalize=vec_normalize))


def rules_for_model(model: object, game: str | None, options: Json) -> Ruleset:
    """The rules to stamp a file with: those that were asked for, and for the rest the model's own, if it shows them."""
    model = uncompiled(model) if isinstance(model, nn.Module) else model
    own = _own_rules(model)
    rules = rules_like(own, game, options)
    has_other_cards = own is not None and type(own) is type(rules) and own.cards.digest != rules.cards.digest
    if has_other_cards and not isinstance(model, AnyCardsNetwork):
        raise ValueError("cards: the model was made for other cards than these; leave the option out to use its own")
    return rules


def _own_rules(model: object) -> Ruleset | None:
    if isinstance(model, BaseAlgorithm) and model.env is not None:
        with suppress(EOFError, OSError):  # The env's processes are closed.
            found = model.env.get_attr("rules", 0)[0] if model.env.has_attr("rules") else None
            return found if isinstance(found, Ruleset) else None
    parts = model.modules() if isinstance(model, nn.Module) else ()
    return next((part.rules for part in parts if isinstance(part, Network)), None)


def to_onnx(
    model: BaseAlgorithm | nn.Module | sb3.Model,
    rules: Ruleset,
    *,
    deterministic: bool | None = None,
    vec_normalize: VecNormalize | PathLike | None = None,
) -> bytes:
    """The contents of a policy file. The first call for an architecture takes seconds, and later ones are quick."""
    if deterministic not in (None, True, False):
        raise ValueError(f"deterministic must be True, False or None, not {deterministic!r}")
    statistics = None if vec_normalize is None else read_statistics(vec_normalize)
    if isinstance(model, nn.Module):
        model = uncompiled(model)
        model = model.for_rules(rules) if isinstance(model, Network) else model
    if isinstance(model, BaseAlgorithm | BasePolicy | sb3.Model):
        trained = sb3.Model.of(model)
        graph = trained.graph(rules, statistics)
        if deterministic is None:
            deterministic = trained.takes_best_move
    elif isinstance(model, nn.Module):
        graph = PolicyGraph(copy_for_export(model), rules, statistics)
    else:
        raise ValueError(f"a model to export is an SB3 model or a torch module, not {type(model).__name__}")

    if isinstance(model, AnyCardsNetwork) and statistics is None:
        return _checked_own_file(model.to_onnx(bool(deterministic)), graph, rules)
    metadata = metadata_for(rules, deterministic=bool(deterministic))
    if isinstance(model, Network) and statistics is None:
        metadata[NETWORK_KEY] = json.dumps(model.sizes)
    return _checked_file(graph, rules, metadata)


def _checked_own_file(data: bytes, graph: PolicyGraph, rules: Ruleset) -> bytes:
    """A built-in network may write its own graph, with its metadata."""
    difference = Reference(graph, rules).difference(PolicyFile(data, "the exported policy"))
    if difference is not None:
        raise ValueError(difference)
    return data


def _checked_file(graph: PolicyGraph, rules: Ruleset, metadata: dict[str, str]) -> bytes:
    size = sum(weight.nbytes for weight in graph.state_dict().values())
    if size > MAX_POLICY_BYTES:
        raise ValueError(f"the model has {size >> 20} MB of weights, and a policy file holds {MAX_POLICY_BYTES >> 20}")
    reference = Reference(graph, rules)
    # An earlier conversion is tried first. In the rare case that it only seemed to fit, the model is converted anew.
    for reuse in (True, False):
        proto = convert(graph, reference.example, reuse)
        onnx.helper.set_model_props(proto, metadata)
        data: bytes = proto.SerializeToString()
        difference = reference.difference(PolicyFile(data, "the exported policy"))
        if difference is None:
            return data
    raise ValueError(difference)
