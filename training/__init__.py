"""Training. All that needs torch, Stable-Baselines3 or RLlib is here. `docs/training.md` lists what is public."""

import os

from fridgefeast_env.extras import require

require("train")

# Torch's threads spin for milliseconds as they wait for each other, which makes training many times slower as soon as
# another program takes a core. OpenMP reads this once, when torch is first imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")

from .export import export_policy  # noqa: E402
from .run import train  # noqa: E402
from .vec_env import make_vec_env  # noqa: E402

__all__ = ["export_policy", "make_vec_env", "train"]
