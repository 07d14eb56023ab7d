"""TorchRL's PPO loss and masked distribution, on the native Gymnasium vector env.

python examples/torchrl_ppo.py policy.onnx [STEPS]
"""

import sys

import gymnasium
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from fridgefeast_env import evaluate
from fridgefeast_training import export_policy

ENVS = 256
ROLLOUT = 16
MINIBATCH = 512
EPOCHS = 2
GAMMA = 0.9
GAE_LAMBDA = 0.8
REWARD_SCALE = 0.2


def main(path: str, steps: int) -> None:
    torch.manual_seed(0)
    envs = gymnasium.make_vec(
        "fridgefeast_env:FridgeFeast-v0", ENVS, opponents="random", reward="score", autoreset_mode="SameStep"
    )
    observations, info = envs.reset(seed=0)
    network = nn.Linear(observations.shape[1], info["action_mask"].shape[1])
    actor = ProbabilisticActor(
        TensorDictModule(network, ["observation"], ["logits"]),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
        default_interaction_type="random",
    )
    critic = ValueOperator(nn.Sequential(nn.Linear(observations.shape[1], 64), nn.ReLU(), nn.Linear(64, 1)))
    advantage = GAE(gamma=GAMMA, lmbda=GAE_LAMBDA, value_network=critic, average_gae=True)
    loss = ClipPPOLoss(actor, critic, entropy_coeff=0.01)
    optimizer = torch.optim.Adam(loss.parameters(), 3e-3)

    for _ in range(steps // (ENVS * ROLLOUT)):
        rollout = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                step = actor(TensorDict({"observation": observations, "mask": envs.action_masks()}, [ENVS]))
                observations, rewards, done, _, _ = envs.step(step["action"].numpy())
                after = {"reward": rewards[:, None] * REWARD_SCALE, "done": done[:, None], "terminated": done[:, None]}
                rollout.append(step.set("next", TensorDict({"observation": observations, **after}, [ENVS])))
            data = advantage(torch.stack(rollout, dim=1)).reshape(-1)
        for rows in torch.cat([torch.randperm(len(data)) for _ in range(EPOCHS)]).split(MINIBATCH):
            losses = loss(data[rows])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()

    export_policy(network, path)
    print("against random:", evaluate(path, "random", games=500, seed=1))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 200_000)
