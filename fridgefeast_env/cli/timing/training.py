"""The training row of `fridgefeast speed`: decisions learned from a second."""

import tempfile
from pathlib import Path

from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from fridgefeast_training.run.settings import read_settings
from fridgefeast_training.run.state import Run

from ...core.contract import Ruleset
from .paths import Contest

STOCK_ENVS = 16
STOCK_ROLLOUT = 256  # An eighth of the default, for shorter rounds; the work for each decision is the same.


def _train(rules: Ruleset) -> Contest:
    settings = read_settings(None, {"game": rules.game, "options": rules.keywords(), "seed": 0})
    with tempfile.TemporaryDirectory() as empty:
        learner = Run(settings, Path(empty)).learner
    envs = make_vec_env(
        f"fridgefeast/{rules.id}", STOCK_ENVS, seed=0, env_kwargs=rules.keywords() | {"render_mode": None}
    )
    stock = MaskablePPO("MlpPolicy", envs, n_steps=STOCK_ROLLOUT)

    def stock_update() -> int:
        stock.learn(STOCK_ENVS * STOCK_ROLLOUT, reset_num_timesteps=False)
        return STOCK_ENVS * STOCK_ROLLOUT

    return {
        "fridgefeast train": lambda: learner.improve(0.5)[0],
        f"stock MaskablePPO on {STOCK_ENVS} single envs": stock_update,
    }


PATHS = {"train": _train}
