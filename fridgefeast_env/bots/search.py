"""Search from the observation alone, on top of any network that has a value output."""

from typing import Any

import numpy as np

from ..core.abilities import HasAbsurdMoves, HasSecrets, SearchPlan
from ..core.simulator import Simulator, worlds
from ..core.states import Observation
from ..engine.arrays import Doubles, Flags, Floats, Ints, Masks
from ..io.checks import whole_number
from .base import Bot, Policy, Seen, Settings
from .move_values import WORLDS
from .network import NetworkBot
from .play_out import play_out
from .policy_format import MASKED_LOGIT
from .sampling import draw

MAX_SIMULATIONS = 100_000
SIMULATIONS_AT_ONCE = 8192  # bounds memory, whatever the batch
MOVES = 5  # the network's best moves, which the search compares
FINALISTS = 2  # those of them that get the second half of the budget
LOGIT_GAP = 25  # a move further behind the best than this is not worth comparing
SUREST_VALUE = 0.99  # A value may overshoot, but must never count for more than a result.
PRIOR_AT_THE_END = 1e-3  # Where a move can end the game, the logits are scaled by this, and only break ties.


class SearchBot(Bot):
    """Plays each of the network's best moves through the same resampled worlds, with the network in every seat.

    A simulation is one move in one world. The budget is spent in two halves, the second on the two moves that lead.
    """

    has_value = True
    has_skill = True
    searches = True
    simulations: int

    def __init__(self, policy: Policy, settings: Settings, network: NetworkBot, plan: SearchPlan) -> None:
        if not network.has_value:
            raise ValueError(f"{policy.name}: search needs a policy with a value output")
        if network.has_memory:
            raise ValueError(f"{policy.name}: search needs a policy without memory, since it plays the other seats too")
        super().__init__(policy, network.rules, settings)
        self.network = network
        self.misfits = network.misfits
        self.plan = plan
        budget = self.default_budget() if settings.simulations is None else settings.simulations
        self.simulations = whole_number(budget, "simulations", 1, MAX_SIMULATIONS)

    def value(self, observation: Seen) -> Any:
        """Its network's value."""
        return self.network.value(observation)

    def move_values(self, observation: Seen, seed: int | None = None, worlds: int = WORLDS) -> Doubles:
        """Its network's `move_values`."""
        return self.network.move_values(observation, seed, worlds)

    def default_budget(self) -> int:
        """Its `simulations`, if none are given."""
        return self.plan.simulations

    def plan_for_budget(self) -> SearchPlan:
        """How it spends `simulations`."""
        return self.plan._replace(simulations=self.simulations)

    def choose(self, observations: Floats, masks: Masks, beliefs: Doubles | None = None) -> Ints:
        """`beliefs` has, for each row, the weights over the other seats' secrets. Without them, all are as likely."""
        logits = self.network.logits({"observation": observations, "action_mask": masks})
        priors = logits
        if self.plan.avoids_absurd_moves:
            priors = self._restrained(observations, priors)
        if self.plan.trusts_results:
            priors = self._with_best_ending(observations, priors)
        moves = np.argsort(-priors, axis=1, kind="stable")[:, :MOVES]
        priors = np.take_along_axis(priors, moves, axis=1)
        is_open = (priors > priors[:, :1] - LOGIT_GAP) & (np.take_along_axis(masks, moves, axis=1) != 0)
        actions = moves[:, 0].copy()
        if self.skill < 1:
            slips = self.generator.random(len(masks)) >= self.network.dial.own_share(self.skill)
            actions[slips] = draw(self.network.dial.slip_chances(logits[slips]), self.generator)
            is_open[slips] = False
        undecided = np.flatnonzero(is_open.sum(axis=1) > 1)
        size = max(1, SIMULATIONS_AT_ONCE // self.simulations)
        for start in range(0, len(undecided), size):
            rows = undecided[start : start + size]
            weights = None if beliefs is None else beliefs[rows]
            best = self._compare(observations[rows], weights, moves[rows], priors[rows], is_open[rows])
            actions[rows] = moves[rows, best]
        return actions * masks.any(axis=1)

    def _restrained(self, observations: Floats, logits: Floats) -> Floats:
        """The logits without the game's absurd moves, in as large a share of the rows as it asks."""
        if not isinstance(self.rules, HasAbsurdMoves):
            return logits
        absurd = self.rules.absurd_moves(observations)
        holds_back = self.generator.random(len(logits)) < absurd.restraint
        others = np.where(absurd.moves & holds_back[:, None], np.float32(MASKED_LOGIT), logits)
        return np.where((others > MASKED_LOGIT).any(axis=1, keepdims=True), others, logits)

    def _with_best_ending(self, observations: Floats, logits: Floats) -> Floats:
        """Where some move ends the game, the best such is among those compared, and the logits count for little.

        If it wins in a first world, it is also preferred to any move that does as well in the others.
        """
        rows, moves = np.nonzero(logits > MASKED_LOGIT)
        if not len(rows):
            return logits
        asked, places = np.unique(rows, return_inverse=True)
        games = self._worlds(observations[asked], 1, None, places, moves).select(places)
        seats = games.player
        games.step(moves)
        if not games.is_over.any():
            return logits
        results = np.full(logits.shape, -np.inf)
        results[rows, moves] = np.where(games.is_over, games.rewards("margin")[np.arange(len(rows)), seats], -np.inf)
        priors = logits.copy()
        for row in np.unique(rows[games.is_over]):
            best = results[row].argmax()
            leaders = np.sort(logits[row])[1 - MOVES :]
            priors[row, best] = leaders[-1] + 1 if results[row, best] > 0 else max(logits[row, best], leaders[0])
            priors[row] *= PRIOR_AT_THE_END
        return priors

    def _worlds(self, observations: Floats, count: int, weights: Doubles | None, rows: Ints, moves: Ints) -> Simulator:
        """`count` worlds for each observation. Each of `moves` must be legal in those of its row."""
        drawn = worlds(self.rules, observations, count, self.generator, weights)
        firsts = drawn.select(np.arange(0, len(drawn), count)).observe()
        is_own_turn = (firsts["observation"] == observations).all(axis=1)
        if not is_own_turn.all() or not firsts["action_mask"][rows, moves].all():
            raise ValueError("the action mask allows a move that is illegal in this observation")
        return drawn

    def _compare(
        self, observations: Floats, weights: Doubles | None, moves: Ints, priors: Floats, is_open: Flags
    ) -> Ints:
        """Which of each row's open moves is best."""
        totals = np.zeros(moves.shape)
        visits = 0
        plan = self.plan_for_budget()
        for width in (MOVES, FINALISTS):
            count = max(1, plan.simulations // 2 // width)
            totals += self._simulate(observations, weights, moves, is_open, count)
            visits += count
            scores = np.where(is_open, priors + plan.value_weight * totals / visits, -np.inf)
            is_open = is_open & (np.argsort(np.argsort(-scores, axis=1), axis=1) < FINALISTS)
        return scores.argmax(axis=1)

    def _simulate(
        self, observations: Floats, weights: Doubles | None, moves: Ints, is_open: Flags, count: int
    ) -> Doubles:
        """The sum of each open move's values over `count` worlds."""
        rows, columns = np.nonzero(is_open)
        drawn = self._worlds(observations, count, weights, rows, moves[rows, columns])
        games = drawn.select((rows[:, None] * count + np.arange(count)).ravel())
        actions = moves[rows, columns].repeat(count)
        values = play_out(games, actions, self._judge, self.plan_for_budget().turns)
        totals = np.zeros(moves.shape)
        totals[rows, columns] = values.reshape(-1, count).sum(axis=1)
        return totals

    def _judge(self, games: Simulator) -> tuple[Ints, Floats]:
        seen = games.observe()
        places = np.arange(len(games))
        if not isinstance(self.rules, HasSecrets):  # Most worlds then look alike, until a card is drawn.
            seen, places = _distinct(seen)
        logits, values = self.network.logits_and_value(seen)
        if self.plan.trusts_results:
            values = values.clip(-SUREST_VALUE / (self.rules.seats - 1), SUREST_VALUE)
        return logits.argmax(axis=1)[places], values[places]


def _distinct(seen: Observation) -> tuple[Observation, Ints]:
    """The different observations, and each row's place among them."""
    first_rows: dict[bytes, int] = {}
    twins = [first_rows.setdefault(observation.tobytes(), row) for row, observation in enumerate(seen["observation"])]
    rows, places = np.unique(twins, return_inverse=True)
    return {"observation": seen["observation"][rows], "action_mask": seen["action_mask"][rows]}, places
