"""One game, as Python code plays it."""

import reprlib
from collections.abc import Iterable

import numpy as np

from ..engine.arrays import Keys, Records
from ..engine.chance import EVALUATION_BIT
from ..engine.loops import FORFEIT_ACTION, ILLEGAL, OVER
from ..engine.record import PLAYING
from ..io.checks import whole_number
from ..io.files import Source
from . import observations, positions, replies, seeds, states
from .abilities import HasPositions, HasWords, require_ability
from .contract import Json, Ruleset
from .history import History, apply
from .seat_text import EVENTS_READ, seat_text
from .seeds import Stream
from .states import Observation


def action_number(action: object) -> int:
    """An action as an int. Whether it is legal is another matter."""
    if isinstance(action, np.ndarray) and action.size == 1:
        action = action.item()
    if isinstance(action, bool) or not isinstance(action, int | np.integer):
        raise ValueError(f"an action must be a whole number, not {reprlib.repr(action)}")
    return int(action)


class Game:
    """A game in progress. Get one from a game module's `new_game`, `from_dict`, `from_view` or `from_observation`."""

    def __init__(self, rules: Ruleset, record: Records, history: History | None = None) -> None:
        self.rules = rules
        self.record = record  # an array of one state, which only this object writes to
        self.history = history or History(rules, record.tobytes())
        self.mover = int(record["player"][0]) if record["ending"][0] == PLAYING else OVER
        self._scratch = np.empty(rules.num_actions, np.int8)

    @property
    def num_players(self) -> int:
        """The number of seats."""
        return self.rules.seats

    @property
    def player(self) -> int:
        """The seat to move. Once the game is over, the seat that would have opened the next round."""
        return int(self.record["player"][0]) if self.mover == OVER else self.mover

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return self.mover == OVER

    @property
    def end_reason(self) -> str | None:
        """Why the game ended, as its rules page names it; `None` until then."""
        return positions.end_reason(self.rules, self.record[0])

    def legal_actions(self) -> list[int]:
        """The actions that the seat to move may play, in rising order; none once the game is over."""
        return np.flatnonzero(self.observe(self.player)["action_mask"]).tolist()

    def step(self, action: int) -> None:
        """Play a move. An illegal one raises a `ValueError` and changes nothing."""
        if not self.try_step(action):
            raise self.refusal(action)

    def scores(self) -> list[int]:
        """Each seat's points so far."""
        return self.record["score"][0, : self.rules.seats].tolist()

    def score_parts(self) -> list[dict[str, int]]:
        """Where each seat's points came from, such as `{"recipes": 27, "spoiled": -6}`. They sum to `scores`."""
        parts = self.rules.score_parts(self.record)
        return [{name: int(points[0, seat]) for name, points in parts.items()} for seat in range(self.rules.seats)]

    def ranks(self) -> list[int]:
        """Each seat's rank as things stand: 0 is first, and tied seats share a rank."""
        return states.results(self.rules, self.record).ranks[0].tolist()

    def observe(self, seat: int) -> Observation:
        """What the seat can see, as arrays.

        Returns:
            `"observation"`, float32 of the layout's size, and `"action_mask"`, int8 with a value for each action.
            A seat that is not to move has no legal action.
        """
        rules = self.rules
        if type(seat) is not int or not 0 <= seat < rules.seats:  # The full check costs a tenth of an env's step.
            seat = self._seat(seat)
        observation = np.empty(rules.layout.size, np.float32)
        mask = np.empty(rules.num_actions, np.int8)
        rules.loops.observe_one(self.record, rules.tables, seat, observation, mask)
        return {"observation": observation, "action_mask": mask}

    def view(self, seat: int) -> Json:
        """What the seat can see, as JSON."""
        seat = self._seat(seat)
        rules = require_ability(self.rules, HasPositions)
        return {
            **positions.shared_keys(rules, self.record[0]),
            "seat": seat,
            **rules.hide(positions.written(rules, self.record[0]), seat),
            "legal_actions": self.legal_actions() if seat == self.mover else [],
            "scores": self.scores(),
            "ranks": self.ranks(),
        }

    def events(self, seat: int) -> list[Json]:
        """What the seat has seen happen, oldest first. Each event has a `type`, a `seat` and a `text`."""
        return self.history.events(self._seat(seat))

    def describe(self, action: int) -> str:
        """A legal move in words."""
        number = action_number(action)
        if number not in self.legal_actions():
            raise self.refusal(action)
        return self.describe_all([number])[number]

    def text(self, seat: int) -> str:
        """All that the seat knows, the latest turns, and its legal moves with their numbers. It holds no secret."""
        rules = require_ability(self.rules, HasWords)
        view = self.view(seat)
        events = self.history.events(view["seat"], -EVENTS_READ)
        return seat_text(rules, view, events, self.describe_all(view["legal_actions"]))

    def parse(self, reply: str) -> int:
        """The legal move that a reply names, by its number or its words.

        The move may stand alone, at the end of some reasoning, in JSON or in Markdown.

        Raises:
            ValueError: If the reply names no legal move, or could mean two. The message can be sent back to a model.
        """
        if self.is_over:
            raise self.refusal(reply)
        return replies.parse(reply, self.describe_all(self.legal_actions()), self.rules.action_names())

    def clone(self) -> "Game":
        """A copy, with every secret."""
        return Game(self.rules, states.select(self.record, [0]), self.history.copy())

    def to_dict(self) -> Json:
        """The whole position as JSON, with every secret."""
        rules = require_ability(self.rules, HasPositions)
        state = self.record[0]
        generator = f"{int(state['generator']):016x}"
        return {**positions.shared_keys(rules, state), **rules.write_position(state), "generator": generator}

    def resample(self, seat: int, seed: int | None = None) -> "Game":
        """A game that looks the same to the seat, with its secrets and its generator drawn afresh."""
        seat = self._seat(seat)
        seen = self.observe(seat)["observation"][None]
        record = states.worlds(self.rules, seen, np.array([seat]), seeds.keys(seed, Stream.SECRETS, 1))
        return Game(self.rules, record, self.history.known_to(seat, record.tobytes()))

    def __copy__(self) -> "Game":
        return self.clone()

    def __repr__(self) -> str:
        status = f"over ({self.end_reason})" if self.is_over else f"player {self.player} to move"
        return f"<{self.rules.title}, {status}, scores {self.scores()}>"

    # The rest serves the envs, the drivers and the server, and is not promised to users.

    def try_step(self, action: object) -> bool:
        """Play the move if it is legal, and say whether it was."""
        rules = self.rules
        number = int(action) if type(action) is int or type(action) is np.int64 else action_number(action)
        if not 0 <= number < rules.num_actions:
            return False
        mover = rules.loops.step_one(self.record, rules.tables, number, self._scratch)
        if mover == ILLEGAL:
            return False
        self.mover = mover
        self.history.actions.append(number)
        return True

    def refusal(self, action: object) -> ValueError:
        """The error for an illegal move."""
        if self.is_over:
            return ValueError("the game is over, so no action is legal")
        legal = self.legal_actions()
        return ValueError(
            f"action {action_number(action)} is illegal for player {self.player}; the legal moves are {legal}"
        )

    def forfeit(self) -> None:
        """End the game, with the seat to move in last place."""
        if self.is_over:
            raise self.refusal(FORFEIT_ACTION)
        apply(self.rules, self.record, FORFEIT_ACTION)
        self.history.actions.append(FORFEIT_ACTION)
        self.mover = OVER

    def paid(self, reward: int) -> list[float]:
        """All that each seat has been paid so far, under one of `outcome.REWARDS`."""
        paid = np.zeros(self.rules.seats)
        self.rules.loops.settle(self.record, self.rules.tables, reward, paid)
        return paid.tolist()

    def describe_all(self, legal: Iterable[int]) -> dict[int, str]:
        """Legal moves in words."""
        rules = self.rules
        if not isinstance(rules, HasWords):
            return {action: rules.action_names()[action] for action in legal}
        position = positions.written(rules, self.record[0])
        return {action: rules.describe(position, action) for action in legal}

    def _seat(self, seat: object) -> int:
        return whole_number(seat, "seat", 0, self.rules.seats - 1)


def deal_keys(seed: int | None, count: int) -> Keys:
    """The first deals that a seed gives for play."""
    return seeds.keys(seed, Stream.DEALS, count) & ~EVALUATION_BIT


def new_game(rules: Ruleset, seed: int | None) -> Game:
    return Game(rules, states.dealt(rules, deal_keys(seed, 1)))


def from_dict(kind: type[Ruleset], position: Source, options: Json) -> Game:
    return Game(*positions.read_position(kind, position, options))


def from_view(kind: type[Ruleset], view: Source, seed: int | None, options: Json) -> Game:
    rules, record, seat = positions.read_view(kind, view, options)
    return Game(rules, record).resample(seat, seed)


def from_observation(kind: type[Ruleset], observation: object, seed: int | None, options: Json) -> Game:
    rules, values = observations.read(kind, observation, options)
    if values.ndim != 1:
        raise ValueError(f"one observation is needed, not a batch of {len(values)}")
    seats = observations.observers(rules, values[None])
    return Game(rules, states.worlds(rules, values[None], seats, seeds.keys(seed, Stream.SECRETS, 1)))
