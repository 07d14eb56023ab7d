"""The functions that each game's public module offers."""

from typing import Any

from ..core import game, registry
from ..core.contract import Ruleset
from ..core.game import Game
from ..documents.files import Source
from .aec import AECGameEnv
from .batch import Batch


class EntryPoints:
    """In each method, `options` are `num_players`, `cards`, `first_player` and the game's own."""

    def __init__(self, kind: type[Ruleset]) -> None:
        self._kind = kind

    def env(
        self, *, render_mode: str | None = None, reward: str = "win", illegal_action: str = "raise", **options: Any
    ) -> AECGameEnv:
        """A PettingZoo AEC environment."""
        return AECGameEnv(self._kind.create(**options), render_mode, reward, illegal_action)

    def batch(
        self,
        num_games: int,
        seed: int | None = None,
        *,
        reward: str = "win",
        illegal_action: str = "raise",
        threads: int | None = None,
        **options: Any,
    ) -> Batch:
        """Many games stepped together, in which the caller plays every seat."""
        return Batch(self._kind.create(**options), num_games, seed, reward, illegal_action, threads)

    def new_game(self, seed: int | None = None, **options: Any) -> Game:
        """Deal a game."""
        return game.new_game(self._kind.create(**options), seed)

    def from_dict(self, position: Source, **options: Any) -> Game:
        """The game in a position from `Game.to_dict`, or in a JSON file that holds one."""
        return game.from_dict(self._kind, position, options)

    def from_view(self, view: Source, seed: int | None = None, **options: Any) -> Game:
        """A game that gives its seat this view, with the secrets drawn at random."""
        return game.from_view(self._kind, view, seed, options)

    def from_observation(self, observation: Any, seed: int | None = None, **options: Any) -> Game:
        """A game that gives a seat this observation, with the secrets drawn at random."""
        return game.from_observation(self._kind, observation, seed, options)


def load_game(game: str) -> EntryPoints:
    """A registered game, with the same functions as `fridge_feast_v0`: `env`, `batch`, `new_game` and so on.

    Args:
        game: Its id, such as `"kuhn_poker-v0"`, or its name alone for the oldest version.
    """
    return EntryPoints(registry.ruleset_type(game))


def aec_env(game: str, **options: Any) -> AECGameEnv:
    """What `pettingzoo.make` calls."""
    return load_game(game).env(**options)
