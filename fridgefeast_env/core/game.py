"""One game, as Python code plays it."""

import operator
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..documents.checks import whole_number
from ..documents.files import Source
from ..engine.chance import EVALUATION_BIT
from ..engine.compiled import Array
from ..engine.loops import FORFEIT_ACTION, ILLEGAL, OVER
from ..engine.record import MAX_SEATS, PLAYING
from . import positions, seeds, states
from .contract import Json, Ruleset
from .history import History, apply
from .seeds import Stream
from .states import Observation


def action_number(action: Any) -> int:
    """An action as an int. Whether it is legal is another matter."""
    if isinstance(action, np.ndarray) and action.size == 1:
        action = action.item()
    if isinstance(action, bool) or not isinstance(action, int | np.integer):
        raise ValueError(f"an action must be a whole number, not {reprlib.repr(action)}")
    return int(action)


class Game:
    """A game in progress. Get one from a game module's `new_game`, `from_dict`, `from_view` or `from_observation`."""

    def __init__(self, rules: Ruleset, one: Array, history: History | None = None) -> None:
        self._rules = rules
        self._one = one
        self._history = history or History(rules, one.tobytes())
        self._scratch = np.empty(rules.num_actions, np.int8)
        self._turn = int(one["player"][0]) if one["ending"][0] == PLAYING else OVER

    @property
    def num_players(self) -> int:
        return self._rules.seats

    @property
    def player(self) -> int:
        """The seat to move. Once the game is over, the seat that would have opened the next round."""
        return int(self._one["player"][0]) if self._turn == OVER else self._turn

    @property
    def is_over(self) -> bool:
        return self._turn == OVER

    @property
    def end_reason(self) -> str | None:
        return positions.end_reason(self._rules, self._one[0])

    def legal_actions(self) -> list[int]:
        return np.flatnonzero(self.observe(self.player)["action_mask"]).tolist()

    def step(self, action: int) -> None:
        """Play a move. An illegal one raises a `ValueError` and changes nothing."""
        if not self._try(action):
            raise self._illegal(action)

    def scores(self) -> list[int]:
        return self._one["score"][0, : self._rules.seats].tolist()

    def ranks(self) -> list[int]:
        """Each seat's rank as things stand: 0 is first, and tied seats share a rank."""
        return states.results(self._rules, self._one).ranks[0].tolist()

    def observe(self, seat: int) -> Observation:
        return self._observe(self._seat(seat))

    def view(self, seat: int) -> Json:
        """What the seat can see, as JSON."""
        seat, rules, state = self._seat(seat), self._rules, self._one[0]
        return {
            **positions.shared_keys(rules, state),
            "seat": seat,
            **rules.hide(positions.turn_keys(rules, state) | rules.write_position(state), seat),
            "legal_actions": self.legal_actions() if seat == self._turn else [],
            "scores": self.scores(),
            "ranks": self.ranks(),
        }

    def events(self, seat: int) -> list[Json]:
        """What the seat has seen happen, oldest first. Each event has a `type`, a `seat` and a `text`."""
        return self._history.events(self._seat(seat))

    def describe(self, action: int) -> str:
        """A legal move in words."""
        if action_number(action) not in self.legal_actions():
            raise self._illegal(action)
        return self._move_words([action_number(action)])[action_number(action)]

    def clone(self) -> "Game":
        return Game(self._rules, states.select(self._one, [0]), self._history.copy())

    def to_dict(self) -> Json:
        """The whole position as JSON, with every secret."""
        rules, state = self._rules, self._one[0]
        generator = f"{int(state['generator']):016x}"
        return {**positions.shared_keys(rules, state), **rules.write_position(state), "generator": generator}

    def resample(self, seat: int, seed: int | None = None) -> "Game":
        """A game that looks the same to the seat, with its secrets and its generator drawn afresh."""
        seat = self._seat(seat)
        one = _world(self._rules, self._observe(seat)["observation"], seat, seed)
        return Game(self._rules, one, self._history.known_to(seat, one.tobytes()))

    def __copy__(self) -> "Game":
        return self.clone()

    def __repr__(self) -> str:
        status = f"over ({self.end_reason})" if self.is_over else f"player {self.player} to move"
        return f"<{self._rules.title}, {status}, scores {self.scores()}>"

    # The rest is for this package's own envs and tools.

    def _seat(self, seat: Any) -> int:
        return whole_number(seat, "seat", 0, self._rules.seats - 1)

    def _observe(self, seat: int) -> Observation:
        rules = self._rules
        observation, mask = np.empty(rules.layout.size, np.float32), np.empty(rules.num_actions, np.int8)
        rules.loops.observe_one(self._one, rules.tables, seat, observation, mask)
        return {"observation": observation, "action_mask": mask}

    def _move_words(self, actions: list[int]) -> dict[int, str]:
        rules, state = self._rules, self._one[0]
        position = positions.turn_keys(rules, state) | rules.write_position(state)
        return {action: rules.describe(position, action) for action in actions}

    def _try(self, action: Any) -> bool:
        """Play the move if it is legal."""
        rules = self._rules
        number = int(action) if type(action) is int or type(action) is np.int64 else action_number(action)
        if not 0 <= number < rules.num_actions:
            return False
        turn = rules.loops.step_one(self._one, rules.tables, number, self._scratch)
        if turn == ILLEGAL:
            return False
        self._turn = turn
        self._history.actions.append(number)
        return True

    def _illegal(self, action: Any) -> ValueError:
        if self.is_over:
            return ValueError("the game is over, so no action is legal")
        legal = self.legal_actions()
        return ValueError(
            f"action {action_number(action)} is illegal for player {self.player}; the legal moves are {legal}"
        )

    def _forfeit(self) -> None:
        apply(self._rules, self._one, FORFEIT_ACTION)
        self._history.actions.append(FORFEIT_ACTION)
        self._turn = OVER

    def _paid(self, reward: int) -> list[float]:
        """All that each seat has been paid so far."""
        paid = np.zeros(self._rules.seats)
        self._rules.loops.settle(self._one, self._rules.tables, reward, paid)
        return paid.tolist()


