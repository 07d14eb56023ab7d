"""Search that draws its worlds from what it has inferred about the other seats' secrets."""

import numpy as np
from numpy.typing import ArrayLike

from ..core.abilities import HasSecrets, SearchPlan, require_ability
from ..core.actions import action_array
from ..engine.arrays import Floats, Ints, Masks
from .base import Seen, takes_views
from .beliefs import Beliefs
from .search import SearchBot

MAX_TURNS = 14  # about half a two-player game. Past this, a larger budget buys more worlds


class ReadingSearchBot(SearchBot):
    """Its memory is its beliefs. Asked without one, it takes all secrets to be as likely."""

    has_memory = True
    watches = True

    def default_budget(self) -> int:
        """The plan's budget at the fullest table, and more at smaller ones, where a round takes less time."""
        return self.plan.simulations * max(self.rules.player_counts) // self.rules.seats

    def plan_for_budget(self) -> SearchPlan:
        """A budget above the plan's goes into depth first, as the value's errors limit search more than luck does.

        A longer simulation counts for more of the budget, and its value is trusted more.
        """
        plan = self.plan
        affordable = plan.turns * self.simulations // plan.simulations
        turns = max(plan.turns, min(affordable, MAX_TURNS))
        length = turns / plan.turns
        return plan._replace(
            simulations=round(self.simulations / length), turns=turns, value_weight=plan.value_weight * length
        )

    def initial_memory(self) -> Floats:
        """No beliefs yet."""
        return self._beliefs().initial()

    def choose_with_memory(self, observations: Floats, masks: Masks, memories: Floats) -> tuple[Ints, Floats]:
        beliefs = self._beliefs()
        beliefs.look(observations, memories)
        return self.choose(observations, masks, beliefs.weights(memories)), memories

    @takes_views
    def watch(self, observation: Seen, action: ArrayLike, memory: Floats) -> Floats:
        """The memory after another seat's move, given this seat's own observation from just before it."""
        observations, masks, is_single = self.unpack(observation)
        memories = self.memory_rows(memory, masks, is_single)
        actions = action_array(np.atleast_1d(action), len(masks))
        for wrong in actions[(actions < 0) | (actions >= self.rules.num_actions)][:1]:
            raise ValueError(f"there is no action {wrong} to watch: they go from 0 to {self.rules.num_actions - 1}")
        self._beliefs().watch(observations, actions, memories, self.generator)
        return memories[0] if is_single else memories

    def _beliefs(self) -> Beliefs:
        return Beliefs(require_ability(self.rules, HasSecrets), self.network)
