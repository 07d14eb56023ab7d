"""Many games stepped by one call, in which the caller plays every seat."""

import threading
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core import states
from ..core.card_sets import CardSets, as_sets
from ..core.contract import Json, Ruleset
from ..core.hook import Hook
from ..core.simulator import Simulator
from ..core.states import Observation
from ..engine import threads as pool
from ..engine.arrays import Flags, Floats, Ints, Masks, Values
from ..engine.buffer_pool import BufferPool
from ..engine.loops import FORFEIT_ACTION
from ..io.checks import true_or_false, whole_number
from . import memory
from .dealing import BatchDealer
from .referee import Referee
from .rewards import reward_number

GAMES_A_THREAD = 256  # With fewer, waking a helper costs more than it saves.


class BatchStep(NamedTuple):
    """What a batch returns. Where a game has ended, the first three are of the new game, and the rest of the old.

    Attributes:
        observation: What the seat to move sees: float32 (games, size), or if compact, uint8 (games, compact_size).
        action_mask: 1 for each of its legal actions, (games, actions).
        player: The seat to move, (games,).
        rewards: What this step paid each seat, (games, seats).
        done: Whether this step ended the game, (games,).
        scores: Each seat's points, (games, seats).
        ranks: Each seat's rank, from 0 for the first, (games, seats).
        forfeit: Whether the seat that was to move forfeited, (games,).
    """

    observation: NDArray[Any]
    action_mask: Masks
    player: Ints
    rewards: Floats
    done: Flags
    scores: NDArray[np.int32]
    ranks: NDArray[np.int32]
    forfeit: Flags


