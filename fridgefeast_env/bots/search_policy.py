"""Search on top of another policy."""

from ..core.abilities import HasSecrets, SearchPlan, plan_of
from ..core.contract import Ruleset
from .base import Bot, Policy, Settings
from .reading_search import ReadingSearchBot
from .search import SearchBot


class SearchPolicy(Policy):
    searches = True

    def __init__(self, network: Policy, plan: SearchPlan | None = None) -> None:
        """Without a `plan`, it follows the game's."""
        self.name = network.name
        self._network = network
        self._plan = plan

    def bind(self, rules: Ruleset, settings: Settings) -> Bot:
        bot = self._network.bind(rules, Settings(settings.seed))
        if bot.network is None:
            raise ValueError(f"{bot.name} has no value output, so it takes no simulations")
        plan = self._plan or plan_of(rules, self.name)
        kind = ReadingSearchBot if plan.reads_secrets and isinstance(rules, HasSecrets) else SearchBot
        return kind(self, settings, bot.network, plan)
