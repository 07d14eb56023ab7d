"""The one way to watch over an env or a simulator: set its `hook`. The benchmark counts steps through it."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ..engine.arrays import Floats, Ints
from .contract import Ruleset
from .states import Observation


class Hook(Protocol):
    def on_steps(self, decisions: int, forfeits: int) -> None:
        """The user has made these moves."""

    def on_simulated_steps(self, moves: int) -> None:
        """The user has made these moves in a simulator."""

    def on_secrets(self, how: str) -> None:
        """The user has been given more than the mover can see, by `game`, `state`, `position` and so on."""

    def on_new_opponents(self) -> None:
        """The user asks for other opponents. This may raise, to refuse them."""

    def shown(
        self, own: Floats, seats: Ints, observe: Callable[[Ints], Observation] | None, rules: Sequence[Ruleset]
    ) -> Floats:
        """What a learner with one seat is given in place of `own`.

        `observe` is None for a game that is gone. `rules` has each game's.
        """
