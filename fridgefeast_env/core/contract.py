"""What a game provides. `docs/adding-a-game.md` walks through it; the compiled half is `loops.Engine`."""

import functools
import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, field_validator

from ..documents.checks import (
    AnyCase,
    LooseOptions,
    Model,
    Name,
    Whole,
    between,
    check_format,
    fold,
    whole_number,
    within,
)
from ..documents.configs import locate
from ..documents.files import Source, read_document
from ..engine.compiled import Array, State, Tables
from ..engine.layout import Layout, Part
from ..engine.loops import Loops
from ..engine.record import MAX_SEATS, NONE

if TYPE_CHECKING:
    from PIL.Image import Image

CARDS_FORMAT = 1
POSITION_FORMAT = 1

Json = dict[str, Any]
Seat = Annotated[int, between(0, MAX_SEATS - 1), Whole]


class Options(Model):
    """The options of every game, apart from `cards`."""

    num_players: Annotated[int, between(2, MAX_SEATS), Whole] = 2
    first_player: int | Literal["random"] = 0

    @field_validator("first_player", mode="plain")
    @classmethod
    def _seat_or_random(cls, value: Any, info: Any) -> int | str:
        if isinstance(value, str) and fold(value) == "random":
            return "random"
        return whole_number(value, "unless it is 'random', it", 0, info.data.get("num_players", MAX_SEATS) - 1)


class CardSet(Model):
    format: int = CARDS_FORMAT
    name: Name = "custom"

    @abstractmethod
    def flaws(self) -> list[str]:
        """Cards that are well formed, but can never come into play."""

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the parsed cards, which the set's own name and the spelling of names do not change."""
        cards = json.dumps(self.model_dump(exclude={"name", "format"}, exclude_defaults=True), ensure_ascii=False)
        return hashlib.sha256(fold(cards).encode()).hexdigest()[:16]

    @classmethod
    def read(cls, source: "Source | Self") -> Self:
        if isinstance(source, cls):
            return source
        document, label = read_document(locate(source), "cards")
        with within(label):
            check_format(document.get("format", CARDS_FORMAT), CARDS_FORMAT)
            return cls.parse(document)


class Shown(Model):
    """The keys that every game's positions and views share."""

    game: Name
    format: int = Field(POSITION_FORMAT, description="The version of this format.")
    options: LooseOptions = Field({}, description="The game's options; any that is left out has its default.")
    cards: Json | None = Field(None, description="The card set, unless it is the standard one.")
    first_player: Seat
    player: Seat = Field(description="The seat to move.")
    end_reason: Annotated[str, AnyCase] | None = None
    forfeiter: Seat | None = None


class Position(Shown):
    generator: str = Field("0", pattern="^[0-9a-fA-F]{1,16}$")


class View(Shown):
    seat: Seat = Field(description="Whose view this is.")
    legal_actions: list[int] = Field([], description="Follows from the rest, and is not read.")
    scores: list[int] = Field([], description="Follows from the rest, and is not read.")
    ranks: list[int] = Field([], description="Follows from the rest, and is not read.")


class SearchPlan(NamedTuple):
    """How `master` searches this game."""

    simulations: int  # the default budget, for under 100 ms a move
    turns: int  # how many times a simulation comes round to the searcher again
    value_weight: float  # of a move's mean value, beside its logit


class CardGraph(NamedTuple):
    """How the observation's parts are tied to the cards, for a network that thinks about each card alike."""

    needs: Array  # (recipes, ingredients): the copies that each recipe takes
    ingredients: tuple[str, ...]  # parts with a column for each ingredient
    places: tuple[str, ...]  # parts whose rows each mark the recipes in one place; the last row is a pile
    used_up: str  # the part that marks recipes which are out of play
    cells: str  # (ingredients, actions): what each action takes. The parts after it describe those actions
    ignored: tuple[str, ...]