def deal_keys(seed: int | None, count: int) -> Array:
    """The first deals that a seed gives for play."""
    return seeds.keys(seed, Stream.DEALS, count) & ~EVALUATION_BIT


def new_game(rules: Ruleset, seed: int | None) -> Game:
    return Game(rules, states.dealt(rules, deal_keys(seed, 1)))


def from_dict(kind: type[Ruleset], position: Source, options: Json) -> Game:
    return Game(*positions.read_position(kind, position, options))


def from_view(kind: type[Ruleset], view: Source, seed: int | None, options: Json) -> Game:
    rules, one, seat = positions.read_view(kind, view, options)
    return Game(rules, one).resample(seat, seed)


def from_observation(kind: type[Ruleset], observation: Any, seed: int | None, options: Json) -> Game:
    values: Any = observation.get("observation") if isinstance(observation, Mapping) else observation
    rules = kind.create(**options)
    if "num_players" not in options:  # Each further seat makes the observation longer.
        while rules.seats < MAX_SEATS and rules.layout.size < operator.length_hint(values):
            rules = kind.create(**options, num_players=rules.seats + 1)
    values = states.as_array(values, "an observation", rules.layout.size, np.float32)
    if values.ndim != 1:
        raise ValueError(f"one observation is needed, not a batch of {len(values)}")
    # An observation has no seat numbers. They follow from how far the observer sits from the first player.
    first = 0 if rules.options.first_player == "random" else rules.options.first_player
    places_to_first = int(_world(rules, values, 0, seed)["first_player"][0])
    return Game(rules, _world(rules, values, (first - places_to_first) % rules.seats, seed))


def _world(rules: Ruleset, observation: Array, seat: int, seed: int | None) -> Array:
    return states.worlds(rules, observation[None], np.array([seat]), seeds.keys(seed, Stream.SECRETS, 1))
