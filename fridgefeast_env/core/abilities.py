"""What a game may provide beyond the contract. A ruleset gains an ability by inheriting from its class."""

import functools
import os
from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar, cast

from numpy.typing import NDArray

from ..engine.arrays import Counts, Doubles, Flags, Floats, Ints, Record, Records
from ..io.checks import fold
from ..io.files import Source
from .contract import CardSet, Json, Ruleset
from .schema import Position, View

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SEED_DIGITS = 20

# Tables of rows, by title. Each row is a ratio: its numerator and its denominator in every game.
Tally = dict[str, dict[str, tuple[NDArray[Any], NDArray[Any]]]]


class HasCards(Ruleset):
    """Card sets of the user's own, which `cards_model` describes."""

    standard_file: ClassVar[Path]

    @classmethod
    @functools.cache
    def standard_cards(cls) -> CardSet:
        return cls.cards_model.read(cls.standard_file)

    @classmethod
    def read_cards(cls, source: Source | CardSet) -> CardSet:
        return cls.cards_model.read(source, cls.name)


class HasRandomCards(HasCards):
    """Random card sets, which `cards="random:7"` also names."""

    @classmethod
    @abstractmethod
    def random_cards(cls, seed: int, same_layout: bool) -> Json:
        """A playable set that depends on the seed alone; with `same_layout`, one of the standard set's sizes."""

    @classmethod
    def read_cards(cls, source: Source | CardSet) -> CardSet:
        if (
            isinstance(source, str)
            and fold(source).partition(":")[0].strip() == "random"
            and not os.path.isfile(source)
        ):
            seed = source.partition(":")[2].strip()
            if not (seed.isdecimal() and len(seed) <= MAX_SEED_DIGITS):
                raise ValueError(f"cards: a random set is named by its seed, such as 'random:7', not {source[:40]!r}")
            source = cls.random_cards(int(seed), same_layout=False)
        return super().read_cards(source)


class HasPositions(Ruleset):
    """Positions and views as JSON, for saved games, replays and the server."""

    position_model: ClassVar[type[Position]]
    view_model: ClassVar[type[View]]

    @abstractmethod
    def write_position(self, state: Record) -> Json:
        """The game's own keys of `to_dict`; they include `phase` and a list of `players`."""

    @abstractmethod
    def read_position(self, position: Any, one: Records, /) -> None:
        """Fill an array of one state from a `position_model`, refusing one that the rules could not play on from."""

    @abstractmethod
    def hide(self, position: Json, seat: int, /) -> Json:
        """What the seat sees of `write_position`'s keys."""

    @abstractmethod
    def read_view(self, view: Any, one: Records, /) -> None:
        """The same from a `view_model`, with any secrets that fit it."""


class HasWords(HasPositions):
    """Moves, events and the table in words, for text rendering and the terminal."""

    @abstractmethod
    def describe(self, position: Json, action: int, /) -> str:
        """A legal move in words, for the seat that may make it."""

    @abstractmethod
    def narrate(self, before: Json, action: int, after: Json, seat: int) -> list[Json]:
        """What the seat saw of a move between two positions. Each event has a `type`, a `seat` and a `text`."""

    @abstractmethod
    def draw_text(self, view: Json, /) -> str:
        """A view as plain text."""

    def details(self, view: Json, /) -> list[str]:
        """Lines for `Game.text`, with whatever the observation holds and `draw_text` leaves out."""
        return []


class HasRulesText(HasWords):
    """Its rules in words, for `rules_text`, language models and the page."""

    @abstractmethod
    def how_to_play(self) -> str:
        """The rules as these options make them, in Markdown: `##` headings, paragraphs, lists and bold text."""

    def describe_seen(self, view: Json, action: int, /) -> str:
        """A move in words, for any seat that sees it made in this view."""
        return self.action_names()[action]

    def card_lists(self) -> dict[str, list[str]]:
        """A line for each card in play, under the title of its kind."""
        return {}

    def rules_text(self) -> str:
        lists = ["\n- ".join([f"## {title}\n", *lines]) for title, lines in self.card_lists().items() if lines]
        return "\n\n".join([f"# {self.title}", self.how_to_play(), *lists])


class HasPictures(HasWords):
    """Pictures, for `rgb_array` frames and GIFs."""

    @abstractmethod
    def draw_picture(self, view: Json, /) -> "Image":
        """A picture whose size depends on the ruleset alone."""


class HasPage(HasWords):
    """A board on the server's page."""

    page_folder: ClassVar[Path]  # holds board.js and board.css


