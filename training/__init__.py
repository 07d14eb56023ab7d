"""Training. All that needs torch, Stable-Baselines3 or RLlib is here. `docs/training.md` lists what is public."""

from fridgefeast_env.extras import require

require("train")

from .export import export_policy  # noqa: E402
from .run import train  # noqa: E402
from .vec_env import make_vec_env  # noqa: E402

__all__ = ["export_policy", "make_vec_env", "train"]
