"""The built-in algorithms that play one seat.

Each built-in algorithm takes an env factory, a budget of steps, a seed, a new bot and its settings. It improves the
bot's network, and yields the bot again and again.
"""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn
from torch import Tensor

from fridgefeast_env.core.contract import Json

from ...learners.ppo import NetworkPolicy
from ...networks.bot import TorchBot
from ...networks.network import Network, masked
from ..envs.factory import EnvFactory

# A new network almost never wins, so it learns from points, counted in the game's typical margins.
REWARD = "score"
PPO: Json = {
    "envs": 128,
    "n_steps": 32,
    "batch_size": 512,
    "n_epochs": 2,
    "gae_lambda": 0.9,
    "ent_coef": 0.01,
    "rate": 2e-3,
}
PPO_ON_GRAPH: Json = {"n_steps": 16, "gae_lambda": 0.6, "ent_coef": 0.003}
DQN: Json = {
    "envs": 128,
    "memory": 1 << 16,
    "batch": 256,
    "steps_ahead": 5,
    "target_every": 50,
    "rate": 1e-3,
    "exploring": 0.3,
}
DQN_ON_GRAPH: Json = {"envs": 256, "memory": 1 << 14, "target_every": 20}
RLLIB: Json = {
    "envs": 32,
    "decisions": 4096,
    "minibatch_size": 512,
    "num_epochs": 2,
    "lambda_": 0.9,
    "entropy_coeff": 0.01,
    "lr": 1e-3,
}


class ScaledRewards(VecEnvWrapper):
    def __init__(self, envs: VecEnv, make_env: EnvFactory) -> None:
        super().__init__(envs)
        self._make_env = make_env

    def reset(self) -> VecEnvObs:
        observations: Any = self.venv.reset()
        self._units = self._make_env.point_units(observations)
        return observations

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, done, infos = self.venv.step_wait()
        rewards = rewards / self._units
        self._units = self._make_env.point_units(np.asarray(observations))
        return observations, rewards, done, infos


def ppo(make_env: EnvFactory, steps: int, seed: int, bot: TorchBot, settings: Json) -> Iterator[TorchBot]:
    """sb3-contrib's MaskablePPO, with a learning rate that falls to 0."""
    settings = dict(settings)
    envs = ScaledRewards(make_env.sb3(settings.pop("envs"), reward=REWARD), make_env)
    rate = settings.pop("rate")
    model = MaskablePPO(
        NetworkPolicy,
        envs,
        lambda _: rate * max(0.0, 1 - (make_env.steps - envs.num_envs * settings["n_steps"]) / steps),
        gamma=1.0,
        policy_kwargs={"network": bot.module},
        seed=seed,
        device="cpu",
        **settings,
    )
    model.policy.optimizer = bot.module.optimizer()
    while make_env.steps < steps:
        model.learn(1, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        yield bot


def dqn(make_env: EnvFactory, steps: int, seed: int, bot: TorchBot, settings: Json) -> Iterator[TorchBot]:
    """Double DQN with n-step returns. It masks both the moves that it plays and the moves in its targets."""
    bot.deterministic = True
    network = bot.module
    target = copy.deepcopy(network)
    generator = np.random.default_rng(seed)
    count = settings["envs"]
    ahead = settings["steps_ahead"]
    envs = make_env(count, autoreset_mode=AutoresetMode.SAME_STEP, reward=REWARD)
    optimizer = q_optimizer(network)
    observations, info = envs.reset()

    # The memory is a ring of whole steps, so a transition's sequel is the same env's entry some steps on.
    slots = settings["memory"] // count
    seen = network.take_in(torch.zeros(slots, *observations.shape))
    masks = torch.zeros(slots, *info["action_mask"].shape, dtype=torch.int8)
    moves = torch.zeros(slots, count, dtype=torch.int64)
    rewards = torch.zeros(slots, count)
    ends = torch.zeros(slots, count)
    for step in range(-(-steps // count)):
        slot = step % slots
        progress = make_env.steps / steps
        seen[slot] = torch.from_numpy(observations)
        masks[slot] = torch.from_numpy(info["action_mask"])
        explores = generator.random(count) < max(0.02, 1 - progress / settings["exploring"])
        with torch.no_grad():
            values = torch.where(
                torch.from_numpy(explores)[:, None], torch.rand(masks[slot].shape), q_values(network, seen[slot])
            )
        moves[slot] = masked(values, masks[slot]).argmax(dim=1)
        units = make_env.point_units(observations)
        observations, reward, done, _, info = envs.step(moves[slot].numpy())
        rewards[slot] = torch.from_numpy(reward / units)
        ends[slot] = torch.from_numpy(done)

        if step > ahead:
            starts = torch.randint(max(0, step - slots + 1), step - ahead + 1, (settings["batch"],))
            times = (starts[:, None] + torch.arange(ahead + 1)) % slots
            rows = torch.randint(count, starts.shape)
            during = times[:, :-1], rows[:, None]
            last = times[:, -1], rows
            targets = td_targets(network, target, rewards[during], ends[during], seen[last], masks[last])
            predicted = q_values(network, seen[times[:, 0], rows]).gather(1, moves[times[:, 0], rows, None])[:, 0]
            for group in optimizer.param_groups:
                group["lr"] = settings["rate"] * max(0.0, 1 - progress)
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(predicted, targets).backward()
            optimizer.step()
        if step % settings["target_every"] == 0:
            target.load_state_dict(network.state_dict())
        yield bot


def q_optimizer(network: Network) -> torch.optim.Optimizer:
    """The network's own; but where that is Adam, with the smaller epsilon that Q-learning was tuned with."""
    optimizer = network.optimizer()
    if isinstance(optimizer, torch.optim.Adam):
        optimizer.param_groups[0]["eps"] = 1e-8
    return optimizer


def q_values(network: Network, observations: Tensor) -> Tensor:
    """The position's value, and each move's advantage."""
    advantages, values = network(observations)
    return values[:, :1] + advantages


@torch.no_grad()
def td_targets(
    network: Network, target: Network, rewards: Tensor, ends: Tensor, later: Tensor, masks: Tensor
) -> Tensor:
    """The rewards up to the game's end; and if it goes on, the target's value of the best *legal* move after them."""
    going = torch.cat([torch.ones(len(ends), 1), 1 - ends], dim=1).cumprod(dim=1)
    best = masked(q_values(network, later), masks).argmax(dim=1, keepdim=True)
    return (going[:, :-1] * rewards).sum(dim=1) + going[:, -1] * q_values(target, later).gather(1, best)[:, 0]


def rllib(make_env: EnvFactory, steps: int, seed: int, bot: TorchBot, settings: Json) -> Iterator[TorchBot]:
    """RLlib's PPO."""
    from ...rllib.single import learn

    return learn(make_env, steps, seed, bot, REWARD, dict(settings))