class HasSecrets(Ruleset):
    """Secrets that a search can weigh by what it believes."""

    @abstractmethod
    def secret_names(self) -> dict[str, list[str]]:
        """Each kind of secret that a seat holds, with what it can be."""

    @abstractmethod
    def redraw_secrets(self, states: Records, seats: Ints, weights: Doubles) -> int:
        """Draw the secrets that an observer cannot see again, from each state's own generator.

        Args:
            states: Worlds, in an equal run for each observer.
            seats: The observers' seats.
            weights: (observers or 1, other seats, and an axis for each kind of secret).

        Returns:
            The first row for which the weights allow nothing, or -1.
        """

    @abstractmethod
    def possible_secrets(self, state: Record, observer: int) -> Flags:
        """Which combinations of secrets another seat could hold, by what the observer sees: an axis for each kind."""

    @abstractmethod
    def give_secrets(self, states: Records, seat: int, secrets: Ints, /) -> None:
        """Give a seat these secrets, (states, kinds). Only that seat's own observation need be right afterwards."""

    @abstractmethod
    def shows_first_secret(self, action: int) -> bool:
        """Whether a move shows everyone the mover's secret of the first kind, and draws it another."""


class AbsurdMoves(NamedTuple):
    """For each of some observations: the moves to hold back from, and how often."""

    moves: Flags  # (rows, actions). Another move is always legal
    restraint: Floats  # (rows,): the least chance with which a bot should play another; 1 for a blunder


class HasAbsurdMoves(Ruleset):
    """Moves that a person would hold against a bot, even where they lose it nothing."""

    @abstractmethod
    def absurd_moves(self, observations: Floats) -> AbsurdMoves:
        """A blunder is never better than some other move. A move that stalls the game is absurd only if repeated."""


class HasBalanceTables(Ruleset):
    """Tables of its own in `fridgefeast balance`."""

    @abstractmethod
    def tally(self, states: Records, shares: Doubles) -> Tally:
        """Count up finished games, given each seat's share of the win."""


class HasTasks(Ruleset):
    """Benchmark tasks, and settings for `fridgefeast exploit`."""

    tasks_file: ClassVar[Path]
    exploit_file: ClassVar[Path]


class SearchPlan(NamedTuple):
    """How `master` searches this game."""

    simulations: int  # the budget that takes under 100 ms a move with the most players
    turns: int  # how many times a simulation comes round to the searcher again
    value_weight: float  # of a move's mean value, beside its logit
    valued_turn: int = 6  # `move_values` and reviews play this many of the seat's turns, and then trust the value
    # A review's worlds for a point of its chart, for a first look at a move, and for a move that it may list.
    review_worlds: tuple[int, int, int] = (64, 24, 320)
    reads_secrets: bool = True  # whether it infers the other seats' secrets, in a game that has any
    avoids_absurd_moves: bool = True
    trusts_results: bool = True  # whether a finished game's result outweighs the network's logits and values


class HasSearchPlan(Ruleset):
    """Search settings that were tuned for it."""

    search: ClassVar[SearchPlan]
    shipped_searches: ClassVar[Mapping[str, SearchPlan]] = {}  # by permanent name, since such a bot never changes


def plan_of(rules: Ruleset, bot_name: str = "") -> SearchPlan:
    if not isinstance(rules, HasSearchPlan):
        return SearchPlan(simulations=100, turns=1, value_weight=30)
    return rules.shipped_searches.get(bot_name, rules.search)


class CardGraph(NamedTuple):
    """Which cards the parts of the observation are about, and how recipes and ingredients are linked."""

    needs: Counts  # (recipes, ingredients): the copies that each recipe takes
    ingredients: tuple[str, ...]  # parts with a column for each ingredient
    places: tuple[str, ...]  # parts whose rows each mark the recipes in one place; the last row is a pile
    used_up: str  # the part that marks recipes which are out of play
    cells: str  # (ingredients, actions): what each action takes. The parts after it describe those actions
    ignored: tuple[str, ...]  # parts that do not bear on the next move


class HasCardGraph(Ruleset):
    """A graph of its cards, for games in which players take ingredients from a shared display."""

    @abstractmethod
    def card_graph(self) -> CardGraph:
        """The graph of the cards in play."""


Ability = TypeVar("Ability", bound=Ruleset)


def ability_of(kind: type[Ruleset], ability: type[Ability]) -> type[Ability]:
    """The same class, typed as having an ability. A game without it gets an error that says what is missing."""
    if not issubclass(kind, ability):
        summary = str(ability.__doc__).rstrip(".")
        raise ValueError(f"{kind.title} lacks the ability {ability.__name__} ({summary[0].lower()}{summary[1:]})")
    return kind


def require_ability(rules: Ruleset, ability: type[Ability]) -> Ability:
    """The same for a ruleset."""
    ability_of(type(rules), ability)
    return cast(Ability, rules)
