"""A game's past. Playing only notes each action; events are worked out from those when someone asks."""

import copy

import numpy as np

from ..engine.arrays import Records
from ..engine.loops import FORFEIT_ACTION
from ..engine.outcome import WIN
from ..engine.record import PLAYING
from . import positions, states
from .abilities import HasWords, require_ability
from .contract import Json, Ruleset

ONLY_ROW = np.zeros(1, np.int64)


def apply(rules: Ruleset, one: Records, action: int) -> None:
    """Play a legal action, or a forfeit, in an array of one game."""
    rewards = np.zeros((1, rules.seats), np.float32)
    rules.loops.step(one, rules.tables, ONLY_ROW, np.array([action], np.int64), WIN, rewards)


class History:
    def __init__(self, rules: Ruleset, start: bytes, logs: list[list[Json]] | None = None) -> None:
        self.rules = rules
        self.start = start
        self.actions: list[int] = []
        self._logs = logs or [[] for _ in range(rules.seats)]
        self._narrated = 0
        self._state_narrated = start

    def copy(self) -> "History":
        other = copy.copy(self)
        other.actions = list(self.actions)
        other._logs = [list(log) for log in self._logs]
        return other

    def known_to(self, seat: int, start: bytes) -> "History":
        """A history that goes on from `start`, and remembers only what one seat saw."""
        if not isinstance(self.rules, HasWords):
            return History(self.rules, start)
        logs = [self.events(seat) if other == seat else [] for other in range(self.rules.seats)]
        return History(self.rules, start, logs)

    def events(self, seat: int, start: int = 0) -> list[Json]:
        """Copies of a seat's events from the index `start` on, which may count from the end."""
        if self._narrated < len(self.actions):
            self._catch_up()
        return [{key: copy.copy(value) for key, value in event.items()} for event in self._logs[seat][start:]]

    def _catch_up(self) -> None:
        rules = require_ability(self.rules, HasWords)
        one = np.frombuffer(bytearray(self._state_narrated), rules.state_dtype)
        before = positions.written(rules, one[0])
        for action in self.actions[self._narrated :]:
            apply(rules, one, action)
            after, mover = positions.written(rules, one[0]), before["player"]
            for seat, log in enumerate(self._logs):
                if action == FORFEIT_ACTION:
                    log.append({"type": "forfeit", "seat": mover, "text": f"Player {mover} forfeits."})
                else:
                    log += rules.narrate(before, action, after, seat)
                if one[0]["ending"] != PLAYING:
                    log.append(self._ending(one))
            before = after
        self._narrated, self._state_narrated = len(self.actions), one.tobytes()

    def _ending(self, one: Records) -> Json:
        found = states.results(self.rules, one)
        scores, winners = found.scores[0].tolist(), np.flatnonzero(found.shares[0]).tolist()
        names = " and ".join(map(str, winners))
        verdict = f"Player {names} wins" if len(winners) == 1 else f"Players {names} share the win"
        reason = str(positions.end_reason(self.rules, one[0]))
        text = f"The game is over ({reason.replace('_', ' ')}). {verdict}; the scores are {scores}."
        return {"type": "end", "seat": None, "reason": reason, "scores": scores, "winners": winners, "text": text}
