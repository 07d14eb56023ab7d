"""Card sets in files: TOML, JSON, CSV or XLSX. A set says which game it is for."""

import json
import os
import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

import tomli_w

from ..io import spreadsheets
from ..io.checks import Mistake, Model, check_format, fold_key, within
from ..io.configs import locate
from ..io.files import Source, read_document
from . import card_sheets, registry

CARDS_FORMAT = 1
SUFFIXES = (".toml", ".json", *spreadsheets.CSV_SUFFIXES, spreadsheets.WORKBOOK_SUFFIX)

M = TypeVar("M", bound=Model)


class CardFile:
    """The contents of a file or a mapping, before they are checked as any game's cards."""

    def __init__(self, source: Source) -> None:
        source = locate(source)
        self._sheets = None
        self._document: Mapping[str, Any] = {}
        if spreadsheets.is_spreadsheet(source):
            self._label = os.fspath(source)
            self._sheets = spreadsheets.read_sheets(source, card_sheets.NAME)
            rows = card_sheets.rows_of(self._sheets)
            self._stated_game: Any = card_sheets.game_in(rows)
            self._lists: Collection[str] = card_sheets.kinds_in(rows)
        else:
            self._document, self._label = read_document(source, "cards", "TOML, JSON, .csv and .xlsx")
            self._stated_game = next((self._document[key] for key in self._document if fold_key(key) == "game"), None)
            self._lists = [card_sheets.stem(str(key)) for key in self._document]

    def game(self) -> str | None:
        """The game that the set names, or else the first whose lists of cards it has."""
        if self._stated_game is not None:
            return registry.ruleset_type(self._stated_game).game
        kinds = map(registry.ruleset_type, registry.game_ids())
        return next((kind.game for kind in kinds if self._has_lists_of(kind.cards_model)), None)

    def parse(self, model: type[M], game: str | None) -> M:
        """Check the cards, and that they are not for another game than the one of this name."""
        with within(self._label):
            if game is not None:
                self._check_game(model, game)
            if self._sheets is None:
                return _parse(model, self._document)
            reader = card_sheets.SheetReader(model, self._sheets, self._label)
            try:
                return _parse(model, reader.document)
            except Mistake as mistake:
                place = reader.place(mistake.location)
                if place is None:
                    raise
                raise ValueError(f"{place}: {_cause_in_a_sheet(mistake)}") from None

    def _has_lists_of(self, model: type[Model]) -> bool:
        needed = [key for key, field in model.model_fields.items() if field.is_required()]
        return bool(needed) and all(card_sheets.stem(key) in self._lists for key in needed)

    def _check_game(self, model: type[Model], name: str) -> None:
        is_own = self._has_lists_of(model) if self._stated_game is None else fold_key(self._stated_game) == name
        other = None if is_own else self.game()
        if other is not None and registry.ruleset_type(other).name != name:
            raise ValueError(f"this set is for the game {other}, not {name}")


def _parse(model: type[M], document: Mapping[str, Any]) -> M:
    check_format(document.get("format", CARDS_FORMAT), CARDS_FORMAT)
    return model.parse({key: value for key, value in document.items() if fold_key(key) != "game"})


def _cause_in_a_sheet(mistake: Mistake) -> str:
    if mistake.cause != Mistake.MISSING:
        return mistake.cause
    return f"a value for {' '.join(map(str, mistake.location[2:])).replace('_', ' ')!r} is missing"


def game_of(source: Source | None) -> str | None:
    """The game that a set is for, or None if that cannot be told. Its faults are left for when it is loaded."""
    if source is None or (isinstance(source, str) and os.path.exists(source) and not os.path.isfile(source)):
        return None  # A pipe can be read only once.
    try:
        with warnings.catch_warnings(action="ignore"):
            return CardFile(source).game()
    except ValueError:
        return None


def suffix_of(path: str) -> str:
    """The format that a file's name asks for. With no suffix it is TOML."""
    suffix = Path(path).suffix.lower() or ".toml"
    if suffix not in SUFFIXES:
        raise ValueError(f"{path}: cards are written as {', '.join(SUFFIXES)}, not {suffix}")
    return suffix


def to_bytes(cards: Model, game: str, suffix: str) -> bytes:
    """A file in the format that the suffix names."""
    document = {"game": game, "format": CARDS_FORMAT} | cards.model_dump(exclude_defaults=True)
    if suffix == ".toml":
        return tomli_w.dumps(document).encode()
    if suffix == ".json":
        return json.dumps(document, indent=1, ensure_ascii=False).encode() + b"\n"
    if suffix == spreadsheets.WORKBOOK_SUFFIX:
        return spreadsheets.to_workbook(card_sheets.to_sheets(type(cards), document))
    return spreadsheets.to_csv(card_sheets.to_table(type(cards), document), "\t" if suffix == ".tsv" else ",")
