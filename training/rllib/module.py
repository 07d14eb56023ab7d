"""Our network as an RLlib module. RLlib sees one flat array of bytes: the compact observation, and then the mask."""

import copy
from collections.abc import Mapping

import gymnasium
import numpy as np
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
