"""What a training run needs of a learning algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from fridgefeast_env.core.contract import Ruleset

from ..league import League
from ..networks.network import Network
from ..settings import Settings


class Learner(ABC):
    """Improves `network` in place. The run saves the network and the league; the learner, whatever else it has."""

    def __init__(self, settings: Settings, rules: Ruleset, network: Network, league: League, seed: int) -> None:
        self.settings, self.rules, self.network, self.league, self.seed = settings, rules, network, league, seed

    @abstractmethod
    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        """Play and learn once, `progress` of the way through the schedules. Return the decisions made, and figures."""

    @abstractmethod
    def state_dict(self) -> dict[str, Any]:
        """Tensors and plain values only, so that a checkpoint loads without running a pickle."""

    @abstractmethod
    def load_state_dict(self, state: Mapping[str, Any]) -> None: ...

    def close(self) -> None:  # noqa: B027
        """Release what the learner started."""
