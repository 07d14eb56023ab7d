"""The SQLite file of hosted games: its table, and the migration of older files.

The format's version is the file's `user_version`. The table `games` has a row for each game:

| column | holds |
| --- | --- |
| `id`, `is_over` | the game's id, and whether it has ended |
| `moved_at` | the Unix time of its last move |
| `lifetime` | the seconds after a move for which it is kept |
| `reserved` | the seconds after a move for which it gives its place to no new game |
| `game`, `checksum` | `SavedGame` as JSON, and its CRC-32 |
"""

import sqlite3
import time
from pathlib import Path

from ...io.checks import check_format
from ..settings import DEFAULT_LIFETIME, Lifetime

DATA_FORMAT = 2
APPLICATION_ID = int.from_bytes(b"FrFe")


def connect(path: Path | None, lifetime: Lifetime, *, check_all: bool = False) -> sqlite3.Connection:
    """Open the file, and make or migrate it if need be. Several processes may do so at once.

    Args:
        path: The file, or None for a database in memory.
        lifetime: This server's, for games that were stored without one.
        check_all: Whether to read the whole file for damage first.
    """
    if path is not None and not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)  # It holds every game's secrets.
    database = sqlite3.connect(path or ":memory:", timeout=30, check_same_thread=False)
    try:
        with database:
            database.execute("BEGIN IMMEDIATE")
            if check_all and _value(database, "PRAGMA integrity_check(1)") != "ok":
                raise ValueError("it is damaged")
            _bring_up_to_date(database, lifetime)
        _use_write_ahead_log(database)
    except BaseException:
        database.close()
        raise
    return database


def _bring_up_to_date(database: sqlite3.Connection, lifetime: Lifetime) -> None:
    if not _value(database, "SELECT COUNT(*) FROM sqlite_master"):
        _create_table(database)
    if _value(database, "PRAGMA application_id") != APPLICATION_ID:
        raise ValueError("it is another program's database")
    version = _value(database, "PRAGMA user_version")
    check_format(version, DATA_FORMAT)
    if version == 1:
        _migrate_from_1(database, lifetime)


def _create_table(database: sqlite3.Connection) -> None:
    database.execute(
        "CREATE TABLE games "
        "(id TEXT PRIMARY KEY, is_over INT, moved_at REAL, lifetime REAL, reserved REAL, checksum INT, game BLOB)"
    )
    database.execute("CREATE INDEX by_age ON games (is_over, moved_at)")
    database.execute("CREATE INDEX by_expiry ON games (moved_at + lifetime)")
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {DATA_FORMAT}")


def _migrate_from_1(database: sqlite3.Connection, lifetime: Lifetime) -> None:
    """Format 1 had no lifetimes. Each game gets the longer of the server's and the default, counted from now."""
    database.execute("DROP INDEX by_age")
    database.execute("ALTER TABLE games RENAME TO format_1")
    _create_table(database)
    database.execute(
        "INSERT INTO games SELECT id, is_over, moved_at, :end - moved_at, :reserved_end - moved_at, checksum, game "
        "FROM format_1",
        {
            "end": time.time() + max(lifetime.kept, DEFAULT_LIFETIME.kept),
            "reserved_end": time.time() + lifetime.reserved,
        },
    )
    database.execute("DROP TABLE format_1")


def _use_write_ahead_log(database: sqlite3.Connection) -> None:
    """The mode is the file's, and only makes it quicker. SQLite does not wait for its lock to change it."""
    try:
        database.execute("PRAGMA journal_mode = WAL")
    except sqlite3.OperationalError as error:
        # Another process is opening the file, and will set the mode itself.
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
    database.execute("PRAGMA synchronous = NORMAL")


def _value(database: sqlite3.Connection, query: str) -> object:
    return database.execute(query).fetchone()[0]
