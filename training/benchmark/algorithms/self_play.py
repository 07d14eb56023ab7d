"""Two policy-gradient methods in which one network plays every seat: PPO, and magnetic mirror descent."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fridgefeast_env.core.contract import Json
from fridgefeast_env.engine.arrays import Floats

from ...learners.advantages import seat_advantages
from ...networks.bot import TorchBot
from ...networks.network import Network, masked
from ..envs.factory import EnvFactory
from .one_seat import REWARD, new_bot

SHARED: Json = {"envs": 128, "n_steps": 32, "batch_size": 512, "n_epochs": 1, "gae_lambda": 0.9}
ALL_SEAT_PPO: Json = SHARED | {"clip_range": 0.2, "ent_coef": 0.01, "rate": 4e-3}
MMD: Json = SHARED | {"kl_coef": 0.05, "magnet_coef": 0.06, "rate": 2e-3}
VALUE_COEF = 0.5
MAX_GRAD_NORM = 0.5


class Decisions(NamedTuple):
    observations: Tensor
    masks: Tensor
    actions: Tensor
    log_probs: Tensor  # of every action, under the policy that played
    advantages: Tensor
    returns: Tensor


PolicyLoss = Callable[[Tensor, Decisions, float], Tensor]  # from the new log-probabilities, and the run's progress


def all_seat_ppo(make_env: EnvFactory, steps: int, seed: int, settings: Json = ALL_SEAT_PPO) -> Iterator[TorchBot]:
    """PPO, in which each seat's advantages follow its own decisions."""

    def policy_loss(log_probs: Tensor, batch: Decisions, progress: float) -> Tensor:
        ratios = _ratios(log_probs, batch)
        clipped = ratios.clamp(1 - settings["clip_range"], 1 + settings["clip_range"])
        gain = torch.minimum(ratios * batch.advantages, clipped * batch.advantages)
        return -(gain + settings["ent_coef"] * _entropy(log_probs)).mean()

    return _learn(make_env, steps, seed, settings, policy_loss)


def mmd(make_env: EnvFactory, steps: int, seed: int, settings: Json = MMD) -> Iterator[TorchBot]:
    """Magnetic mirror descent (Sokota et al., 2023), with a uniform magnet whose pull falls to 0."""

    def policy_loss(log_probs: Tensor, batch: Decisions, progress: float) -> Tensor:
        gain = _ratios(log_probs, batch) * batch.advantages
        from_last = (log_probs.exp() * (log_probs - batch.log_probs)).sum(dim=1)
        from_magnet = batch.masks.sum(dim=1).log() - _entropy(log_probs)
        pull = settings["magnet_coef"] * (1 - progress)
        return (settings["kl_coef"] * from_last + pull * from_magnet - gain).mean()

    return _learn(make_env, steps, seed, settings, policy_loss)


def zero_sum(points: Floats, unit: float) -> Floats:
    """Each seat's points less the mean of the others', (games, seats), in units. Alone, points would reward helping."""
    seats = points.shape[1]
    return (points - points.mean(axis=1, keepdims=True)) * np.float32(seats / (seats - 1) / unit)


def draw_actions(logits: Tensor) -> Tensor:
    return (logits - torch.empty_like(logits).exponential_().log()).argmax(dim=1)


def descend(optimizer: torch.optim.Optimizer, loss: Tensor, rate: float) -> None:
    """One gradient step, with the gradient clipped."""
    (group,) = optimizer.param_groups
    group["lr"] = rate
    optimizer.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(group["params"], MAX_GRAD_NORM, foreach=True)
    optimizer.step()


def _learn(make_env: EnvFactory, steps: int, seed: int, settings: Json, policy_loss: PolicyLoss) -> Iterator[TorchBot]:
    bot = new_bot(make_env, seed)
    network = bot.module
    optimizer = torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)
    rollouts = _Rollouts(make_env, network, settings)
    while make_env.steps < steps:
        progress = make_env.steps / steps
        decisions = rollouts.collect()
        count = len(decisions.actions)
        for _ in range(settings["n_epochs"]):
            for rows in torch.randperm(count).tensor_split(max(1, count // settings["batch_size"])):
                batch = Decisions(*(column.index_select(0, rows) for column in decisions))
                logits, values = network(batch.observations)
                loss = policy_loss(masked(logits, batch.masks).log_softmax(dim=1), batch, progress)
                value_loss = torch.nn.functional.mse_loss(values[:, 0], batch.returns)
                descend(optimizer, loss + VALUE_COEF * value_loss, settings["rate"] * (1 - progress))
        yield bot


class _Rollouts:
    def __init__(self, make_env: EnvFactory, network: Network, settings: Json) -> None:
        self._network = network
        self._gae_lambda = settings["gae_lambda"]
        self._unit = make_env.rules.typical_margin
        self._batch = make_env.batch(settings["envs"], reward=REWARD)
        self._latest = self._batch.reset()
        self._earned = np.zeros_like(self._latest.rewards)  # by each seat, so far in its game
        self._observations = network.take_in(torch.zeros(settings["n_steps"], *self._latest.observation.shape))

    @torch.no_grad()
    def collect(self) -> Decisions:
        """Play one rollout. A seat's value here includes what it has earned, so only a game's total is a reward."""
        rows = np.arange(self._batch.num_games)
        chosen = []
        played = []
        for observations in self._observations:
            now = self._latest
            observations[:] = torch.from_numpy(now.observation)
            masks = torch.from_numpy(now.action_mask)
            logits, values = self._network(observations)
            log_probs = masked(logits, masks).log_softmax(dim=1)
            actions = draw_actions(log_probs)
            chosen.append((masks, actions, log_probs, values[:, 0]))

            totals = values[:, 0].numpy() + self._earned[rows, now.player]
            self._latest = self._batch.step(actions.numpy())
            self._earned += zero_sum(self._latest.rewards, self._unit)
            played.append((totals, now.player, self._earned.copy(), self._latest.done))
            self._earned[self._latest.done] = 0

        movers = self._latest.player
        last = self._network.value(self._network.take_in(self._latest.observation))[:, 0].numpy()
        totals, players, results, done = map(np.stack, zip(*played, strict=True))
        found = seat_advantages(
            totals, players, results, done, last + self._earned[rows, movers], movers, gae_lambda=self._gae_lambda
        )
        advantages = torch.from_numpy(found).flatten()
        masks, actions, log_probs, values = map(torch.cat, zip(*chosen, strict=True))
        standardised = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        return Decisions(self._observations.flatten(0, 1), masks, actions, log_probs, standardised, values + advantages)


def _ratios(log_probs: Tensor, batch: Decisions) -> Tensor:
    return (log_probs - batch.log_probs).gather(1, batch.actions[:, None])[:, 0].exp()


def _entropy(log_probs: Tensor) -> Tensor:
    return -(log_probs.exp() * log_probs).sum(dim=1)
