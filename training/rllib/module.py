"""Our network as an RLlib module. RLlib sees one flat array: the observation, and then the mask."""

from typing import Any

import gymnasium
import numpy as np
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule

from fridgefeast_env.core import registry
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.engine.compiled import Array

from ..networks.graph import new_network
from ..networks.network import masked


def joined_space(rules: Ruleset) -> gymnasium.spaces.Box:
    mask = np.zeros(rules.num_actions, np.float32)
    return gymnasium.spaces.Box(joined(rules.layout.low, mask), joined(rules.layout.high, mask + 1))


def joined(observation: Array, mask: Array) -> Array:
    return np.concatenate([observation, mask], dtype=np.float32)


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        config = self.model_config
        self.network = new_network(registry.ruleset(config["game"], **config["options"]), **config["sizes"])

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        observations, masks = batch[Columns.OBS].tensor_split([-self.network.num_actions], dim=1)
        logits, _ = self.network(self.network.take_in(observations))
        return {Columns.ACTION_DIST_INPUTS: masked(logits, masks)}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Any:
        return self.network.judge(self.network.take_in(batch[Columns.OBS]))[:, 0]


def module_spec(rules: Ruleset, sizes: dict[str, int]) -> RLModuleSpec:
    return RLModuleSpec(
        MaskedModule,
        joined_space(rules),
        gymnasium.spaces.Discrete(rules.num_actions),
        model_config={"game": rules.game, "options": rules.keywords(), "sizes": sizes},
    )


def ppo_config(seed: int, decisions: int, **training: Any) -> PPOConfig:
    return (
        PPOConfig()
        .training(
            gamma=1.0, train_batch_size_per_learner=decisions, use_kl_loss=False, vf_loss_coeff=0.5, grad_clip=0.5
        )
        .training(clip_param=0.2, **training)
        .debugging(seed=seed >> 1, log_level="ERROR")  # RLlib adds to the seed, which must stay within 32 bits.
        .environment(disable_env_checking=True)
    )
