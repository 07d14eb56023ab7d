"""The hosted games, in a SQLite file that the server's workers share and that goes when the server stops."""

import pickle
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fastapi import HTTPException

from .hosting import Hosted
from .settings import ServerSettings


class Store:
    """Only this server writes the file, in a folder that no other user can open, so it may hold pickles."""

    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings
        with self._database() as database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS games (id TEXT PRIMARY KEY, version INT, expires REAL, game BLOB)"
            )
            database.execute("CREATE INDEX IF NOT EXISTS expiry ON games (expires)")

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(Path(self._settings.folder, "games.sqlite"), timeout=30)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            yield database

    def _expiry(self) -> float:
        return time.time() + 60 * self._settings.expire_minutes

    def add(self, hosted: Hosted) -> str:
        name, data = secrets.token_urlsafe(12), pickle.dumps(hosted)
        with self._database() as database:
            database.execute("DELETE FROM games WHERE expires < ?", (time.time(),))
            if database.execute("SELECT COUNT(*) FROM games").fetchone()[0] >= self._settings.max_games:
                raise HTTPException(429, f"this server hosts {self._settings.max_games} games at most; try again later")
            database.execute("INSERT INTO games VALUES (?, 0, ?, ?)", (name, self._expiry(), data))
        return name

    def get(self, name: str) -> tuple[Hosted, int]:
        with self._database() as database:
            row = database.execute(
                "SELECT game, version FROM games WHERE id = ? AND expires >= ?", (name, time.time())
            ).fetchone()
        if row is None:
            raise HTTPException(404, "there is no such game; it may have expired")
        return pickle.loads(row[0]), row[1]

    def replace(self, name: str, hosted: Hosted, version: int) -> None:
        values = pickle.dumps(hosted), self._expiry(), name, version
        with self._database() as database:
            update = "UPDATE games SET game = ?, expires = ?, version = version + 1 WHERE id = ? AND version = ?"
            if not database.execute(update, values).rowcount:
                raise HTTPException(409, "another move was made meanwhile; fetch the game again")

    def remove(self, name: str) -> None:
        with self._database() as database:
            database.execute("DELETE FROM games WHERE id = ?", (name,))
