"""What every game provides. `abilities.py` has what it may add, and `docs/adding-a-game.md` walks through both."""

import functools
import json
import os
from abc import ABC, abstractmethod
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import ValidationInfo, field_validator

from ..engine.arrays import Ints, Record, Records
from ..engine.layout import Layout, Part
from ..engine.loops import Engine, Loops
from ..engine.record import MAX_SEATS, NONE
from ..io import checksums
from ..io.checks import Model, Name, Whole, between, fold, plain, whole_number, within
from ..io.files import Source
from .card_files import CARDS_FORMAT, CardFile

Json = dict[str, Any]

STANDARD = "standard"  # as a card set's name, each game's own


class Options(Model):
    """The options of every game, apart from `cards`."""

    num_players: Annotated[int, between(2, MAX_SEATS), Whole] = 2
    first_player: int | Literal["random"] = 0

    @field_validator("first_player", mode="plain")
    @classmethod
    def _seat_or_random(cls, value: object, info: ValidationInfo) -> int | str:
        if isinstance(value, str) and fold(value) == "random":
            return "random"
        return whole_number(value, "unless it is 'random', it", 0, info.data.get("num_players", MAX_SEATS) - 1)


class CardSet(Model):
    """The schema of a game's cards. A game whose cards cannot be changed has this empty one."""

    format: int = CARDS_FORMAT
    name: Name = "custom"

    def flaws(self) -> list[str]:
        """Cards that are well formed, but can never come into play."""
        return []

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the parsed cards, which the set's own name and the spelling of names do not change."""
        cards = json.dumps(self.model_dump(exclude={"name", "format"}, exclude_defaults=True), ensure_ascii=False)
        return checksums.digest(fold(cards), 16)

    @classmethod
    def read(cls, source: "Source | Self", game: str | None = None) -> Self:
        """Read a file or a mapping. With a game's name, refuse a set that is for another."""
        if isinstance(source, cls):
            return source
        if isinstance(source, CardSet):
            raise ValueError("cards: this set is for another game")
        return CardFile(source).parse(cls, game)


class Ruleset(ABC):
    """One game with its options and cards. It is a value: it never changes, and equal ones are interchangeable."""

    name: ClassVar[str]  # such as "kuhn_poker"
    version: ClassVar[int] = 0  # goes up whenever the rules, the actions or the observation change
    title: ClassVar[str]
    engine: ClassVar[Engine]  # the compiled rules
    state_dtype: ClassVar[np.dtype[Record]]
    tables_dtype: ClassVar[np.dtype[Record]]
    endings: ClassVar[tuple[str, ...]] = ("forfeit", "finished")  # the names of `state.ending`, from 1
    player_counts: ClassVar[range] = range(2, MAX_SEATS + 1)
    secret_actions: ClassVar[frozenset[int]] = frozenset()  # the moves that other seats do not see
    typical_margin: float = 1  # about how many points a game is won by, which scales it for training
    options_model: ClassVar[type[Options]] = Options
    cards_model: ClassVar[type[CardSet]] = CardSet

    # These follow from the above.
    id: ClassVar[str]  # such as "kuhn_poker-v0"
    game: ClassVar[str]  # what `game=` takes and files store: the name alone for version 0, and else the id
    loops: ClassVar[Loops]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if hasattr(cls, "name"):
            cls.id = f"{cls.name}-v{cls.version}"
            cls.game = cls.id if cls.version else cls.name
        if "engine" in vars(cls):
            cls.loops = Loops(cls.name, cls.engine)

    def __init__(self, options: Options, cards: CardSet) -> None:
        self.options = options
        self.cards = cards
        self.seats = options.num_players
        if self.seats not in self.player_counts:
            counts = " or ".join(map(str, self.player_counts))
            raise ValueError(f"num_players: {self.title} is for {counts} players, not {self.seats}")
        self.layout = Layout(self.parts())
        self.num_actions = len(self.action_names())
        self.tables = np.zeros(1, self.tables_dtype)
        self.tables["seats"] = self.seats
        self.tables["endings"] = len(self.endings)
        self.tables["first_player"] = NONE if options.first_player == "random" else options.first_player
        self.layout.fill(self.tables[0]["at"])
        self.fill_tables(self.tables[0])

    @abstractmethod
    def parts(self) -> list[Part]:
        """The parts of the observation."""

    @abstractmethod
    def action_names(self) -> list[str]:
        """What each action means, whatever the position."""

    @abstractmethod
    def fill_tables(self, tables: Record, /) -> None:
        """Write the cards and options for compiled code, or refuse cards that cannot serve these options."""

    def fine_tuning(self) -> Json:
        """Training settings for a run that starts from a bot. Those for a new network would wreck what it knows."""
        return {"learning_rate": (3e-4, 3e-5), "entropy": (0.003, 0.002)}

    def fingerprint_parts(self) -> object:
        """What tells these rules from others; see `io.code_fingerprint`."""
        return type(self), self.options, self.cards.digest

    def score_parts(self, states: Records, /) -> dict[str, Ints]:
        """Where the points came from. Each part is (games, seats), and the parts sum to the scores."""
        return {"score": states["score"][:, : self.seats].astype(np.int64)}

    @classmethod
    @functools.cache
    def standard_cards(cls) -> CardSet:
        return CardSet()

    @classmethod
    def read_cards(cls, source: Source | CardSet) -> CardSet:
        raise ValueError(f"cards: {cls.title} has one fixed set of cards")

    @classmethod
    def create(cls, cards: Source | CardSet | None = None, **options: Any) -> Self:
        """Check what a user passed as game options."""
        parsed = cls.parse_options(options)
        is_named = isinstance(cards, str) and fold(cards) == STANDARD and not os.path.isfile(cards)
        if cards is None or is_named or cards is cls.standard_cards():
            return cls._standard(parsed)
        card_set = cls.read_cards(cards)
        with within(os.fspath(cards) if isinstance(cards, str | os.PathLike) else "cards"):
            return cls(parsed, card_set)

    @classmethod
    def parse_options(cls, options: Json) -> Options:
        with within("options"):
            return cls.options_model.parse(plain(options))

    @classmethod
    @functools.lru_cache(maxsize=64)
    def _standard(cls, options: Options) -> Self:
        return cls(options, cls.standard_cards())

    def stored(self) -> Json:
        """The options and, unless they are the standard ones, the cards: all that a file needs to stand alone."""
        custom = self.cards.digest != self.standard_cards().digest
        cards = {"cards": self.cards.model_dump(exclude_defaults=True)} if custom else {}
        return {"options": self.options.model_dump(), **cards}

    def keywords(self) -> Json:
        """The keyword arguments that make this ruleset again."""
        stored = self.stored()
        return stored.pop("options") | stored

    def difference(self, other: "Ruleset") -> str | None:
        """The first of `"cards"` and the options in which two differ. Who starts matters only to the deal."""
        if other is self:
            return None
        if self.cards.digest != other.cards.digest:
            return "cards"
        theirs = vars(other.options)
        return next((key for key, value in self.options if key != "first_player" and value != theirs[key]), None)

    def _key(self) -> tuple[object, ...]:
        return type(self), self.cards.digest, self.options, self.layout.digest

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ruleset) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self).create, **self.keywords()), ()

    def __deepcopy__(self, memo: object) -> Self:
        return self
