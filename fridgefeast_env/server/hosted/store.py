"""The hosted games, in SQLite: in a file that workers share and restarts keep, or else in memory.

Each row holds one game as JSON, which is `hosted.Saved`, with a checksum. The format's version is the file's
`user_version`.
"""

import json
import secrets
import sqlite3
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from ...io import checksums
from ...io.checks import check_format
from ...io.outputs import check_folder
from ..errors import ApiError
from ..settings import FINISHED_GAMES, ServerSettings
from .game import Hosted, Saved

DATA_FORMAT = 1
FILE_NAME = "games.sqlite"
APPLICATION_ID = int.from_bytes(b"FrFe")
CACHED_GAMES = 256
SCHEMA = (
    "CREATE TABLE games (id TEXT PRIMARY KEY, moves INT, is_over INT, moved_at REAL, checksum INT, game BLOB)",
    "CREATE INDEX by_age ON games (is_over, moved_at)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {DATA_FORMAT}",
)


def moves_in(hosted: Hosted) -> int:
    """A game only ever gains moves, so their number tells its versions apart."""
    return len(hosted.game.history.actions)


class Store:
    """Any thread may call it. Games that were used lately are kept at hand, since restoring one plays its moves."""

    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings
        self._path = None if settings.data is None else settings.data.resolve() / FILE_NAME
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._cache: OrderedDict[str, Hosted] = OrderedDict()
        if self._path is not None:
            check_folder("data", settings.data)
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)  # It holds every game's secrets.
        try:
            self._prepare()
        except (sqlite3.Error, ValueError) as error:
            raise ValueError(f"{self._path}: cannot be used for hosted games, and is left as it is: {error}") from None
        finally:
            self.close()

    def close(self) -> None:
        """Leave the file whole in itself. The next use opens it again."""
        with self._lock:
            if self._path is not None and self._connection is not None:
                self._connection.close()
                self._connection = None

    def add(self, hosted: Hosted) -> str:
        name, most = secrets.token_urlsafe(12), self._settings.max_games
        with self._database() as database:
            database.execute("DELETE FROM games WHERE is_over IN (0, 1) AND moved_at < ?", (self._oldest(),))
            database.execute(
                "DELETE FROM games WHERE id IN "
                "(SELECT id FROM games WHERE is_over = 1 ORDER BY moved_at DESC LIMIT -1 OFFSET ?)",
                (max(most, FINISHED_GAMES),),
            )
            if database.execute("SELECT COUNT(*) FROM games WHERE is_over = 0").fetchone()[0] >= most:
                raise ApiError("full", f"this server hosts {most} games at most; try again later")
            database.execute("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?)", (name, *_row(hosted)))
        self._keep(name, hosted)
        return name

    def get(self, name: str) -> Hosted:
        with self._database() as database:
            cached = self._cache.get(name)
            row = database.execute(
                "SELECT moves, checksum, CASE moves WHEN ? THEN NULL ELSE game END "
                "FROM games WHERE id = ? AND moved_at >= ?",
                (moves_in(cached) if cached else None, name, self._oldest()),
            ).fetchone()
        if row is None:
            raise ApiError("no_such_game")
        moves, checksum, data = row
        if cached and moves == moves_in(cached):
            return cached
        try:
            if not isinstance(data, bytes) or checksums.checksum(data) != checksum:
                raise ValueError("it is damaged")
            hosted = Hosted.restore(Saved.parse(json.loads(data)), cached)
        except ValueError as error:
            raise ApiError("damaged_game", f"the game {name} in {FILE_NAME} cannot be read: {error}") from None
        self._keep(name, hosted)
        return hosted

    def replace(self, name: str, before: Hosted, after: Hosted) -> bool:
        """Store a later state of a game, unless another request has done so first. Say whether it was stored."""
        with self._database() as database:
            is_stored = database.execute(
                "UPDATE games SET moves = ?, is_over = ?, moved_at = ?, checksum = ?, game = ? "
                "WHERE id = ? AND moves = ?",
                (*_row(after), name, moves_in(before)),
            ).rowcount
        if is_stored:
            self._keep(name, after)
        return bool(is_stored)

    def remove(self, name: str) -> None:
        with self._database() as database:
            database.execute("DELETE FROM games WHERE id = ?", (name,))
            self._cache.pop(name, None)

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = sqlite3.connect(self._path or ":memory:", timeout=30, check_same_thread=False)
            self._connection.execute("PRAGMA synchronous = NORMAL")
        return self._connection

    def _prepare(self) -> None:
        """Check a file that is there, and lay out a new one."""
        with self._connect() as database:
            database.execute("BEGIN IMMEDIATE")
            if not database.execute("SELECT COUNT(*) FROM sqlite_master").fetchone()[0]:
                for statement in SCHEMA:
                    database.execute(statement)
            if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise ValueError("it is another program's database")
            check_format(database.execute("PRAGMA user_version").fetchone()[0], DATA_FORMAT)
            if database.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
                raise ValueError("it is damaged")
        database.execute("PRAGMA journal_mode = WAL")

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        try:
            with self._lock, self._connect() as database:
                yield database
        except sqlite3.Error as error:
            raise ApiError("storage_failed", f"{FILE_NAME} cannot be used ({error})") from None

    def _oldest(self) -> float:
        """The earliest time of a last move that has not expired."""
        return time.time() - 60 * self._settings.expire_minutes

    def _keep(self, name: str, hosted: Hosted) -> None:
        with self._lock:
            self._cache[name] = hosted
            self._cache.move_to_end(name)
            if len(self._cache) > CACHED_GAMES:
                self._cache.popitem(last=False)


def _row(hosted: Hosted) -> tuple[int, bool, float, int, bytes]:
    data = hosted.saved().model_dump_json().encode()
    return moves_in(hosted), hosted.game.is_over, time.time(), checksums.checksum(data), data
