"""A bot in a contest, whose faults cost it the games that they happen in."""

import numpy as np

from ..bots.players import Player, is_batched
from ..bots.seated import IllegalMove, Seated
from ..core.states import Observation
from ..engine.arrays import Ints
from ..engine.loops import FORFEIT_ACTION


class Contestant(Seated):
    """Forfeits where the bot raises or plays an illegal move. After a fault between its moves, it forfeits the next."""

    def __init__(self, bot: Player, games: int, seats: int) -> None:
        super().__init__(bot, games, seats)
        self.fault: str | None = None  # the first
        self._has_failed = np.zeros((games, seats), np.bool_)

    def sit_down(self, rows: Ints, seats: Ints) -> None:
        for index in range(len(rows)):
            one = slice(index, index + 1)
            try:
                super().sit_down(rows[one], seats[one])
            except Exception as error:
                self._note(error, rows[one], seats[one])

    def act(self, seen: Observation, rows: Ints, seats: Ints) -> Ints:
        actions = np.full(len(rows), FORFEIT_ACTION)
        pieces = self._pieces(rows, seats)
        for piece in pieces:
            try:
                actions[piece] = super().act(_part(seen, piece), rows[piece], seats[piece])
            except Exception as error:
                pieces += self._blame(error, piece, rows, seats)
        return actions

    def watch(self, seen: Observation, actions: Ints, rows: Ints, seats: Ints) -> None:
        pieces = self._pieces(rows, seats)
        for piece in pieces:
            try:
                super().watch(_part(seen, piece), actions[piece], rows[piece], seats[piece])
            except Exception as error:
                pieces += self._blame(error, piece, rows, seats)

    def _pieces(self, rows: Ints, seats: Ints) -> list[Ints]:
        """The indices to ask the bot about: all at once if it is batched, and else one by one."""
        sound = np.flatnonzero(~self._has_failed[rows, seats])
        return [sound] if is_batched(self.bot) and len(sound) else list(sound[:, None])

    def _blame(self, error: Exception, piece: Ints, rows: Ints, seats: Ints) -> list[Ints]:
        """Note a fault in one game. For a fault in a batch, return its games, to be asked about one by one."""
        if len(piece) > 1:
            return list(piece[:, None])
        self._note(error, rows[piece], seats[piece])
        return []

    def _note(self, error: Exception, rows: Ints, seats: Ints) -> None:
        self._has_failed[rows, seats] = True
        if isinstance(error, IllegalMove):
            self.fault = self.fault or f"played the illegal action {error.action}"
        else:
            self.fault = self.fault or f"raised {type(error).__name__}: {error}"


def _part(seen: Observation, piece: Ints) -> Observation:
    return {key: values[piece] for key, values in seen.items()}
