"""What a training run needs of a learning algorithm."""

from collections.abc import Mapping
from typing import Any, Protocol

from torch import nn

from ..league import League
from ..run.settings import Settings

State = Mapping[str, Any]  # tensors and plain values, nested as in torch's own state dicts
REQUIRED_METHODS = "improve", "state_dict", "load_state_dict"
CONSTRUCTOR_ARGUMENTS = "network", "league", "settings", "seed"
# The settings that every built-in learner applies.
COMMON_SETTINGS = "envs", "rollout", "minibatch", "epochs", "learning_rate", "entropy", "gamma", "gae_lambda"


class Learner(Protocol):
    """A learning algorithm, for `train(backend=...)`. A class needs these methods, and need not inherit from this.

    It may also have `uses`, the names of the settings that it applies, and `close()`, which the run calls at its end.

    Args:
        network: The module to train in place. It is already on the run's device, with any stored weights.
        league: The opponents. `league.games(count, seed)` makes games against them.
        settings: The run's settings. Its `backend_options` are passed too, as keyword arguments.
        seed: For all random choices. A resumed run gets a new one, so that it plays new deals.
    """

    def __init__(self, network: nn.Module, league: League, settings: Settings, seed: int) -> None: ...

    def improve(self, progress: float) -> tuple[int, Mapping[str, float]]:
        """Play and learn once. This is one update.

        Args:
            progress: The share of the run that is done, from 0 to 1.

        Returns:
            How many decisions it made, and figures to log, by name.
        """

    def state_dict(self) -> State:
        """What a checkpoint must keep besides the network and the league: tensors and plain Python values only."""

    def load_state_dict(self, state: State) -> None:
        """Take up a stored state, whose tensors are on the CPU. A resumed run calls this before `improve`."""
