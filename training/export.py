"""Turning a torch module or an SB3 model into a policy file."""

import copy
import io
import json
import warnings
from typing import Any

import numpy as np
import onnx
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor, nn

from fridgefeast_env.bots.network import NetworkBot
from fridgefeast_env.bots.policy_format import metadata_for
from fridgefeast_env.core import registry, states
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.core.game import deal_keys
from fridgefeast_env.documents.files import PathLike, write_atomically

from .networks.network import Network, masked

NETWORK_KEY = "fridgefeast.network"
OPSET = 17


class SB3Outputs(nn.Module):
    """An SB3 policy's logits and value; for a Q-network, its Q-values as logits."""

    def __init__(self, policy: Any) -> None:
        super().__init__()
        if not hasattr(policy, "q_net") and not hasattr(policy, "action_net"):
            raise ValueError(f"{type(policy).__name__} is neither an actor-critic policy nor a Q-network")
        self.policy = policy

    def forward(self, observation: Tensor) -> Any:
        policy = self.policy
        if hasattr(policy, "q_net"):
            return policy.q_net(observation)
        features = policy.extract_features(observation)
        for_actor, for_critic = features if isinstance(features, tuple) else (features, features)
        actor, critic = policy.mlp_extractor.forward_actor(for_actor), policy.mlp_extractor.forward_critic(for_critic)
        return policy.action_net(actor), policy.value_net(critic)


class PolicyGraph(nn.Module):
    """The file's inputs and outputs around a module."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, ...]:
        outputs = self.module(observation)
        logits, *values = outputs if isinstance(outputs, tuple | list) else (outputs,)
        legal = action_mask.to(torch.int32)
        return masked(logits, legal), *(value[:, 0] if value.ndim == 2 else value for value in values[:1])


def export_policy(model: Any, path: PathLike, game: str = registry.DEFAULT_GAME, **options: Any) -> None:
    """Write a policy file for a game with these options.

    `model` is an SB3 model, or a torch module that takes a batch of observations and returns logits, or logits and
    values. The mask is applied for it. The file's outputs are checked against the model's before it is written.
    """
    write_atomically(path, to_onnx(model, registry.ruleset(game, **options)))


def to_onnx(model: Any, rules: Ruleset) -> bytes:
    graph = PolicyGraph(_module_of(model)).cpu().eval()
    seen = states.observe(rules, states.dealt(rules, deal_keys(0, 5)), np.arange(5))
    observations, masks = map(torch.from_numpy, seen.values())
    try:
        with torch.no_grad():
            expected = graph(observations, masks)
    except (RuntimeError, TypeError, AttributeError) as error:
        raise ValueError(
            f"the model must turn {rules.layout.size} inputs into {rules.num_actions} logits, for "
            f"{rules.seats}-player {rules.title}; check the game and its options ({error})"
        ) from None

    names, file = ["observation", "action_mask", "logits", "value"][: 2 + len(expected)], io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracing exporter is deprecated, but it is quick, and stores no paths.
        torch.onnx.export(
            graph,
            (observations[:2], masks[:2]),
            file,  # type: ignore[arg-type]
            input_names=names[:2],
            output_names=names[2:],
            dynamic_axes={name: {0: "batch"} for name in names},
            opset_version=OPSET,
            do_constant_folding=False,  # Folding would rename weights that `start_from` looks for.
            dynamo=False,
        )
    proto = onnx.load_from_string(file.getvalue())
    sizes = {NETWORK_KEY: json.dumps(model.sizes)} if isinstance(model, Network) else {}
    onnx.helper.set_model_props(proto, metadata_for(rules) | sizes)
    data = proto.SerializeToString()

    logits = NetworkBot(rules, "the exported policy", 0, data).logits(seen)
    if not np.allclose(logits, expected[0].numpy(), rtol=1e-3, atol=1e-3):
        raise ValueError("the exported logits differ from the model's; does it draw random numbers, or branch on data?")
    return data


def _module_of(model: Any) -> nn.Module:
    """A copy of the model's network, so that exporting leaves its mode and its device alone."""
    if isinstance(model, BaseAlgorithm):
        if model.get_vec_normalize_env() is not None and model.get_vec_normalize_env().norm_obs:  # type: ignore[union-attr]
            raise ValueError(
                "this model sees normalised observations; export a torch module that normalises them itself"
            )
        model = model.policy
    if not isinstance(model, nn.Module):
        raise ValueError(f"a model to export is an SB3 model or a torch module, not {type(model).__name__}")
    # A policy keeps the last distribution that it made, which holds tensors that cannot be copied.
    memo: dict[int, Any] = {id(model.action_dist): None} if hasattr(model, "action_dist") else {}
    module = copy.deepcopy(model, memo)
    return SB3Outputs(module) if isinstance(module, BasePolicy) else module
