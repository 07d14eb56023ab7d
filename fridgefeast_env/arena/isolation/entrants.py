"""The bots of a contest, and where each of them runs."""

import copy
import os
import sys
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ...bots.base import Bot
from ...bots.binding import bind
from ...bots.policy import Source, names_code
from ...bots.seats import BotSeats
from ...bots.shipped import SEARCHING, shipped_policies
from ...bots.simple import SIMPLE_POLICIES
from ...bots.url_bot import UrlBot, is_url
from ...bots.user_bot import UserBot
from ...core import states
from ...core.contract import Ruleset
from ...core.game import new_game
from ...io import checksums
from ...io.checks import fold
from ...io.code_fingerprint import code_fingerprint
from ...io.imports import import_object
from .bot_process import START_SECONDS, HostedRunner, run_in_host
from .fault_handling import Fault, LocalRunner, Runner

MAX_MOVE_SECONDS = 86_400


@dataclass(frozen=True)
class Entrant:
    """A bot as it travels to a worker. A trusted bot plays in the worker, and any other in a host."""

    rules: Ruleset
    name: str
    bot: Bot | None  # None for `module:object`, which is made where it plays, since it may not survive pickling
    is_trusted: bool  # It is a shipped bot, or it plays in the caller's own process.
    move_seconds: float | None

    @classmethod
    def of(cls, source: Source, rules: Ruleset, simulations: int | None, move_seconds: float | None) -> Self:
        """Load a bot. Text that names code is not yet imported."""
        if move_seconds is not None and not 0 < move_seconds <= MAX_MOVE_SECONDS:
            raise ValueError(f"a move's seconds must be above 0 and at most {MAX_MOVE_SECONDS}, not {move_seconds:g}")
        if isinstance(source, str) and names_code(source):
            return cls(rules, source, None, False, move_seconds)
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        if name and is_url(name) and move_seconds:
            source = UrlBot(name, move_seconds + START_SECONDS).answering()  # Its host is what keeps the limit.
        bot = bind(source, rules, urls=True)
        if bot.searches:
            bot = bind(bot, rules, simulations=simulations, warn=False)
        is_shipped = fold(name or bot.name) in (*SIMPLE_POLICIES, *shipped_policies(rules))
        return cls(rules, name or bot.name, bot, is_shipped and not isinstance(bot, UserBot), move_seconds)

    @property
    def path(self) -> str:
        """The policy file that the name stands for, if it is a file."""
        return self.name.removeprefix(f"{SEARCHING}:").strip()

    def runner(self, side: int = 0, keeps_bot: bool = False) -> Runner:
        """A runner for one side of a match. Call this in a worker. A user's bot is made anew, unless `keeps_bot`."""
        if self.is_trusted:
            return LocalRunner(self._make())
        self._warm_up(None)  # If the code must first be compiled, that happens here, with no limit.
        return HostedRunner(self._host_key(side), self._make, self.move_seconds, keeps_bot)

    def fingerprints(self) -> list[str] | Fault:
        """Text that changes when the bot does, and then the text that progress files of format 1 have for this bot.

        For a name that cannot be imported, it gives the cause. Call this in a worker.
        """
        if self.bot is None:
            if self.is_trusted:
                return self._fingerprints_of_code()
            return run_in_host(self._host_key(0), self._fingerprints_of_code, self.move_seconds)
        if self.bot.searches and self.bot.network:
            former = f"{self.bot.name} {_digest(self.bot.network.model)} with {self.bot.simulations} simulations"
        else:
            former = _digest(self.bot.network.model) if self.bot.network else self.bot.name
        return [code_fingerprint((self.bot, self.bot.simulations)), former]

    def _host_key(self, side: int) -> tuple[int, str]:
        """Policy files import nothing, so they share their hosts."""
        return side, "" if self.bot and self.bot.network else self.name

    def _make(self) -> Bot:
        self._warm_up(self.bot)
        return bind(self.name, self.rules, code=True) if self.bot is None else copy.copy(self.bot)

    def _warm_up(self, bot: Bot | None) -> None:
        """A process's first move loads this package's compiled code, which must not count against a time limit."""
        if self.move_seconds is None or self.is_trusted:
            return
        seated = BotSeats(copy.copy(bot) if bot and bot.network else bind("random", self.rules), 1)
        game = new_game(self.rules, 0)
        rows = np.array([0])
        seats = np.array([game.player])
        seated.sit_down(rows, seats)
        seated.act(states.observe(self.rules, game.record, rows), rows, seats)

    def _fingerprints_of_code(self) -> list[str]:
        found = import_object(self.name)
        if not callable(found):
            bind(found, self.rules)
        source = Path(getattr(sys.modules[self.name.partition(":")[0]], "__file__", None) or "")
        return [code_fingerprint(found), _digest(source.read_bytes()) if source.is_file() else self.name]


def _digest(data: bytes) -> str:
    return checksums.digest(data, 16)


def fingerprints(entrants: Sequence[Entrant], executor: Executor) -> list[list[str]]:
    """Each bot's fingerprints. A name that cannot be imported, or that is no bot, is refused before any game."""
    jobs = [executor.submit(entrant.fingerprints) for entrant in entrants]
    found = []
    for entrant, job in zip(entrants, jobs, strict=True):
        if isinstance(result := job.result(), Fault):
            refusal = result.cause.removeprefix("raised ValueError: ")
            raise ValueError(refusal if refusal != result.cause else f"cannot import {entrant.name!r}: it {refusal}")
        found.append(result)
    return found
