"""The envs in which the learner has every seat, and the simulator. Each counts its steps."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from fridgefeast_env.core import states
from fridgefeast_env.core.card_sets import as_sets
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.core.game import Game
from fridgefeast_env.core.simulator import Seed, Simulator
from fridgefeast_env.core.states import Observation
from fridgefeast_env.engine.arrays import Floats, Records
from fridgefeast_env.envs.aec import AECGameEnv
from fridgefeast_env.envs.batch import Batch, BatchStep
from fridgefeast_env.envs.starts import ResetOptions

from .one_seat import WatchedGame, note_position
from .usage import Ledger


class CountedBatch(Batch):
    def __init__(self, rules: Ruleset, num_games: int, seed: int, reward: str, compact: bool, ledger: Ledger) -> None:
        super().__init__(rules, num_games, seed, reward, "forfeit", threads=1, compact=compact)
        self._ledger = ledger

    def step(self, actions: ArrayLike) -> BatchStep:
        result = super().step(actions)
        self._ledger.spend(self.num_games, result.forfeit.sum())
        return result

    def observe(self, seat: ArrayLike | None = None) -> Observation:
        seen = super().observe(seat)
        if seat is not None and np.any(self._states["player"] != seat):
            self._ledger.full_state.add("other seats")
        return seen

    def state(self) -> Floats:
        self._ledger.full_state.add("state")
        return super().state()

    def copy_games(self) -> Records:
        """For the factory's `simulator`."""
        self._check_ready()
        self._ledger.full_state.add("simulator")
        return states.select(self._states, np.arange(self.num_games))


class CountedAECEnv(WatchedGame, AECGameEnv):
    def __init__(self, rules: Ruleset, reward: str, ledger: Ledger) -> None:
        self._ledger = ledger
        super().__init__(as_sets(rules), None, reward, "forfeit")

    def reset(self, seed: int | None = None, options: ResetOptions | None = None) -> None:
        super().reset(seed, options)
        note_position(self._ledger, options)

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:  # type: ignore[override]
        agents = super().agent_iter(max_iter)
        with self._inside():
            first = list(itertools.islice(agents, 1))
        return itertools.chain(first, agents)

    def step(self, action: int | np.integer | None) -> None:
        with self._inside():
            game = self.game
            was_playing = not game.is_over  # After the end, each agent only leaves.
            super().step(action)
        if was_playing:
            self._ledger.spend(1, game.end_reason == "forfeit")

    def observe(self, agent: str) -> Observation:
        with self._inside():
            seen = super().observe(agent)
            if agent != self.agent_selection and not self.game.is_over:
                self._ledger.full_state.add("other seats")
        return seen

    def state(self) -> Floats:
        self._ledger.full_state.add("state")
        return super().state()


class CountedSimulator(Simulator):
    """A simulator whose steps are counted, as are those of every simulator that is made from it."""

    def __init__(self, rules: Ruleset, records: Records, ledger: Ledger) -> None:
        super().__init__(rules, records)
        self._ledger = ledger

    def step(self, actions: ArrayLike) -> None:
        playing = int(np.count_nonzero(~self.is_over))
        super().step(actions)
        self._ledger.simulated_steps.spend(playing)

    def select(self, rows: ArrayLike) -> "CountedSimulator":
        return CountedSimulator(self.rules, super().select(rows).records, self._ledger)

    def resample(self, seat: ArrayLike, seed: Seed = None, *, weights: ArrayLike | None = None) -> "CountedSimulator":
        return CountedSimulator(self.rules, super().resample(seat, seed, weights=weights).records, self._ledger)

    def game(self, row: int) -> Game:
        self._ledger.full_state.add("game")
        return super().game(row)
