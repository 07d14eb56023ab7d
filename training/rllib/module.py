"""Our network as an RLlib module. RLlib sees one flat array of bytes: the compact observation, and then the mask."""

import copy
import tempfile
from collections.abc import Mapping

import gymnasium
import numpy as np
from ray.rllib.algorithms.ppo import PPO, PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from torch import Tensor

from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.engine.arrays import Bytes, Masks

from ..compact import Expander
from ..networks.network import Network, masked


def joined_space(rules: Ruleset) -> gymnasium.spaces.Box:
    return gymnasium.spaces.Box(0, 255, (rules.layout.compact_size + rules.num_actions,), np.uint8)


def joined(compact: Bytes, mask: Masks) -> Bytes:
    return np.concatenate([compact, mask.view(np.uint8)])


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        self.network: Network = copy.deepcopy(self.model_config["network"])
        self._expand = Expander(self.model_config["layout"])

    def _split(self, batch: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        observations, masks = batch[Columns.OBS].tensor_split([-self.network.num_actions], dim=1)
        return self.network.take_in(self._expand(observations)), masks

    def _forward(self, batch: Mapping[str, Tensor], **kwargs: object) -> dict[str, Tensor]:
        observations, masks = self._split(batch)
        return {Columns.ACTION_DIST_INPUTS: masked(self.network(observations)[0], masks)}

    def compute_values(self, batch: Mapping[str, Tensor], embeddings: object = None) -> Tensor:
        return self.network.value(self._split(batch)[0])[:, 0]


def module_spec(rules: Ruleset, network: Network) -> RLModuleSpec:
    """The network itself travels to each runner, so all begin with its weights, whoever wrote its class."""
    return RLModuleSpec(
        MaskedModule,
        joined_space(rules),
        gymnasium.spaces.Discrete(rules.num_actions),
        model_config={"network": copy.deepcopy(network).cpu(), "layout": rules.layout},
    )


class TidyPPO(PPO):
    """RLlib's PPO, with a temporary folder in place of one under `~/ray_results`. We keep nothing in it."""

    def _setup_logdir(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="fridgefeast-rllib-")
        self._logdir = self._scratch.name

    def cleanup(self) -> None:
        try:
            super().cleanup()
        finally:
            self._scratch.cleanup()


def ppo_config(seed: int, decisions: int, **training: object) -> PPOConfig:
    """`training` has keywords of RLlib's own, which take precedence over these."""
    return (
        PPOConfig(TidyPPO)
        .training(train_batch_size_per_learner=decisions, use_kl_loss=False)
        .training(gamma=1.0, clip_param=0.2, vf_loss_coeff=0.5, grad_clip=0.5)
        .training(**training)
        .debugging(seed=seed >> 1, log_level="ERROR")  # RLlib adds to the seed, which must stay within 32 bits.
        .environment(disable_env_checking=True)
    )
