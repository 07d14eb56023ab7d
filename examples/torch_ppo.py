"""Masked PPO in one file, on the native Gymnasium vector env.

python examples/torch_ppo.py policy.onnx [STEPS]
"""

import sys

import gymnasium
import torch
from torch import nn

from fridgefeast_env import evaluate
from fridgefeast_training import export_policy

ENVS, ROLLOUT, MINIBATCH, TRACE = 256, 16, 512, 0.8


class Agent(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, 64), nn.ReLU())
        self.logits, self.value = nn.Linear(64, actions), nn.Linear(64, 1)
        self.shortcut = nn.Linear(inputs, actions)  # Much of good play is linear in the derived features.

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        hidden = self.body(observations)
        return self.logits(hidden) + self.shortcut(observations), self.value(hidden)[:, 0]

    def choices(
        self, observations: torch.Tensor, masks: torch.Tensor
    ) -> tuple[torch.distributions.Categorical, torch.Tensor]:
        logits, values = self(observations)
        return torch.distributions.Categorical(logits=logits.masked_fill(masks == 0, -1e9)), values


def main(path: str, steps: int) -> None:
    torch.manual_seed(0)
    envs = gymnasium.make_vec(
        "fridgefeast_env:FridgeFeast-v0", ENVS, opponents="random", reward="score", autoreset_mode="SameStep"
    )
    observations, info = envs.reset(seed=0)
    agent = Agent(observations.shape[1], info["action_mask"].shape[1])
    optimizer = torch.optim.Adam(agent.parameters(), 2e-3)

    for _ in range(steps // (ENVS * ROLLOUT)):
        rollout, results = [], []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                seen, masks = torch.from_numpy(observations), torch.from_numpy(info["action_mask"])
                choices, values = agent.choices(seen, masks)
                actions = choices.sample()
                observations, rewards, done, _, info = envs.step(actions.numpy())
                rollout.append((seen, masks, actions, choices.log_prob(actions), values))
                results.append((torch.from_numpy(rewards) / 5, torch.from_numpy(~done), values))
            returns, following = [], agent(torch.from_numpy(observations))[1]
            for rewards, goes_on, values in reversed(results):
                returns.insert(0, rewards + 0.9 * goes_on * following)
                following = values + TRACE * (returns[0] - values)

        columns = [*map(torch.cat, zip(*rollout, strict=True)), torch.cat(returns)]
        for rows in torch.cat([torch.randperm(ENVS * ROLLOUT) for _ in range(2)]).split(MINIBATCH):
            seen, masks, actions, old_log_chances, old_values, targets = (column[rows] for column in columns)
            choices, values = agent.choices(seen, masks)
            advantages = targets - old_values
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            ratios = (choices.log_prob(actions) - old_log_chances).exp()
            gain = torch.min(ratios * advantages, ratios.clamp(0.8, 1.2) * advantages) + 0.01 * choices.entropy()
            optimizer.zero_grad()
            (0.5 * (values - targets) ** 2 - gain).mean().backward()
            optimizer.step()

    export_policy(agent, path)
    print("against random:", evaluate(path, "random", games=500, seed=1))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 200_000)