class Ruleset(ABC):
    """One game with its options and cards. It never changes, so any number of games and threads may share it."""

    name: ClassVar[str]
    version: ClassVar[int]
    title: ClassVar[str]
    folder: ClassVar[Path]  # holds standard.toml, tasks.toml, exploit.toml, and page/
    endings: ClassVar[tuple[str, ...]]  # the names of `state.ending`, from 1
    typical_margin: ClassVar[int]  # about how many points a game is won by, which scales it for training
    search: ClassVar[SearchPlan]
    loops: ClassVar[Loops]
    state_dtype: ClassVar[np.dtype]
    tables_dtype: ClassVar[np.dtype]
    options_model: ClassVar[type[Options]]
    cards_model: ClassVar[type[CardSet]]
    position_model: ClassVar[type[Position]]
    view_model: ClassVar[type[View]]

    options: Any
    cards: Any

    def __init__(self, options: Options, cards: CardSet) -> None:
        self.options, self.cards = options, cards
        self.seats = options.num_players
        self.layout = Layout(self.parts())
        self.num_actions = len(self.action_names())
        self.tables = np.zeros(1, self.tables_dtype)
        self.tables["seats"], self.tables["endings"] = self.seats, len(self.endings)
        self.tables["first_player"] = NONE if options.first_player == "random" else options.first_player
        self.layout.fill(self.tables[0]["at"])
        self.fill_tables(self.tables[0])

    @classmethod
    def create(cls, cards: Source | CardSet | None = None, **options: Any) -> Self:
        """Check what a user passed as game options."""
        parsed = cls.parse_options(options)
        if cards is None or cards is cls.standard_cards():
            return cls._standard(parsed)
        card_set = cls.cards_model.read(cards)
        with within(str(cards) if isinstance(cards, str | Path) else "cards"):
            return cls(parsed, card_set)

    @classmethod
    def parse_options(cls, options: Json) -> Options:
        with within("options"):
            return cls.options_model.parse(options)

    @classmethod
    @functools.lru_cache(maxsize=64)
    def _standard(cls, options: Options) -> Self:
        return cls(options, cls.standard_cards())

    @classmethod
    @functools.cache
    def standard_cards(cls) -> CardSet:
        return cls.cards_model.read(cls.folder / "standard.toml")

    def stored(self) -> Json:
        """The options and, unless they are the standard ones, the cards: all that a file needs to stand alone."""
        custom = self.cards.digest != self.standard_cards().digest
        cards = {"cards": self.cards.model_dump(exclude_defaults=True)} if custom else {}
        return {"options": self.options.model_dump(), **cards}

    def keywords(self) -> Json:
        """The keyword arguments that make this ruleset again."""
        stored = self.stored()
        return stored.pop("options") | stored

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self).create, **self.keywords()), ()

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def card_graph(self) -> CardGraph | None:
        """None for a game in which players do not take ingredients from a shared display."""
        return None

    @abstractmethod
    def parts(self) -> list[Part]:
        """The parts of the observation."""

    @abstractmethod
    def action_names(self) -> list[str]:
        """What each action means, whatever the position."""

    @abstractmethod
    def fill_tables(self, tables: Tables, /) -> None:
        """Write the cards and options for compiled code, or refuse cards that cannot serve these options."""

    @abstractmethod
    def write_position(self, state: State) -> Json:
        """The game's own keys of `to_dict`; they include `phase` and a list of `players`."""

    @abstractmethod
    def read_position(self, position: Any, one: Array, /) -> None:
        """Fill an array of one state from a `position_model`, refusing one that the rules could not play on from."""

    @abstractmethod
    def hide(self, position: Json, seat: int, /) -> Json:
        """What the seat sees of `write_position`'s keys."""

    @abstractmethod
    def read_view(self, view: Any, one: Array, /) -> None:
        """The same from a `view_model`, with any secrets that fit it."""

    @abstractmethod
    def describe(self, position: Json, action: int, /) -> str:
        """A legal move in words, for the seat that may make it."""

    @abstractmethod
    def narrate(self, before: Json, action: int, after: Json, seat: int) -> list[Json]:
        """What the seat saw of a move between two positions. Each event has a `type`, a `seat` and a `text`."""

    @abstractmethod
    def draw_text(self, view: Mapping[str, Any], /) -> str: ...

    @abstractmethod
    def draw_picture(self, view: Mapping[str, Any], /) -> "Image":
        """A picture whose size depends on the ruleset alone."""

    @abstractmethod
    def tally(self, states: Array, shares: Array) -> dict[str, dict[str, tuple[Array, Array]]]:
        """Tables for `fridgefeast balance`, from finished games and each seat's share of the win.

        Each row is a ratio: its numerator and its denominator in every game.
        """