class Batch:
    """Many games, each of which is dealt again in the step that ends it. Every call returns new arrays."""

    def __init__(
        self,
        rules: Ruleset | CardSets,
        num_games: int,
        seed: int | None,
        reward: str,
        illegal_action: str,
        threads: int | None,
        compact: bool = False,
    ) -> None:
        self._sets = as_sets(rules)
        rules = self._sets.rules
        self._compact = true_or_false(compact, "compact")
        self.num_games = memory.checked_count(self._sets, num_games, "games", compact)
        self.num_players = rules.seats
        most = pool.cores() if threads is None else whole_number(threads, "threads", 1, pool.MAX_THREADS)
        self._threads = max(1, min(most, self.num_games // GAMES_A_THREAD))
        self._rules = rules
        self._reward = reward_number(reward)
        self._referee = Referee(illegal_action)
        self._dealer = BatchDealer(self._sets, self.num_games, seed)
        self._states = self._dealer.states
        self._tables = self._dealer.in_play.tables
        width, dtype = states.written_form(rules, compact)
        self._buffers = BufferPool((self.num_games, width), dtype)
        self.hook: Hook | None = None
        self._legal: Masks | None = None
        self._in_use = threading.Lock()

    @property
    def card_set(self) -> Ints:
        """The number of each game's card set, (games,). Where a game has just ended, it is the new game's."""
        with self._in_use:
            self._check_ready()
            return self._dealer.in_play.numbers.copy()

    def cards_of(self, card_set: int) -> Json:
        """The cards of the set with this number, as a mapping that `cards=` takes."""
        return self._sets.cards_of(card_set)

    def reset(self, seed: int | None = None) -> BatchStep:
        """Deal every game afresh: from `seed`, or else the next deals of the batch's own streams."""
        rules = self._rules
        rows = np.arange(self.num_games)
        with self._in_use:
            if seed is not None:
                self._dealer.seed(seed)
            self._legal = None
            self._dealer.deal(rows)
            seen = self._observe(rows)
            results = states.results(rules, self._states)
            self._legal = seen["action_mask"].copy()
            return BatchStep(
                observation=seen["observation"],
                action_mask=seen["action_mask"],
                player=self._states["player"].astype(np.int64),
                rewards=np.zeros(results.scores.shape, np.float32),
                done=np.zeros(self.num_games, np.bool_),
                scores=results.scores,
                ranks=results.ranks,
                forfeit=np.zeros(self.num_games, np.bool_),
            )

    def step(self, actions: ArrayLike) -> BatchStep:
        """Play one action in each game.

        Args:
            actions: Whole numbers, (games,), each for the seat to move.
        """
        rules = self._rules
        count = self.num_games
        observations = self._buffers.take()
        written = observations
        if self._threads > 1 and observations.base is not None:
            # A helper that lingers keeps its arguments alive, so it gets an array of its own on the same memory.
            written = np.ndarray(observations.shape, observations.dtype, observations.base)
        masks = np.empty((count, rules.num_actions), np.int8)
        player = np.empty(count, np.int64)
        rewards = np.empty((count, rules.seats), np.float32)
        done = np.empty(count, np.bool_)
        scores = np.empty((count, rules.seats), np.int32)
        ranks = np.empty((count, rules.seats), np.int32)
        with self._in_use:
            checked = self._referee.check(actions, self._check_ready())
            is_many = self._sets.is_many
            inputs = self._states, self._tables, self._dealer.streams, not is_many, checked, self._reward
            outputs = written, masks, player, rewards, done, scores, ranks
            pool.share(rules.loops.step_batch, self._threads, *inputs, *outputs)
            observations = states.as_asked(rules, observations, self._compact)
            if is_many and done.any():
                self._deal_again(np.flatnonzero(done), observations, masks, player)
            self._legal = masks.copy()
        forfeits = checked == FORFEIT_ACTION
        if self.hook:
            self.hook.on_steps(count, int(forfeits.sum()))
        return BatchStep(observations, masks, player, rewards, done, scores, ranks, forfeits)

    def observe(self, seat: ArrayLike | None = None) -> Observation:
        """What one seat sees of each game, whether or not it is to move.

        Args:
            seat: One seat for all the games, or one for each, (games,). By default, the seat to move.

        Returns:
            `"observation"`, float32 (games, size), and `"action_mask"`, int8 (games, actions), which is all 0 where
            the seat is not to move. A compact batch gives compact observations here too.
        """
        with self._in_use:
            self._check_room("observe()", observations=1)
            seats = None if seat is None else states.checked_seats(self._rules, seat, self.num_games)
            if self.hook and seats is not None and (seats != self._states["player"]).any():
                self.hook.on_secrets("other seats")
            return self._observe(np.arange(self.num_games), seats)

    def state(self) -> NDArray[Any]:
        """Every seat's observation joined in seat order, (games, seats * size), as a centralised critic takes it.

        A compact batch joins the compact observations, (games, seats * compact_size).
        """
        with self._in_use:
            self._check_room("state()", observations=2 * self.num_players)  # each seat's, and all joined
            if self.hook:
                self.hook.on_secrets("state")
            rows = np.arange(self.num_games)
            each = [self._observe(rows, np.full(len(rows), seat))["observation"] for seat in range(self.num_players)]
            return np.concatenate(each, axis=1)

    def simulator(self) -> Simulator:
        """Copies of the games as they stand, secrets included, in which to try moves."""
        with self._in_use:
            self._check_ready()
            if self._sets.is_many:
                raise ValueError("a simulator's games share one card set, and this batch has many")
            if self.hook:
                self.hook.on_secrets("simulator")
            return Simulator(self._rules, states.select(self._states, np.arange(self.num_games)), self.hook)

    def _observe(self, rows: Ints, seats: Ints | None = None) -> Observation:
        return states.observe(self._rules, self._states, rows, seats, self._tables, self._compact)

    def _deal_again(self, rows: Ints, observations: Values, masks: Masks, player: Ints) -> None:
        """Compiled code cannot draw a card set, so with many it leaves the games that end to this."""
        self._legal = None  # A function's set may be refused, and then the batch needs a reset.
        self._dealer.deal(rows)
        seen = self._observe(rows)
        observations[rows] = seen["observation"]
        masks[rows] = seen["action_mask"]
        player[rows] = self._states["player"][rows]

    def _check_ready(self) -> Masks:
        """The legal actions."""
        if self._legal is None:
            raise RuntimeError("call reset() first")
        return self._legal

    def _check_room(self, purpose: str, observations: int) -> None:
        """Make sure that there are games to read, and that so many observations of each fit in memory."""
        self._check_ready()
        size = self.num_games * observations * memory.observation_bytes(self._rules, self._compact)
        memory.require(size, f"{purpose} of {self.num_games:,} games")

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_in_use": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__ = state | {"_in_use": threading.Lock()}
