"""What the operator chooses, and the fixed limits."""

import os
from pathlib import Path
from typing import Annotated, NamedTuple, Self, TypeVar

import platformdirs
from pydantic import BeforeValidator, Field, field_validator
from pydantic_core import PydanticUseDefault
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ..core.contract import Json
from ..io.checks import Model, Whole, between
from .environment import PREFIX, check_variables, is_service_address

BODY_BYTES = 1 << 20  # Very large card sets add to this.
BODY_SECONDS = 30
MAX_HISTORY = 256
MAX_SIMULATIONS = 2000
SEARCHES_AT_ONCE = 2
MAX_WAITING_CLIENTS = 500
MAX_WAIT_SECONDS = 60
FINISHED_GAMES = 1000  # Finished games are kept up to this many, or `max_games` if that is more.
IN_MEMORY = ":memory:"  # as `data`, it keeps nothing

Entry = TypeVar("Entry")


class Lifetime(NamedTuple):
    """In seconds after a game's last move. A game keeps the lifetime that it was dealt with."""

    kept: float
    reserved: float  # After this, an unfinished game gives its place to a new one when the server is full.


DEFAULT_LIFETIME = Lifetime(kept=30 * 24 * 3600, reserved=2 * 3600)


def _entries(value: object) -> object:
    """A variable in the environment holds a list as text with commas."""
    if isinstance(value, str):
        return [entry.strip() for entry in value.split(",") if entry.strip()]
    if isinstance(value, list | tuple):
        return [os.fspath(entry) if isinstance(entry, os.PathLike) else entry for entry in value]
    return value


Several = Annotated[list[Entry], NoDecode, BeforeValidator(_entries)]


class ServerSettings(Model, BaseSettings):
    """One field for each flag of `serve`. A field that is not given is read from the environment."""

    model_config = SettingsConfigDict(env_prefix=PREFIX)

    host: str = "127.0.0.1"
    port: Annotated[int, between(1, 65535), Whole] = 8000
    workers: Annotated[int, between(1, 256), Whole] = 1
    access_log: bool = False
    game: Several[str] = Field(default_factory=list)
    cards: Several[str | Json] = Field(default_factory=list)
    only_cards: bool = False
    policy: Several[str] = Field(default_factory=list)
    allow_origin: Several[str] = Field(default_factory=list)
    max_games: Annotated[int, between(0, 1_000_000), Whole] = 1000
    max_searches: Annotated[int, between(1, 10_000), Whole] = 64
    expire_minutes: Annotated[float, Field(gt=0), Whole] | None = None
    data: Path | None = None
    root_path: str = ""
    api_key: str | None = Field(None, repr=False)

    @classmethod
    def read(cls, given: Json) -> Self:
        """The settings that were given, and the rest from the environment."""
        check_variables(cls.model_fields)
        return cls.parse(given)

    @property
    def folder(self) -> Path | None:
        """Where hosted games are kept, or None if only in memory."""
        if self.data is None:
            return platformdirs.user_data_path("fridgefeast", appauthor=False)
        return None if self.data == Path(IN_MEMORY) else self.data

    @property
    def lifetime(self) -> Lifetime:
        """The time that the operator sets is a promise: no game gives up its place before it has passed."""
        if self.expire_minutes is None:
            return DEFAULT_LIFETIME
        return Lifetime(kept=60 * self.expire_minutes, reserved=60 * self.expire_minutes)

    @field_validator("port", mode="before")
    @classmethod
    def _not_a_services_address(cls, port: object) -> object:
        if is_service_address(port):
            raise PydanticUseDefault
        return port

    @field_validator("data", mode="before")
    @classmethod
    def _named_folder(cls, data: object) -> object:
        if data == "":
            raise ValueError("this needs a folder's name, not an empty one")
        return data

    @field_validator("allow_origin")
    @classmethod
    def _as_browsers_write_them(cls, origins: list[str]) -> list[str]:
        return [origin.rstrip("/").lower() for origin in origins]

    @field_validator("root_path")
    @classmethod
    def _plain_path(cls, path: str) -> str:
        if not all(letter.isascii() and (letter.isalnum() or letter in "/-._~") for letter in path):
            raise ValueError(f"this must be a plain path such as /bots, not {path!r}")
        return "".join(f"/{part}" for part in path.split("/") if part)

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: str | None) -> str | None:
        if key is not None and not (key and key.isascii() and key.isprintable() and key == key.strip()):
            raise ValueError("this must be printable ASCII, not empty, and with no space at either end")
        return key
