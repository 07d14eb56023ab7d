"""Tianshou's DQN on the single-agent env. Of Tianshou's algorithms, only the DQN family uses masks.

python examples/tianshou_dqn.py policy.onnx [STEPS]
"""

import sys

import gymnasium
import numpy as np
import torch
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

from fridgefeast_env import evaluate
from fridgefeast_training import export_policy

ENVS = 16


class WithMask(gymnasium.ObservationWrapper):
    """Tianshou looks for the mask in the observation, under `mask`."""

    def __init__(self) -> None:
        super().__init__(gymnasium.make("fridgefeast_env:FridgeFeast-v0", opponents="random", reward="score"))
        mask = gymnasium.spaces.MultiBinary(int(self.action_space.n))
        self.observation_space = gymnasium.spaces.Dict(obs=self.env.observation_space, mask=mask)

    def observation(self, observation: np.ndarray) -> dict[str, np.ndarray]:
        return {"obs": observation, "mask": self.env.get_wrapper_attr("action_masks")()}


def main(path: str, steps: int) -> None:
    torch.manual_seed(0)
    np.random.seed(0)
    env = WithMask()
    envs = DummyVectorEnv([WithMask] * ENVS)
    envs.seed(0)
    network = Net(state_shape=env.observation_space["obs"].shape, action_shape=env.action_space.n, hidden_sizes=[64])
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.15)
    algorithm = DQN(
        policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=0.8, n_step_return_horizon=3, target_update_freq=100
    )
    buffer = VectorReplayBuffer(30_000, ENVS)
    collector = Collector(algorithm, envs, buffer, exploration_noise=True)
    collector.reset()
    # Tianshou's own trainer scans the whole buffer for NaN after each collection, which would take most of the time.
    with policy_within_training_step(policy):
        for _ in range(steps // (4 * ENVS)):
            collector.collect(n_step=4 * ENVS)
            for _ in range(2):
                algorithm.update(buffer, sample_size=128)

    export_policy(network.model.model, path, deterministic=True)  # Q-values are to be compared, not sampled from.
    print("against random:", evaluate(path, "random", games=500, seed=1))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 30_000)
