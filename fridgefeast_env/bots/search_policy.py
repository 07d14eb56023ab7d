"""Search on top of another policy."""

from ..core.abilities import HasSecrets
from ..core.contract import Ruleset
from .base import Bot, Policy, Settings
from .reading_search import ReadingSearchBot
from .search import SearchBot


class SearchPolicy(Policy):
    searches = True

    def __init__(self, network: Policy, reads_secrets: bool = True) -> None:
        """With `reads_secrets`, it infers the other seats' secrets, in a game that has any."""
        self.name = network.name
        self._network = network
        self._reads_secrets = reads_secrets

    def bind(self, rules: Ruleset, settings: Settings) -> Bot:
        bot = self._network.bind(rules, Settings(settings.seed))
        if bot.network is None:
            raise ValueError(f"{bot.name} has no value output, so it takes no simulations")
        kind = ReadingSearchBot if self._reads_secrets and isinstance(rules, HasSecrets) else SearchBot
        return kind(self, settings, bot.network)
