"""Two policy-gradient methods in which one network plays every seat: PPO, and magnetic mirror descent."""

import functools
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from fridgefeast_env.core.contract import Json
from fridgefeast_env.engine.arrays import Floats

from ...learners.rollouts import Decisions, Rollouts
from ...networks.bot import TorchBot
from ...networks.network import masked
from ..envs.factory import EnvFactory
from .one_seat import REWARD

SHARED: Json = {"envs": 128, "n_steps": 32, "batch_size": 512, "n_epochs": 1, "gae_lambda": 0.9}
ALL_SEAT_PPO: Json = SHARED | {"clip_range": 0.2, "ent_coef": 0.01, "rate": 4e-3}
MMD: Json = SHARED | {"kl_coef": 0.05, "magnet_coef": 0.06, "rate": 2e-3}
ON_GRAPH: Json = {"envs": 256, "n_steps": 16, "batch_size": 256, "n_epochs": 2, "gae_lambda": 0.6, "rate": 3e-3}
ALL_SEAT_PPO_ON_GRAPH: Json = ON_GRAPH | {"ent_coef": 0.003}
MMD_ON_GRAPH: Json = ON_GRAPH | {"kl_coef": 0.2, "magnet_coef": 0.005}
VALUE_COEF = 0.5
MAX_GRAD_NORM = 0.5


PolicyLoss = Callable[[Tensor, Decisions, float], Tensor]  # from the new log-probabilities, and the run's progress


def all_seat_ppo(make_env: EnvFactory, steps: int, seed: int, bot: TorchBot, settings: Json) -> Iterator[TorchBot]:
    """PPO, in which each seat's advantages follow its own decisions."""

    def policy_loss(log_probs: Tensor, batch: Decisions, progress: float) -> Tensor:
        ratios = _ratios(log_probs, batch)
        clipped = ratios.clamp(1 - settings["clip_range"], 1 + settings["clip_range"])
        gain = torch.minimum(ratios * batch.advantages, clipped * batch.advantages)
        return -(gain + settings["ent_coef"] * _entropy(log_probs)).mean()

    return _learn(make_env, steps, bot, settings, policy_loss)


def mmd(make_env: EnvFactory, steps: int, seed: int, bot: TorchBot, settings: Json) -> Iterator[TorchBot]:
    """Magnetic mirror descent (Sokota et al., 2023), with a uniform magnet whose pull falls to 0."""

    def policy_loss(log_probs: Tensor, batch: Decisions, progress: float) -> Tensor:
        gain = _ratios(log_probs, batch) * batch.advantages
        from_last = (log_probs.exp() * (log_probs - batch.log_probs)).sum(dim=1)
        from_magnet = batch.masks.sum(dim=1).log() - _entropy(log_probs)
        pull = settings["magnet_coef"] * (1 - progress)
        return (settings["kl_coef"] * from_last + pull * from_magnet - gain).mean()

    return _learn(make_env, steps, bot, settings, policy_loss)


def zero_sum(points: Floats, unit: float) -> Floats:
    """Each seat's points less the mean of the others', (games, seats), in units. Alone, points would reward helping."""
    seats = points.shape[1]
    return (points - points.mean(axis=1, keepdims=True)) * np.float32(seats / (seats - 1) / unit)


def descend(optimizer: torch.optim.Optimizer, loss: Tensor, rate: float) -> None:
    """One gradient step, with the gradient clipped."""
    for group in optimizer.param_groups:
        group["lr"] = rate
    optimizer.zero_grad()
    loss.backward()
    weights = [each for group in optimizer.param_groups for each in group["params"]]
    torch.nn.utils.clip_grad_norm_(weights, MAX_GRAD_NORM, foreach=True)
    optimizer.step()


def _learn(
    make_env: EnvFactory, steps: int, bot: TorchBot, settings: Json, policy_loss: PolicyLoss
) -> Iterator[TorchBot]:
    network = bot.module
    optimizer = network.optimizer()
    games = make_env.batch(settings["envs"], reward=REWARD, compact=True)
    shaped = functools.partial(zero_sum, unit=make_env.rules.typical_margin)
    rollouts = Rollouts(games, make_env.rules.layout, network, settings["n_steps"], shaped)
    while make_env.steps < steps:
        progress = make_env.steps / steps
        decisions = rollouts.collect(settings["gae_lambda"])
        advantages = decisions.advantages
        returns = decisions.values + advantages
        decisions = decisions._replace(
            advantages=(advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        )
        count = len(decisions.actions)
        for _ in range(settings["n_epochs"]):
            for rows in torch.randperm(count).tensor_split(max(1, count // settings["batch_size"])):
                batch = decisions.select(rows)
                logits, values = network(rollouts.take_in(batch.observations))
                loss = policy_loss(masked(logits, batch.masks).log_softmax(dim=1), batch, progress)
                value_loss = torch.nn.functional.mse_loss(values[:, 0], returns[rows])
                descend(optimizer, loss + VALUE_COEF * value_loss, settings["rate"] * (1 - progress))
        yield bot


def _ratios(log_probs: Tensor, batch: Decisions) -> Tensor:
    return (log_probs - batch.log_probs).gather(1, batch.actions[:, None])[:, 0].exp()


def _entropy(log_probs: Tensor) -> Tensor:
    return -(log_probs.exp() * log_probs).sum(dim=1)
