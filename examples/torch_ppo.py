"""Masked PPO in one file, on the native Gymnasium vector env.

python examples/torch_ppo.py policy.onnx [STEPS]
"""

import sys

import gymnasium
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from fridgefeast_env import evaluate
from fridgefeast_training import export_policy

ENVS = 256
ROLLOUT = 16
MINIBATCH = 512
EPOCHS = 2
GAMMA = 0.9
GAE_LAMBDA = 0.8
CLIP_RANGE = 0.2
ENTROPY_COEF = 0.01
VALUE_COEF = 0.5
REWARD_SCALE = 0.2


class Agent(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, 64), nn.ReLU())
        self.logits = nn.Linear(64, actions)
        self.value = nn.Linear(64, 1)
        self.shortcut = nn.Linear(inputs, actions)  # Much of good play is linear in the derived features.

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(observations)
        return self.logits(hidden) + self.shortcut(observations), self.value(hidden)[:, 0]

    def policy_and_values(self, observations: Tensor, masks: Tensor) -> tuple[Categorical, Tensor]:
        logits, values = self(observations)
        return Categorical(logits=logits.masked_fill(masks == 0, -1e9)), values


def add_advantages(rollout: list[dict[str, Tensor]], next_values: Tensor) -> None:
    """Generalised advantage estimation, from the last step back to the first."""
    advantages = torch.zeros(ENVS)
    for step in reversed(rollout):
        discounts = GAMMA * ~step["done"]
        td_errors = step["rewards"] + discounts * next_values - step["values"]
        advantages = td_errors + discounts * GAE_LAMBDA * advantages
        step["advantages"] = advantages
        next_values = step["values"]


def ppo_loss(agent: Agent, batch: dict[str, Tensor]) -> Tensor:
    policy, values = agent.policy_and_values(batch["observations"], batch["masks"])
    returns = batch["values"] + batch["advantages"]
    advantages = (batch["advantages"] - batch["advantages"].mean()) / (batch["advantages"].std() + 1e-8)
    ratios = (policy.log_prob(batch["actions"]) - batch["log_probs"]).exp()
    clipped_ratios = ratios.clamp(1 - CLIP_RANGE, 1 + CLIP_RANGE)
    policy_loss = -torch.min(ratios * advantages, clipped_ratios * advantages)
    value_loss = (values - returns) ** 2
    return (policy_loss + VALUE_COEF * value_loss - ENTROPY_COEF * policy.entropy()).mean()


def main(path: str, steps: int) -> None:
    torch.manual_seed(0)
    envs = gymnasium.make_vec(
        "fridgefeast_env:FridgeFeast-v0", ENVS, opponents="random", reward="score", autoreset_mode="SameStep"
    )
    observations, info = envs.reset(seed=0)
    agent = Agent(observations.shape[1], info["action_mask"].shape[1])
    optimizer = torch.optim.Adam(agent.parameters(), 2e-3)

    for _ in range(steps // (ENVS * ROLLOUT)):
        rollout = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                step = {"observations": torch.from_numpy(observations), "masks": torch.from_numpy(info["action_mask"])}
                policy, step["values"] = agent.policy_and_values(step["observations"], step["masks"])
                step["actions"] = policy.sample()
                step["log_probs"] = policy.log_prob(step["actions"])
                observations, rewards, done, _, info = envs.step(step["actions"].numpy())
                step["rewards"] = torch.from_numpy(rewards) * REWARD_SCALE
                step["done"] = torch.from_numpy(done)
                rollout.append(step)
            _, last_values = agent(torch.from_numpy(observations))
            add_advantages(rollout, last_values)

        data = {key: torch.cat([step[key] for step in rollout]) for key in rollout[0]}
        for _ in range(EPOCHS):
            for rows in torch.randperm(ENVS * ROLLOUT).split(MINIBATCH):
                optimizer.zero_grad()
                ppo_loss(agent, {key: column[rows] for key, column in data.items()}).backward()
                optimizer.step()

    export_policy(agent, path)
    print("against random:", evaluate(path, "random", games=500, seed=1))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 200_000)
