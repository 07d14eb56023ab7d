"""A user's bot in a process of its own, its host, so that a hang or a crash costs only the game that it happens in."""

from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, TypeVar

from ...bots.base import Bot
from .fault_handling import Arguments, Fault, LocalRunner, Method, Piece, Reply, Traits, fault_of
from .processes import Child

START_SECONDS = 30.0  # Under a time limit, a bot has this much longer to be imported, made and reset.
MAX_HOSTS = 8  # kept by each worker between matches, so that a bot's modules are not imported for each

Maker = Callable[[], Bot]  # It travels to the host by pickle, and makes the bot there.
Result = TypeVar("Result")


class _Begin(NamedTuple):
    make: Maker
    seed: int
    games: int
    keeps_bot: bool


class _Call(NamedTuple):
    method: Method
    arguments: Arguments
    pieces: list[Piece]


class _CountRandomMoves:
    pass


_hosts: dict[object, Child] = {}  # the one used longest ago comes first


class HostedRunner:
    """Runs a bot in a host. Use it only in a worker: a host is a copy of the process that starts it."""

    def __init__(self, key: object, make: Maker, move_seconds: float | None, keeps_bot: bool) -> None:
        """Runners with equal keys take turns with one host. Unless it `keeps_bot`, it makes one for each `begin`."""
        self._keeps_bot = keeps_bot
        self._key = key
        self._make = make
        self._move_seconds = move_seconds

    def begin(self, seed: int, games: int) -> Traits | Fault:
        self._host = _host_for(self._key)
        self._host.send(_Begin(self._make, seed, games, self._keeps_bot))
        traits: Traits | Fault = _reply(self._host, _start_seconds(self._move_seconds), "to start")
        if isinstance(traits, Traits) and self._move_seconds is not None:
            return traits._replace(takes_batches=False)  # A batch would hide a slow move among quick ones.
        return traits

    def call(self, method: Method, arguments: Arguments, pieces: list[Piece]) -> Iterator[Reply]:
        self._host.send(_Call(method, arguments, pieces))
        task = {"sit_down": "in initial_memory", "act": "to move", "watch": "in watch"}[method]
        for _ in pieces:
            reply = _reply(self._host, self._move_seconds, task)
            yield reply
            if isinstance(reply, Fault) and reply.is_fatal:
                return

    def random_moves(self) -> int:
        if not self._host.is_alive():
            return 0
        self._host.send(_CountRandomMoves())
        count = _reply(self._host, _start_seconds(self._move_seconds), "to answer")
        return count if isinstance(count, int) else 0


def run_in_host(key: object, job: Callable[[], Result], move_seconds: float | None) -> Result | Fault:
    """The result of a job that runs a user's code, with as much time as a bot has to start."""
    host = _host_for(key)
    host.send(job)
    result: Result | Fault = _reply(host, _start_seconds(move_seconds), "to start")
    return result


def _start_seconds(move_seconds: float | None) -> float | None:
    return None if move_seconds is None else START_SECONDS + move_seconds


def _host_for(key: object) -> Child:
    host = _hosts.pop(key, None)
    if host is not None and not host.is_alive():
        host.close()
        host = None
    if len(_hosts) >= MAX_HOSTS:
        _hosts.pop(next(iter(_hosts))).close()
    _hosts[key] = host or Child(_serve, fork=True)
    return _hosts[key]


def _reply(host: Child, seconds: float | None, task: str) -> Any:
    try:
        return host.receive(seconds)
    except TimeoutError:
        host.close(0)
        return Fault(f"took more than {seconds:g} s {task}", is_fatal=True)
    except ChildProcessError as death:
        return Fault(f"ended its process with {death}", is_fatal=True)


def _serve(messages: Iterator[Any], connection: Connection) -> None:
    """No signal reaches a host, so even a KeyboardInterrupt is the bot's own fault."""
    runner: LocalRunner | None = None
    for message in messages:
        if isinstance(message, _Call) and runner is not None:
            for reply in runner.call(*message):
                connection.send(reply)
            continue
        result: object
        try:
            if isinstance(message, _Begin):
                if runner is None or not message.keeps_bot:
                    runner = LocalRunner(message.make(), faults=(BaseException,))
                result = runner.begin(message.seed, message.games)
            elif isinstance(message, _CountRandomMoves):
                result = runner.random_moves() if runner else 0
            else:
                result = message()
        except BaseException as error:
            result = fault_of(error)
        connection.send(result)
