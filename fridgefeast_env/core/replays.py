"""A game as a JSON file: its first position, with the generator, and every action."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from ..engine.loops import FORFEIT_ACTION
from ..io.checks import Model, Name, Whole, check_format, within
from ..io.files import Source, read_document
from . import registry
from .contract import Json
from .game import Game, from_dict

REPLAY_FORMAT = 1
MAX_ACTIONS = 50_000


class Replay(Model):
    format: int
    game: Name
    game_version: int = 0
    players: list[str] = Field([], max_length=16)
    seed: int | None = None
    start: Json
    actions: list[Annotated[int, Whole]] = Field(max_length=MAX_ACTIONS)
    scores: list[int] | None = None


def record(game: Game, players: Sequence[str], seed: int | None = None) -> Json:
    """The replay of a game so far. It holds every secret."""
    rules, history = game.rules, game.history
    return {
        "format": REPLAY_FORMAT,
        "game": rules.game,
        "game_version": rules.version,
        "players": list(players),
        "seed": seed,
        "start": Game(rules, np.frombuffer(bytearray(history.start), rules.state_dtype)).to_dict(),
        "actions": list(history.actions),
        "scores": game.scores(),
    }


def read(source: Source, game: str | None = None, options: Json | None = None) -> Iterator[Game]:
    """The game at its start and after each action. The whole replay is checked before the first is given."""
    document, label = read_document(source, "a replay")
    with within(label):
        check_format(document.get("format", REPLAY_FORMAT), REPLAY_FORMAT)
        replay = Replay.parse(document)
        kind = registry.ruleset_type(game or replay.game)
        if replay.game_version != kind.version:
            raise ValueError(f"this is from version {replay.game_version} of the game, not {kind.version}")
        start = from_dict(kind, replay.start, options or {})
        *_, last = steps(start.clone(), replay.actions)
        if replay.scores not in (None, last.scores()):
            raise ValueError(f"its actions lead to the scores {last.scores()}, not to its own {replay.scores}")
    return steps(start, replay.actions)


def steps(game: Game, actions: Sequence[int]) -> Iterator[Game]:
    """The same object, before the first action and after each."""
    yield game
    for number, action in enumerate(actions):
        with within(f"actions[{number}]"):
            if action == FORFEIT_ACTION and not game.is_over:
                game.forfeit()
            else:
                game.step(action)
        yield game
