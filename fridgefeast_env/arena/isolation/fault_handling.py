"""Calling a bot so that a fault comes back as a reply. `bot_process.py` does the same from another process."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, Protocol

from numpy.typing import NDArray

from ...bots.base import Bot
from ...bots.seats import BotSeats, IllegalMove
from ...bots.user_bot import in_flight
from ...core.states import Observation

MAX_CAUSE = 300  # characters

Method = Literal["sit_down", "act", "watch"]
Arguments = tuple[NDArray[Any] | Observation, ...]  # those of that method of `BotSeats`, with a row for each place
Piece = list[int]  # the rows of the arguments that go into one call


class Fault(NamedTuple):
    """What a bot did wrong."""

    cause: str  # words that follow "it", such as "played the illegal action 3"
    is_fatal: bool = False  # Its process is gone, and all that it remembered.


class Traits(NamedTuple):
    """How a bot is to be called."""

    has_memory: bool = False
    watches: bool = False
    takes_batches: bool = False
    observes: str = "arrays"


Reply = list[int] | Fault  # the actions, for `act`


class Runner(Protocol):
    """Runs one bot, somewhere."""

    def begin(self, seed: int, games: int) -> Traits | Fault:
        """Make the bot ready for new games."""

    def call(self, method: Method, arguments: Arguments, pieces: list[Piece]) -> Iterator[Reply]:
        """One call and one reply for each piece. A fatal fault is the last reply, and `begin` must follow it."""

    def random_moves(self) -> int:
        """How many moves since `begin` the bot left to chance; see `Bot.random_moves`."""


class LocalRunner:
    """Runs a bot in this process, where nothing can be done about a hang or a crash."""

    def __init__(self, bot: Bot, faults: tuple[type[BaseException], ...] = (Exception, SystemExit)) -> None:
        self._bot = bot
        self._faults = faults
        self._random_moves = 0

    def begin(self, seed: int, games: int) -> Traits | Fault:
        self._random_moves = 0
        try:
            bot = self._bot
            bot.reset(seed)
            self._seats = BotSeats(bot, games)
            return Traits(bot.has_memory, bot.watches, bot.batched, bot.observes)
        except self._faults as error:
            return fault_of(error)

    def call(self, method: Method, arguments: Arguments, pieces: list[Piece]) -> Iterator[Reply]:
        def reply(piece: Piece) -> Reply:
            try:
                actions = getattr(self._seats, method)(*(_copy_of_rows(each, piece) for each in arguments))
            except self._faults as error:
                return fault_of(error)
            return [] if actions is None else actions.tolist()

        before = self._bot.random_moves  # One object may play both sides, so only this call's are counted.
        yield from in_flight(self._bot, reply, pieces) if method == "act" else map(reply, pieces)
        self._random_moves += self._bot.random_moves - before

    def random_moves(self) -> int:
        return self._random_moves


def fault_of(error: BaseException) -> Fault:
    """An error as one short line of printable text."""
    if isinstance(error, IllegalMove):
        return Fault(f"played the illegal action {error.action}")
    try:
        message = " ".join(str(error).split())[:MAX_CAUSE]
    except Exception:
        message = ""
    printable = "".join(letter if letter.isprintable() else "?" for letter in message)
    return Fault(f"raised {type(error).__name__}: {printable}".removesuffix(": "))


def _copy_of_rows(values: NDArray[Any] | Observation, piece: Piece) -> NDArray[Any] | Observation:
    """The bot gets copies, so that what it writes to them reaches no game and no later call."""
    if isinstance(values, dict):
        return {key: part.take(piece, axis=0) for key, part in values.items()}
    return values.take(piece, axis=0)
