"""Trying a network on a few positions, to find a fault before it costs a run."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from fridgefeast_env.core import states
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.core.game import deal_keys

from .devices import device_of
from .network import as_network

POSITIONS = 5
LARGEST_OUTPUT = 1e8  # Beyond this, a legal move's logit is near that of a masked one.


def some_positions(rules: Ruleset) -> states.Observation:
    return states.observe(rules, states.dealt(rules, deal_keys(0, POSITIONS)), np.arange(POSITIONS))


@contextmanager
def playing(network: nn.Module) -> Iterator[None]:
    """Inside the block, the network is in eval mode, and no gradients are kept."""
    modes = {module: module.training for module in network.modules()}
    network.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for module, was_training in modes.items():
            module.training = was_training


def outputs(network: nn.Module, rules: Ruleset) -> tuple[Tensor, Tensor]:
    """The logits and values for `some_positions`."""
    with playing(network):
        return as_network(network, rules)(_observations(network, rules))


def has_diverged(network: nn.Module, rules: Ruleset) -> bool:
    return not all((output.abs() < LARGEST_OUTPUT).all() for output in outputs(network, rules))


def check_contract(network: object, rules: Ruleset, needs_values: bool) -> nn.Module:
    """A user's network, if it is a torch module whose outputs have the right shapes."""
    if not isinstance(network, nn.Module):
        raise ValueError(f"it must make a torch module, not {type(network).__name__}")
    if not any(weights.requires_grad for weights in network.parameters()):
        raise ValueError("it has no weights to train")
    try:
        with playing(network):
            found = network(_observations(network, rules))
    except (RuntimeError, TypeError, IndexError) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"its forward must take float32 observations, (N, {rules.layout.size}): {cause}") from error
    parts = list(found) if isinstance(found, tuple | list) else [found]
    if not all(isinstance(part, Tensor) for part in parts) or not (isinstance(found, Tensor) or len(parts) == 2):
        raise ValueError("its forward must return (logits, values), or logits alone, as tensors")
    logits, *values = parts
    if logits.shape != (POSITIONS, rules.num_actions):
        raise ValueError(f"its logits must have the shape (N, {rules.num_actions}), not {_shape(logits)}")
    if needs_values and not values:
        raise ValueError("it gives logits alone, and a built-in backend needs (logits, values)")
    if values and (values[0].shape[:1] != (POSITIONS,) or values[0].ndim > 2):
        raise ValueError(f"its values must have the shape (N,) or (N, 1), not {_shape(values[0])}")
    return network


def _observations(network: nn.Module, rules: Ruleset) -> Tensor:
    return torch.as_tensor(some_positions(rules)["observation"], device=device_of(network))


def _shape(output: Tensor) -> str:
    return f"{tuple(output.shape)} for N = {POSITIONS}"
