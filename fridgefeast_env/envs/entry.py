"""The functions that each game's public module offers."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from ..core import game, observations, registry, simulator
from ..core.abilities import HasRandomCards, HasRulesText, HasSecrets, ability_of, require_ability
from ..core.card_sets import read_sets
from ..core.contract import Json, Ruleset
from ..core.game import Game
from ..core.simulator import Seed, Simulator
from ..core.states import Observation
from ..engine.layout import Layout
from ..io.checks import true_or_false, whole_number
from ..io.files import Source
from .aec import AECGameEnv
from .batch import Batch


class EntryPoints:
    """One game's functions. In each, `options` are `num_players`, `cards`, `first_player` and the game's own.

    In `env` and `batch`, `cards` may also be a list of sets with one layout, or a function from a number to a set.
    Each deal then draws a set.
    """

    def __init__(self, kind: type[Ruleset]) -> None:
        self._kind = kind

    def env(
        self, *, render_mode: str | None = None, reward: str = "win", illegal_action: str = "raise", **options: Any
    ) -> AECGameEnv:
        """A PettingZoo AEC environment.

        Args:
            render_mode: `"ansi"`, `"human"` or `"rgb_array"`.
            reward: `"win"`, `"rank"`, `"margin"` or `"score"`.
            illegal_action: `"raise"` or `"forfeit"`.
        """
        return AECGameEnv(read_sets(self._kind, options), render_mode, reward, illegal_action)

    def batch(
        self,
        num_games: int,
        seed: int | None = None,
        *,
        reward: str = "win",
        illegal_action: str = "raise",
        threads: int | None = None,
        compact: bool = False,
        **options: Any,
    ) -> Batch:
        """Many games stepped together, in which the caller plays every seat. A game that ends is dealt again.

        Args:
            num_games: How many, up to a million.
            seed: Fixes every deal.
            reward: As for `env`.
            illegal_action: As for `env`.
            threads: By default, one for each core. It never changes a result.
            compact: Give observations as uint8, about a byte for each value. `layout().expand` gives the float32.
        """
        return Batch(read_sets(self._kind, options), num_games, seed, reward, illegal_action, threads, compact)

    def new_game(self, seed: int | None = None, **options: Any) -> Game:
        """Deal a game. The same seed gives the same deal."""
        return game.new_game(self._kind.create(**options), seed)

    def from_dict(self, position: Source, **options: Any) -> Game:
        """The game in a position from `Game.to_dict`, or in a JSON file that holds one."""
        return game.from_dict(self._kind, position, options)

    def from_view(self, view: Source, seed: int | None = None, **options: Any) -> Game:
        """A game that gives its seat this view, with the secrets drawn at random from `seed`."""
        return game.from_view(self._kind, view, seed, options)

    def from_observation(self, observation: Observation | ArrayLike, seed: int | None = None, **options: Any) -> Game:
        """A game that gives a seat this observation, with the secrets drawn at random from `seed`.

        An observation has no seat numbers, so the seats are counted from the option `first_player`.
        """
        return game.from_observation(self._kind, observation, seed, options)

    def layout(self, **options: Any) -> Layout:
        """The named parts of the observation, for a game with these options."""
        return self._kind.create(**options).layout

    def rules_text(self, **options: Any) -> str:
        """The rules as they are with these cards and options, and a list of the cards, in Markdown."""
        return require_ability(self._kind.create(**options), HasRulesText).rules_text()

    def random_cards(self, seed: int, same_layout: bool = False) -> Json:
        """A random card set, as a mapping that `cards=` takes. It can be played by 2 to 4, and has no dead card.

        Args:
            seed: A seed gives the same set in every release. No shipped network trained on a seed below 2**32.
            same_layout: Give it the standard set's sizes, and so the same observation and actions.
        """
        return ability_of(self._kind, HasRandomCards).random_cards(
            whole_number(seed, "seed", 0, 2**64 - 1), true_or_false(same_layout, "same_layout")
        )

    def simulator(self, games: Game | Sequence[Game]) -> Simulator:
        """A simulator that holds copies of these games, secrets included. They must share their options and cards."""
        return simulator.of_games(self._kind, games)

    def worlds(
        self,
        observation: Observation | ArrayLike,
        count: int = 1,
        seed: Seed = None,
        *,
        weights: ArrayLike | None = None,
        **options: Any,
    ) -> Simulator:
        """A simulator of games that fit what a seat sees, with the secrets and the decks' order drawn at random.

        Args:
            observation: One observation or a batch, as an array or in the dict with its mask.
            count: The number of worlds for each observation. A batch's first `count` are for its first row.
            seed: A whole number or a NumPy generator.
            weights: How likely each other seat is to hold each secret; by default all are as likely. The first axis
                is the other seats, clockwise from the observer, and the rest are those of `secret_names`. For a
                batch, there may be a batch axis in front. Secrets that do not fit the observation are never drawn.
        """
        rules, seen = observations.read(self._kind, observation, options)
        return simulator.worlds(rules, seen.reshape(-1, rules.layout.size), count, seed, weights)

    def secret_names(self, **options: Any) -> dict[str, list[str]]:
        """Each kind of secret that a seat holds, with what it can be: the axes of `weights`. Empty if there is none."""
        rules = self._kind.create(**options)
        return rules.secret_names() if isinstance(rules, HasSecrets) else {}


def load_game(game: str) -> EntryPoints:
    """A registered game, with the same functions as `fridge_feast_v0`: `env`, `batch`, `new_game` and so on.

    Args:
        game: Its id, such as `"kuhn_poker-v0"`, or its name alone for the oldest version.
    """
    return EntryPoints(registry.ruleset_type(game))


def aec_env(game: str, **options: Any) -> AECGameEnv:
    """What `pettingzoo.make` calls."""
    return load_game(game).env(**options)
