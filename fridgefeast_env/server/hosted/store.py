"""Keeping hosted games: in a file that workers share and restarts keep, or else in memory."""

import json
import secrets
import sqlite3
import threading
import time
import warnings
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from ...io import checksums
from ...io.outputs import check_folder
from ..errors import ApiError
from ..settings import FINISHED_GAMES, IN_MEMORY, ServerSettings
from .database import connect
from .game import HostedGame, SavedGame

FILE_NAME = "games.sqlite"
CACHED_GAMES = 256


class Store:
    """Any thread may call it. Games that were used lately are cached, since restoring one plays its moves.

    The file is made when it is first needed, so a server that only gives moves writes nothing.
    """

    def __init__(self, settings: ServerSettings) -> None:
        self._max_games = settings.max_games
        self._lifetime = settings.lifetime
        self._path = None if settings.folder is None else settings.folder.resolve() / FILE_NAME
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._cache: OrderedDict[str, tuple[int, HostedGame]] = OrderedDict()  # by id, with the stored checksum
        _check_writable(settings)
        if self._path is not None and self._path.exists():
            try:
                connect(self._path, self._lifetime, check_all=True).close()
            except (sqlite3.Error, ValueError) as error:
                cause = f"cannot be used for hosted games, and is left as it is: {error}"
                raise ValueError(f"{self._path}: {cause}") from None

    def close(self) -> None:
        """Leave the file whole in itself. The next use opens it again."""
        with self._lock:
            if self._path is not None and self._connection is not None:
                self._connection.close()
                self._connection = None

    def add(self, hosted: HostedGame) -> str:
        """Store a new game, and give its id."""
        id = secrets.token_urlsafe(12)
        with self._transaction("IMMEDIATE") as database:
            self._make_room(database)
            database.execute("INSERT INTO games (id, lifetime, reserved) VALUES (?, ?, ?)", (id, *self._lifetime))
            self._write(database, id, hosted)
        return id

    def get(self, id: str) -> HostedGame:
        with self._transaction("DEFERRED") as database:
            return self._read(database, id)

    def replace(self, id: str, before: HostedGame, after: HostedGame) -> bool:
        """Store a later state of a game, unless another request has done so first. Say whether it was stored."""
        with self._transaction("IMMEDIATE") as database:
            is_first = self._read(database, id).actions == before.actions
            if is_first:
                self._write(database, id, after)
        return is_first

    def remove(self, id: str) -> None:
        with self._transaction("IMMEDIATE") as database:
            database.execute("DELETE FROM games WHERE id = ?", (id,))
            self._cache.pop(id, None)

    def _make_room(self, database: sqlite3.Connection) -> None:
        """A new game pushes out at most one finished and one idle game, so a lower limit never empties the store."""
        now = time.time()
        count = "SELECT COUNT(*) FROM games WHERE is_over = ?"
        remove_oldest = "DELETE FROM games WHERE id = (SELECT id FROM games WHERE {} ORDER BY moved_at LIMIT 1)"
        database.execute("DELETE FROM games WHERE moved_at + lifetime < ?", (now,))
        if database.execute(count, (True,)).fetchone()[0] > max(self._max_games, FINISHED_GAMES):
            database.execute(remove_oldest.format("is_over = 1"))
        if database.execute(count, (False,)).fetchone()[0] >= self._max_games:
            remove_idle = remove_oldest.format("is_over = 0 AND moved_at + reserved < ?")
            if not (self._max_games and database.execute(remove_idle, (now,)).rowcount):
                raise ApiError("full", f"this server hosts {self._max_games} games at most; try again later")

    def _read(self, database: sqlite3.Connection, id: str) -> HostedGame:
        known, cached = self._cache.get(id, (None, None))
        row = database.execute(
            "SELECT checksum, CASE checksum WHEN ? THEN NULL ELSE game END "
            "FROM games WHERE id = ? AND moved_at + lifetime >= ?",
            (known, id, time.time()),
        ).fetchone()
        if row is None:
            raise ApiError("no_such_game")
        checksum, data = row
        if cached and checksum == known:
            return self._keep(id, checksum, cached)
        try:
            if not isinstance(data, bytes) or checksums.checksum(data) != checksum:
                raise ValueError("it is damaged")
            return self._keep(id, checksum, HostedGame.restore(SavedGame.parse(json.loads(data)), cached))
        except ValueError as error:
            raise ApiError("damaged_game", f"the game {id} in {FILE_NAME} cannot be read: {error}") from None

    def _write(self, database: sqlite3.Connection, id: str, hosted: HostedGame) -> None:
        data = hosted.saved().model_dump_json().encode()
        checksum = checksums.checksum(data)
        database.execute(
            "UPDATE games SET is_over = ?, moved_at = ?, checksum = ?, game = ? WHERE id = ?",
            (hosted.game.is_over, time.time(), checksum, data, id),
        )
        self._keep(id, checksum, hosted)

    def _keep(self, id: str, checksum: int, hosted: HostedGame) -> HostedGame:
        self._cache[id] = checksum, hosted
        self._cache.move_to_end(id)
        if len(self._cache) > CACHED_GAMES:
            self._cache.popitem(last=False)
        return hosted

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                self._connection = self._connection or connect(self._path, self._lifetime)
                with self._connection as database:
                    database.execute(f"BEGIN {kind}")
                    yield database
        except (sqlite3.Error, OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error  # Clients are shown no path.
            raise ApiError("storage_failed", f"{FILE_NAME} cannot be used: {cause}") from None


def _check_writable(settings: ServerSettings) -> None:
    """A server that was given no folder may be there only to give moves, so it starts even in a read-only container."""
    try:
        check_folder("data", settings.folder)
    except ValueError as error:
        if settings.data is not None:
            raise
        warnings.warn(f"{error}; no game can be hosted until data is another folder, or {IN_MEMORY}", stacklevel=2)
