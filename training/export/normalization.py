"""The statistics of SB3's `VecNormalize`, as layers of the policy file."""

import os
import pickle

import numpy as np
import torch
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn

from fridgefeast_env.bots.policy_format import MAX_POLICY_BYTES
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.io.files import PathLike, read_bytes


class Normalizer(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, running: RunningMeanStd, epsilon: float, clip: float) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(running.mean, dtype=torch.float32))
        self.register_buffer("deviation", torch.tensor(np.sqrt(running.var + epsilon), dtype=torch.float32))
        self.clip = float(clip)

    def forward(self, values: Tensor) -> Tensor:
        return ((values - self.mean) / self.deviation).clamp(-self.clip, self.clip)


def read_statistics(source: VecNormalize | PathLike) -> VecNormalize:
    """A live `VecNormalize`, or one from the pickle that its `save` wrote."""
    if isinstance(source, VecNormalize):
        return source
    if not isinstance(source, str | os.PathLike):
        raise ValueError(
            f"vec_normalize must be a VecNormalize or the path of a saved one, not {type(source).__name__}"
        )
    data = read_bytes(source, MAX_POLICY_BYTES)
    try:
        found = pickle.loads(data)
    except Exception:  # Unpickling other bytes can raise anything.
        found = None
    if not isinstance(found, VecNormalize):
        raise ValueError(f"{os.fspath(source)}: not a file written by VecNormalize.save")
    return found


def normalizers(statistics: VecNormalize | None, rules: Ruleset) -> nn.ModuleDict:
    """A layer for each of the file's inputs that was normalised in training, by the input's name."""
    layers = nn.ModuleDict()
    if statistics is None or not statistics.norm_obs:
        return layers
    shapes = {"observation": (rules.layout.size,), "action_mask": (rules.num_actions,)}
    by_key = statistics.obs_rms if isinstance(statistics.obs_rms, dict) else {"observation": statistics.obs_rms}
    for key, running in by_key.items():
        if running.mean.shape != shapes.get(key):
            raise ValueError(
                f"the VecNormalize statistics are for {key!r} with the shape {running.mean.shape}, which "
                f"{rules.seats}-player {rules.title} does not have; check the game and its options"
            )
        layers[key] = Normalizer(running, statistics.epsilon, statistics.clip_obs)
    return layers
