"""Neural fictitious self-play (Heinrich and Silver, 2016), with one pair of networks for all the seats.

A Q-network learns a best response to the play so far. The policy learns the average of those responses, and is the
bot. In each game, a seat follows the response with the chance `anticipation`, and else the policy.
"""

import copy
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.engine.arrays import Flags, Floats, Ints, Masks
from fridgefeast_env.envs.batch import BatchStep

from ...learners.rollouts import draw_actions
from ...networks.bot import TorchBot
from ...networks.network import Network, masked
from ..envs.factory import EnvFactory
from .one_seat import REWARD, q_optimizer, q_values, td_targets
from .self_play import descend, zero_sum

NFSP: Json = {
    "envs": 512,
    "memory": 1 << 16,
    "reservoir": 1 << 17,
    "batch": 256,
    "target_every": 10,
    "anticipation": 0.1,
    "exploring": 0.06,
    "rate": 2e-3,
}
NFSP_ON_GRAPH: Json = {
    "envs": 128,
    "memory": 1 << 14,
    "reservoir": 1 << 14,
    "batch": 128,
    "anticipation": 0.5,
    "rate": 1e-3,
}
STORED = torch.float16  # half the memory, and exact for an observation's whole numbers up to 2,048


def nfsp(make_env: EnvFactory, steps: int, seed: int, bot: TorchBot, settings: Json) -> Iterator[TorchBot]:
    """Neural fictitious self-play. Each step of the batch is followed by one gradient step of each network."""
    policy = bot.module
    response = copy.deepcopy(policy)
    target = copy.deepcopy(policy)
    policy_optimizer = q_optimizer(policy)
    response_optimizer = q_optimizer(response)
    generator = np.random.default_rng(seed)
    count = settings["envs"]
    replay = Replay(bot.rules, count, max(2, settings["memory"] // count), generator)
    reservoir = Reservoir(bot.rules, settings["reservoir"], generator)
    batch = make_env.batch(count, reward=REWARD)
    now = batch.reset()
    responds = generator.random(now.rewards.shape) < settings["anticipation"]  # for each game and seat

    for step in range(-(-steps // count)):
        left = 1 - make_env.steps / steps
        is_response = responds[np.arange(count), now.player]
        actions = _choose(policy, response, now, is_response, settings["exploring"] * left)
        reservoir.add(now.observation[is_response], now.action_mask[is_response], actions[is_response])
        after = batch.step(actions)
        replay.add(now, actions, zero_sum(after.rewards, bot.rules.typical_margin), after.done)
        responds[after.done] = generator.random(responds[after.done].shape) < settings["anticipation"]
        now = after

        if replay.has_transitions():
            descend(response_optimizer, replay.loss(response, target, settings["batch"]), settings["rate"] * left)
        if reservoir.offered:
            descend(policy_optimizer, reservoir.loss(policy, settings["batch"]), settings["rate"] * left)
        if step % settings["target_every"] == 0:
            target.load_state_dict(response.state_dict())
        yield bot


@torch.no_grad()
def _choose(policy: Network, response: Network, now: BatchStep, is_response: Flags, exploring: float) -> Ints:
    actions = np.empty(len(is_response), np.int64)
    logits = policy(policy.take_in(now.observation[~is_response]))[0]
    actions[~is_response] = draw_actions(masked(logits, torch.from_numpy(now.action_mask[~is_response])))
    values = q_values(response, response.take_in(now.observation[is_response]))
    values = torch.where(torch.rand(len(values), 1) < exploring, torch.rand_like(values), values)
    actions[is_response] = masked(values, torch.from_numpy(now.action_mask[is_response])).argmax(dim=1)
    return actions


class Replay:
    """A ring of the latest decisions. A transition runs from one to the same seat's next, or to the game's end."""

    OPEN = -2  # in `following`: the transition is not over yet
    ENDED = -1

    def __init__(self, rules: Ruleset, games: int, steps: int, generator: np.random.Generator) -> None:
        size = steps * games
        self.observations = torch.zeros(size, rules.layout.size, dtype=STORED)
        self.masks = torch.zeros(size, rules.num_actions, dtype=torch.int8)
        self.actions = np.zeros(size, np.int64)
        self.rewards = np.zeros(size, np.float32)
        self.following = np.full(size, self.OPEN)  # the place of the seat's next decision
        self._open = np.full((games, rules.seats), -1)  # the place of each seat's last decision, if it has one
        self._next = 0
        self._generator = generator

    def add(self, before: BatchStep, actions: Ints, rewards: Floats, done: Flags) -> None:
        games = np.arange(len(actions))
        span = slice(self._next, self._next + len(games))
        places = games + self._next
        self._next = span.stop % len(self.actions)
        self._open[self._open == places[:, None]] = -1  # A seat may wait for longer than the ring lasts.
        self.observations[span] = torch.from_numpy(before.observation)
        self.masks[span] = torch.from_numpy(before.action_mask)
        self.actions[span] = actions
        self.rewards[span] = 0
        self.following[span] = self.OPEN

        earlier = self._open[games, before.player]
        self.following[earlier[earlier >= 0]] = places[earlier >= 0]
        self._open[games, before.player] = places
        is_open = self._open >= 0
        self.rewards[self._open[is_open]] += rewards[is_open]
        self.following[self._open[is_open & done[:, None]]] = self.ENDED
        self._open[done] = -1

    def has_transitions(self) -> bool:
        return bool((self.following != self.OPEN).any())

    def loss(self, response: Network, target: Network, count: int) -> Tensor:
        places = self._generator.choice(np.flatnonzero(self.following != self.OPEN), count)
        later = self.following[places]
        rewards = torch.from_numpy(self.rewards[places, None])
        ends = torch.from_numpy(later[:, None] == self.ENDED).float()
        sequels = response.take_in(self.observations[later])
        targets = td_targets(response, target, rewards, ends, sequels, self.masks[later])
        values = q_values(response, response.take_in(self.observations[places]))
        return torch.nn.functional.mse_loss(values[np.arange(count), self.actions[places]], targets)


class Reservoir:
    """An even sample of all the best response's decisions so far."""

    def __init__(self, rules: Ruleset, size: int, generator: np.random.Generator) -> None:
        self.observations = torch.empty(size, rules.layout.size, dtype=STORED)
        self.masks = torch.empty(size, rules.num_actions, dtype=torch.int8)
        self.actions = torch.empty(size, dtype=torch.int64)
        self.offered = 0
        self._generator = generator

    def add(self, observations: Floats, masks: Masks, actions: Ints) -> None:
        numbers = self.offered + np.arange(len(actions))
        self.offered += len(actions)
        places = np.where(numbers < len(self.actions), numbers, self._generator.integers(numbers + 1))
        places, rows = np.unique(places, return_index=True)  # Two that draw one place must not be mixed.
        rows = rows[places < len(self.actions)]
        places = places[: len(rows)]
        self.observations[places] = torch.from_numpy(observations[rows]).to(STORED)
        self.masks[places] = torch.from_numpy(masks[rows])
        self.actions[places] = torch.from_numpy(actions[rows])

    def loss(self, policy: Network, count: int) -> Tensor:
        places = self._generator.integers(min(self.offered, len(self.actions)), size=count)
        logits = policy(policy.take_in(self.observations[places]))[0]
        return torch.nn.functional.cross_entropy(masked(logits, self.masks[places]), self.actions[places])
