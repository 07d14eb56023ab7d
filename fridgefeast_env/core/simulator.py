"""Many games that the caller steers, for search and planning."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..engine.arrays import Flags, Floats, Ints, Keys, Records
from ..engine.outcome import REWARDS
from ..engine.record import PLAYING
from ..io.checks import Names, true_or_false, whole_number
from . import observations, secrets, seeds, states
from .actions import action_array, refusal
from .contract import Ruleset
from .game import Game
from .hook import Hook
from .seeds import Stream
from .states import MAX_GAMES, Observation

Seed = int | np.random.Generator | None

_REWARDS = Names(REWARDS, "reward")


class Simulator:
    """Many games that you steer. Unlike a batch, it never deals again. Get one from `simulator` or `worlds`."""

    def __init__(self, rules: Ruleset, records: Records, hook: Hook | None = None) -> None:
        self.rules = rules
        self.hook = hook
        self.records = records  # which only this object writes to

    def __len__(self) -> int:
        return len(self.records)

    @property
    def num_players(self) -> int:
        """The number of seats in each game."""
        return self.rules.seats

    @property
    def player(self) -> Ints:
        """The seat to move in each game, (games,). In a finished game it is the first player."""
        return self.records["player"].astype(np.int64)

    @property
    def is_over(self) -> Flags:
        """Whether each game has ended, (games,)."""
        return self.records["ending"] != PLAYING

    def step(self, actions: ArrayLike) -> None:
        """Play one action in each game. An illegal one raises a `ValueError`, and no game changes.

        Args:
            actions: Whole numbers, (games,). A finished game ignores its action.
        """
        checked = action_array(actions, len(self))
        scratch = np.empty(self.rules.num_actions, np.int8)
        playing = int(np.count_nonzero(~self.is_over)) if self.hook else 0
        row = self.rules.loops.step_all(self.records, self.rules.tables, checked, scratch)
        if row >= 0:
            raise refusal(checked, self.observe()["action_mask"], row)
        if self.hook:
            self.hook.on_simulated_steps(playing)

    def observe(self, seat: ArrayLike | None = None, *, compact: bool = False) -> Observation:
        """What one seat sees of each game.

        Args:
            seat: One seat for all the games, or one for each. By default, the seat to move.
            compact: Give the observations as uint8, (games, compact_size), as a compact batch does.

        Returns:
            `"observation"`, float32 (games, size), and `"action_mask"`, int8 (games, actions).
        """
        seats = None if seat is None else states.checked_seats(self.rules, seat, len(self))
        compact = true_or_false(compact, "compact")
        return states.observe(self.rules, self.records, np.arange(len(self)), seats, compact=compact)

    def state(self) -> Floats:
        """Every seat's observation joined in seat order, (games, seats * size), as a centralised critic takes it."""
        return np.concatenate([self.observe(seat)["observation"] for seat in range(self.rules.seats)], axis=1)

    def scores(self) -> Ints:
        """Each seat's points so far, (games, seats)."""
        return self.records["score"][:, : self.rules.seats].astype(np.int64)

    def rewards(self, reward: str = "win") -> Floats:
        """All that each seat has been paid since the deal, (games, seats).

        Args:
            reward: `"win"`, `"rank"` or `"margin"`, which are 0 until a game is over; or `"score"`.
        """
        paid = np.zeros((len(self), self.rules.seats), np.float32)
        self.rules.loops.settle_all(self.records, self.rules.tables, _REWARDS.number(reward), paid)
        return paid

    def select(self, rows: ArrayLike) -> "Simulator":
        """A new simulator with copies of some of the games.

        Args:
            rows: Their numbers, which may repeat; or a boolean for each game.
        """
        chosen = np.asarray(rows)
        if chosen.dtype == np.bool_ and chosen.shape == (len(self),):
            chosen = np.flatnonzero(chosen)
        if chosen.ndim != 1 or (chosen.size and chosen.dtype.kind not in "iu"):
            raise ValueError(
                f"rows must be a list of whole numbers or {len(self)} booleans, "
                f"not {chosen.dtype} with the shape {chosen.shape}"
            )
        _check_size(len(chosen))
        for row in chosen[(chosen < 0) | (chosen >= len(self))][:1]:
            raise ValueError(f"there is no row {row} among {len(self)} games")
        return Simulator(self.rules, states.select(self.records, chosen.astype(np.int64, copy=False)), self.hook)

    def game(self, row: int) -> Game:
        """A copy of one game, with its secrets. Its events begin here."""
        if self.hook:
            self.hook.on_secrets("game")
        return Game(self.rules, self.select([whole_number(row, "row", 0)]).records)

    def resample(self, seat: ArrayLike, seed: Seed = None, *, weights: ArrayLike | None = None) -> "Simulator":
        """A new simulator whose games look the same to a seat, with their secrets and generators drawn afresh.

        Args:
            seat: One seat for all the games, or one for each.
            seed: A whole number or a NumPy generator.
            weights: How likely each other seat is to hold each secret, as for `worlds`.
        """
        seats = states.checked_seats(self.rules, seat, len(self))
        drawn = _drawn(self.rules, self.observe(seats)["observation"], seats, 1, seed, weights)
        return Simulator(self.rules, drawn.records, self.hook)

    def __copy__(self) -> "Simulator":
        return self.select(np.arange(len(self)))

    def __repr__(self) -> str:
        return f"<a simulator of {len(self):,} games of {self.rules.seats}-player {self.rules.title}>"


def of_games(kind: type[Ruleset], games: Game | Sequence[Game]) -> Simulator:
    """Copies of games that share their options and cards."""
    games = [games] if isinstance(games, Game) else games
    if not isinstance(games, Sequence) or not games or not all(isinstance(game, Game) for game in games):
        raise ValueError("a simulator needs a Game, or a list of one or more")
    _check_size(len(games))
    rules = games[0].rules
    for number, game in enumerate(games):
        if game.rules.id != kind.id:
            raise ValueError(f"game {number} is of {game.rules.id}, not {kind.id}")
        if key := rules.difference(game.rules):
            raise ValueError(f"game {number} differs from game 0 in {key}; a simulator's games share their options")
    return Simulator(rules, np.frombuffer(bytearray().join(game.record.tobytes() for game in games), rules.state_dtype))


def worlds(rules: Ruleset, seen: Floats, count: int, seed: Seed, weights: ArrayLike | None = None) -> Simulator:
    """`count` games for each row of `seen`, in which its observer would see it."""
    _check_size(len(seen) * whole_number(count, "count", 1))
    return _drawn(rules, seen, observations.observers(rules, seen), count, seed, weights)


def _drawn(rules: Ruleset, seen: Floats, seats: Ints, count: int, seed: Seed, weights: ArrayLike | None) -> Simulator:
    checked = None if weights is None else secrets.checked_weights(rules, weights, len(seen))
    records = states.worlds(rules, seen, seats, _keys(seed, len(seen) * count))
    if checked is not None:
        secrets.redraw(rules, records, seats, checked)
    return Simulator(rules, records)


def _keys(seed: Seed, count: int) -> Keys:
    if isinstance(seed, np.random.Generator):
        return seed.integers(1 << 64, size=count, dtype=np.uint64)
    return seeds.keys(seed, Stream.SECRETS, count)


def _check_size(games: int) -> None:
    if games > MAX_GAMES:
        raise ValueError(f"a simulator holds at most {MAX_GAMES:,} games, not {games:,}")
