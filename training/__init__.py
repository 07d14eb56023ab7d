"""Training. All that needs torch, Stable-Baselines3 or RLlib is here. `docs/training.md` describes it."""

from fridgefeast_env.extras import require

from .process import limit_spinning

require("train")
limit_spinning()

from .exploit.exploitability import Exploitability, exploit  # noqa: E402
from .export import export_policy  # noqa: E402
from .league import League, LeagueGames, LeagueStep  # noqa: E402
from .learners.advantages import seat_advantages  # noqa: E402
from .learners.learner import Learner  # noqa: E402
from .networks.any_cards import AnyCardsNetwork  # noqa: E402
from .networks.graph import GraphNetwork  # noqa: E402
from .networks.mlp import MlpNetwork  # noqa: E402
from .run.loop import Update, train  # noqa: E402
from .run.settings import Settings  # noqa: E402
from .vec_env import make_vec_env  # noqa: E402

__all__ = [
    "AnyCardsNetwork",
    "Exploitability",
    "GraphNetwork",
    "League",
    "LeagueGames",
    "LeagueStep",
    "Learner",
    "MlpNetwork",
    "Settings",
    "Update",
    "exploit",
    "export_policy",
    "make_vec_env",
    "seat_advantages",
    "train",
]
