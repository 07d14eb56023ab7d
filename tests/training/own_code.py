"""A network, a learner and a bot as a user would write them, on public names only."""

import numpy as np
import torch
from torch import nn

from fridgefeast_env import fridge_feast_v0, load_policy
from fridgefeast_training import seat_advantages

NAME = "tests.training.own_code"


class Net(nn.Module):
    """Batch norm and dropout act differently in training, and the first has state that is not a weight."""

    def __init__(self, rules, hidden=16):
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(rules.layout.size, hidden), nn.BatchNorm1d(hidden), nn.ReLU(), nn.Dropout(0.1)
        )
        self.policy = nn.Linear(hidden, rules.num_actions)
        self.value = nn.Linear(hidden, 1)

    def forward(self, observation):
        features = self.body(observation)
        return self.policy(features), self.value(features)


class QNet(nn.Linear):
    deterministic = True

    def __init__(self, rules):
        super().__init__(rules.layout.size, rules.num_actions)


class ActorCritic:
    uses = "envs", "rollout", "learning_rate"

    def __init__(self, network, league, settings, seed, entropy=0.01):
        self.network, self.settings, self.entropy = network, settings, entropy
        self.optimizer = torch.optim.Adam(network.parameters())
        self.games = league.games(settings.envs, seed)
        self.now = self.games.reset()

    def improve(self, progress):
        steps = []
        for _ in range(self.settings.rollout):
            logits, values = self.network(torch.from_numpy(self.now.observation))
            logits = logits.masked_fill(torch.from_numpy(self.now.action_mask) == 0, -1e9)
            policy = torch.distributions.Categorical(logits=logits)
            actions, player = policy.sample(), self.now.player
            self.now = self.games.step(actions.numpy())
            seen = player, self.now.rewards, self.now.done
            steps.append((policy.log_prob(actions), policy.entropy(), values[:, 0], *map(torch.from_numpy, seen)))
        log_probs, entropy, values, players, rewards, done = map(torch.stack, zip(*steps, strict=True))
        last_values = self.network(torch.from_numpy(self.now.observation))[1][:, 0].detach()
        advantages = torch.from_numpy(
            seat_advantages(values.detach(), players, rewards, done, last_values, self.now.player)
        )
        loss = (values - values.detach() - advantages) ** 2 - log_probs * advantages - self.entropy * entropy
        self.optimizer.param_groups[0]["lr"] = self.settings.learning_rate_at(progress)
        self.optimizer.zero_grad()
        loss.mean().backward()
        self.optimizer.step()
        return done.numel(), {"loss": loss.mean()}

    def state_dict(self):
        return self.optimizer.state_dict()

    def load_state_dict(self, state):
        self.optimizer.load_state_dict(state)


class Idle:
    """A learner that only counts its updates."""

    uses = "envs", "rollout", "minibatch"

    def __init__(self, network, league, settings, seed):
        self.updates = 0

    def improve(self, progress):
        self.updates += 1
        return 256, {"updates": self.updates}

    def state_dict(self):
        return {"updates": self.updates}

    def load_state_dict(self, state):
        self.updates = state["updates"]


class Witness:
    """Plays two-player Fridge Feast as `greedy`, and fails if a memory is another game's, or began late."""

    batched = True

    def __init__(self):
        self.greedy = load_policy("greedy")
        self.layout = fridge_feast_v0.layout()
        self.first_round = self.round(fridge_feast_v0.new_game(seed=0).observe(0))
        self.games = self.acted = self.watched = 0

    def round(self, observation):
        return self.layout.split(observation["observation"])["round"]

    def initial_memory(self):
        self.games += 1
        return self.first_round.copy()

    def remember(self, observation, memory):
        """The memory is the round that this seat last saw. Rounds pass one at a time."""
        now = self.round(observation)
        assert ((now >= memory) & (now - memory < 1.5 / 32)).all(), (now, memory)
        return np.array(now)

    def act(self, observation, memory):
        self.acted += len(memory)
        return self.greedy.act(observation), self.remember(observation, memory)

    def watch(self, observation, action, memory):
        self.watched += len(memory)
        return self.remember(observation, memory)


WITNESS = Witness()
