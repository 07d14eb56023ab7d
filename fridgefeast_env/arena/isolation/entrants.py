"""The bots that a command names, and where each of them runs."""

import copy
import os
import sys
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...bots.base import Bot
from ...bots.binding import bind
from ...bots.policy import names_code
from ...bots.seats import BotSeats
from ...bots.shipped import SEARCHING, shipped_policies
from ...bots.simple import SIMPLE_POLICIES
from ...core import states
from ...core.contract import Ruleset
from ...core.game import new_game
from ...io import checksums
from ...io.checks import fold
from ...io.imports import import_object
from .bot_process import HostedRunner, run_in_host
from .fault_handling import Fault, LocalRunner, Runner

MAX_MOVE_SECONDS = 86_400


@dataclass(frozen=True)
class Entrant:
    """A bot as it travels to a worker. A shipped bot plays in the worker, and a user's in a host."""

    rules: Ruleset
    name: str
    bot: Bot | None  # None for `module:object`, which is made where it plays, since it may not survive pickling
    is_shipped: bool
    move_seconds: float | None

    @classmethod
    def named(cls, name: str, rules: Ruleset, simulations: int | None, move_seconds: float | None) -> Self:
        """Load a name or a file, which runs none of the user's code."""
        if move_seconds is not None and not 0 < move_seconds <= MAX_MOVE_SECONDS:
            raise ValueError(f"--move-seconds must be above 0 and at most {MAX_MOVE_SECONDS}, not {move_seconds:g}")
        bot = None if names_code(name) else bind(name, rules)
        if bot is not None and bot.searches:
            bot = bind(bot, rules, simulations=simulations, warn=False)
        is_shipped = fold(name) in (*SIMPLE_POLICIES, *shipped_policies(rules))
        return cls(rules, name, bot, is_shipped, move_seconds)

    @property
    def path(self) -> str:
        """The policy file that the name stands for, if it is a file."""
        return self.name.removeprefix(f"{SEARCHING}:").strip()

    def runner(self, side: int = 0, keeps_bot: bool = False) -> Runner:
        """A runner for one side of a match. Call this in a worker. A user's bot is made anew, unless `keeps_bot`."""
        if self.is_shipped:
            return LocalRunner(self._make())
        self._warm_up(None)  # If the code must first be compiled, that happens here, with no limit.
        return HostedRunner(self._host_key(side), self._make, self.move_seconds, keeps_bot)

    def fingerprint(self) -> str | Fault:
        """Text that changes when the bot does, or else why it cannot be imported. Call this in a worker."""
        if self.bot is None:
            return run_in_host(self._host_key(0), self._digest_of_module, self.move_seconds)
        if self.bot.searches:
            return f"{self.bot.name} {_digest(self.bot.network.model)} with {self.bot.simulations} simulations"
        return _digest(self.bot.network.model) if self.bot.network else self.bot.name

    def _host_key(self, side: int) -> tuple[int, str]:
        """Policy files import nothing, so they share their hosts."""
        return side, self.name if self.bot is None else ""

    def _make(self) -> Bot:
        self._warm_up(self.bot)
        return bind(self.name, self.rules, code=True) if self.bot is None else copy.copy(self.bot)

    def _warm_up(self, bot: Bot | None) -> None:
        """A process's first move loads this package's compiled code, which must not count against a time limit."""
        if self.move_seconds is None or self.is_shipped:
            return
        seated = BotSeats(copy.copy(bot) or bind("random", self.rules), 1)
        game = new_game(self.rules, 0)
        rows = np.array([0])
        seats = np.array([game.player])
        seated.sit_down(rows, seats)
        seated.act(states.observe(self.rules, game.record, rows), rows, seats)

    def _digest_of_module(self) -> str:
        found = import_object(self.name)
        if not callable(found):
            bind(found, self.rules)
        source = getattr(sys.modules[self.name.partition(":")[0]], "__file__", None)
        if source is None or not os.path.isfile(source):
            return self.name
        with open(source, "rb") as file:
            return _digest(file.read())


def _digest(data: bytes) -> str:
    return checksums.digest(data, 16)


def fingerprints(entrants: Sequence[Entrant], executor: Executor) -> list[str]:
    """Each bot's fingerprint. A name that cannot be imported, or that is no bot, is refused before any game."""
    jobs = [executor.submit(entrant.fingerprint) for entrant in entrants]
    found = []
    for entrant, job in zip(entrants, jobs, strict=True):
        if isinstance(result := job.result(), Fault):
            refusal = result.cause.removeprefix("raised ValueError: ")
            raise ValueError(refusal if refusal != result.cause else f"cannot import {entrant.name!r}: it {refusal}")
        found.append(result)
    return found
