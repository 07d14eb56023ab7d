"""Search from the observation alone, on top of any network that has a value output."""

import numpy as np

from ..core import states
from ..core.abilities import HasSearchPlan, SearchPlan
from ..core.contract import Ruleset
from ..documents.checks import whole_number
from ..engine.compiled import Array
from ..engine.outcome import WIN
from ..engine.record import PLAYING
from .base import Bot
from .network import NetworkBot

MAX_SIMULATIONS = 100_000
SIMULATIONS_AT_ONCE = 8192  # bounds memory, whatever the batch
MOVES = 5  # the network's best moves, which the search compares
DEFAULT_PLAN = SearchPlan(simulations=100, turns=1, value_weight=30)
LOGIT_GAP = 25  # a move further behind the best than this is not worth comparing


class SearchBot(Bot):
    """Plays each of the network's best moves through the same resampled worlds, with the network in every seat.

    A simulation is one move in one world. The budget is spent in two halves, the second on the two moves that lead.
    """

    def __init__(
        self, rules: Ruleset, name: str, seed: int | None, network: NetworkBot, simulations: int | None
    ) -> None:
        if not network.has_value:
            raise ValueError(f"{name}: search needs a policy with a value output")
        super().__init__(rules, name, seed)
        self.network = network
        self.plan = rules.search if isinstance(rules, HasSearchPlan) else DEFAULT_PLAN
        budget = self.plan.simulations if simulations is None else simulations
        self.simulations = whole_number(budget, "simulations", 1, MAX_SIMULATIONS)

    def choose(self, observations: Array, masks: Array) -> Array:
        logits = self.network.run(observations, masks, "logits")[0]
        moves = np.argsort(-logits, axis=1, kind="stable")[:, :MOVES]
        priors = np.take_along_axis(logits, moves, axis=1)
        is_open = (priors > priors[:, :1] - LOGIT_GAP) & (np.take_along_axis(masks, moves, axis=1) != 0)
        actions = moves[:, 0] * masks.any(axis=1)
        undecided = np.flatnonzero(is_open.sum(axis=1) > 1)
        size = max(1, SIMULATIONS_AT_ONCE // self.simulations)
        for start in range(0, len(undecided), size):
            rows = undecided[start : start + size]
            best = self._compare(observations[rows], moves[rows], priors[rows], is_open[rows])
            actions[rows] = moves[rows, best]
        return actions

    def _compare(self, observations: Array, moves: Array, priors: Array, is_open: Array) -> Array:
        """Which of each row's open moves is best."""
        totals, worlds = np.zeros(moves.shape), 0
        for width in (MOVES, 2):
            count = max(1, self.simulations // 2 // width)
            totals += self._simulate(observations, moves, is_open, count)
            worlds += count
            merits = np.where(is_open, priors + self.plan.value_weight * totals / worlds, -np.inf)
            is_open = is_open & (np.argsort(np.argsort(-merits, axis=1), axis=1) < 2)
        return merits.argmax(axis=1)

    def _simulate(self, observations: Array, moves: Array, is_open: Array, count: int) -> Array:
        """The sum of each open move's values over `count` worlds. The searcher is seat 0 in all of them."""
        keys = self.generator.bit_generator.random_raw(len(moves) * count)
        seats = np.zeros(len(moves), np.int64)
        worlds = states.worlds(self.rules, observations, seats, keys)
        rows, columns = np.nonzero(is_open)
        legal = states.observe(self.rules, worlds, np.arange(0, len(keys), count), seats)["action_mask"]
        if not legal[rows, moves[rows, columns]].all():
            raise ValueError("the action mask allows a move that is illegal in this observation")
        games = states.select(worlds, (rows[:, None] * count + np.arange(count)).ravel())
        totals = np.zeros(moves.shape)
        totals[rows, columns] = self._play_out(games, moves[rows, columns].repeat(count)).reshape(-1, count).sum(axis=1)
        return totals

    def _play_out(self, games: Array, actions: Array) -> Array:
        """The mean of the searcher's values as each of its next turns begins; a result stands for those after the end.

        The earlier values hold less luck, and the later ones less of the value head's error.
        """
        rules, rows, turns = self.rules, np.arange(len(games)), self.plan.turns
        rewards = np.zeros((len(games), rules.seats), np.float32)
        totals, turns_left = np.zeros(len(games)), np.full(len(games), turns)
        while len(rows):
            movers = games["player"][rows]
            rules.loops.step(games, rules.tables, rows, actions, WIN, rewards)
            goes_on = games["ending"][rows] == PLAYING
            rows, movers = rows[goes_on], movers[goes_on]
            seen = states.observe(rules, games, rows)
            logits, values = self.network.run(seen["observation"], seen["action_mask"], "logits", "value")
            begins = (games["player"][rows] == 0) & (movers != 0)
            totals[rows] += values * begins
            turns_left[rows] -= begins
            goes_on = turns_left[rows] > 0
            rows, actions = rows[goes_on], logits[goes_on].argmax(axis=1)
        return (totals + turns_left * rewards[:, 0]) / turns
