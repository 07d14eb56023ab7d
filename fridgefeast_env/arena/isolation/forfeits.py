"""A bot in a contest, whose faults cost it the games that they happen in."""

import numpy as np

from ...core.states import Observation
from ...engine.arrays import Ints
from ...engine.loops import FORFEIT_ACTION
from .fault_handling import Arguments, Fault, Method, Piece, Runner, Traits


class Contestant:
    """Forfeits where the bot fails. After a fault between its moves, it forfeits at its next move in that game.

    When the process of a bot with memory dies, its other games cannot go on. It ends them with a forfeit too, but
    marks them as `void`, to be played again.
    """

    def __init__(self, runner: Runner, seed: int, games: int) -> None:
        self.fault: str | None = None  # the first
        self.void = np.zeros(games, np.bool_)
        self._runner = runner
        self._seed = seed
        self._has_failed = np.zeros(games, np.bool_)
        self._has_forgotten = False
        self.has_memory, self.watches, self._takes_batches, self.observes = self._begin()

    def sit_down(self, rows: Ints, seats: Ints) -> None:
        self._call("sit_down", (), rows, seats)

    def act(self, seen: Observation, rows: Ints, seats: Ints) -> Ints:
        actions = self._call("act", (seen,), rows, seats)
        self.void[rows] |= (actions == FORFEIT_ACTION) & ~self._has_failed[rows]
        return actions

    def watch(self, seen: Observation, actions: Ints, rows: Ints, seats: Ints) -> None:
        self._call("watch", (seen, actions), rows, seats)

    def _begin(self) -> Traits:
        """A bot that cannot start forfeits all these games."""
        traits = self._runner.begin(self._seed, len(self.void))
        if isinstance(traits, Traits):
            return traits
        self.fault = self.fault or traits.cause
        self._has_failed[:] = True
        return Traits()

    def _call(self, method: Method, arguments: Arguments, rows: Ints, seats: Ints) -> Ints:
        """Ask about each place where the bot is still playing. A batch that fails is asked about again, row by row."""
        actions = np.full(len(rows), FORFEIT_ACTION)
        sound = np.flatnonzero(~self._has_failed[rows]).tolist()
        is_one_call = self._takes_batches and method != "sit_down" and len(sound) > 0
        pieces = [sound] if is_one_call else _one_by_one(sound)
        while pieces and not self._has_forgotten:
            again: list[Piece] = []
            for place, reply in enumerate(self._runner.call(method, (*arguments, rows, seats), pieces)):
                piece = pieces[place]
                if not isinstance(reply, Fault):
                    actions[piece] = reply or FORFEIT_ACTION
                    continue
                if len(piece) == 1 or (reply.is_fatal and len(set(rows[piece].tolist())) == 1):
                    self.fault = self.fault or reply.cause
                    self._has_failed[rows[piece]] = True
                else:
                    again += _one_by_one(piece)
                if reply.is_fatal:
                    again += pieces[place + 1 :]
                    self._recover()
            pieces = [piece for piece in again if not self._has_failed[rows[piece]].any()]
        return actions

    def _recover(self) -> None:
        if self.has_memory:
            self._has_forgotten = True
        else:
            self._begin()


def _one_by_one(piece: Piece) -> list[Piece]:
    return [[index] for index in piece]
