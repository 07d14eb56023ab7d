"""What the operator chooses, and the fixed limits."""

from typing import Annotated

from pydantic import Field

from ..documents.checks import Model, between

# Each worker process builds its own app, from the settings in this variable.
SETTINGS_VARIABLE = "FRIDGEFEAST_SERVER"

MAX_BODY_BYTES = 64 << 10
MAX_SIMULATIONS = 2000
SEARCHES_AT_ONCE = 4


class ServerSettings(Model):
    folder: str  # private to the server, for the games that its workers share
    host: str = "127.0.0.1"
    port: Annotated[int, between(1, 65535)] = 8000
    workers: Annotated[int, between(1, 256)] = 1
    game: str | None = None
    cards: str | None = None
    policy: list[str] = Field(default_factory=list)
    allow_origin: list[str] = Field(default_factory=list)
    max_games: Annotated[int, between(0, 1_000_000)] = 1000
    expire_minutes: Annotated[float, Field(gt=0)] = 120
