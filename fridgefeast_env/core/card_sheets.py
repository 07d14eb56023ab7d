"""A card set as a spreadsheet: one table with a `type` column, or a sheet for each list.

The columns come from the game's schema, so any game's cards can be kept this way. A row of the type `set` holds the
keys that are about the whole set.
"""

import re
import typing
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from ..io.card_lint import UnusedCellsWarning
from ..io.checks import Location, fold, unknown
from ..io.spreadsheets import Sheet, column_letters

SET, TYPE, NAME, COPIES = "set", "type", "name", "copies"

# Other headings for a column, as `stem` gives them.
SYNONYMS = {
    **dict.fromkeys(["qty", "quantity", "count", "copy", "amount"], COPIES),
    **dict.fromkeys(["card", "card_name", "title"], NAME),
    **dict.fromkeys(["card_type", "kind"], TYPE),
    **dict.fromkeys(["pt", "vp"], "points"),
    "ingredient": "needs",
}
BLANKS = ("", "-", "\N{EN DASH}", "\N{EM DASH}", "n/a")
TICKS = ("x", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}")

_ITEM = re.compile(r'\s*"((?:[^"]|"")*)"|([^,;|\n]+)')
_TOTALS = re.compile(r"(grand |sub)?totals?:?[\d., ]*")
_TIMES = "[x\N{MULTIPLICATION SIGN}]"
_COUNT_FIRST = re.compile(rf"(?P<count>[1-9]\d?)(?: ?{_TIMES})? (?P<name>.+)")
_COUNT_LAST = re.compile(rf"(?P<name>.+) {_TIMES} ?(?P<count>[1-9]\d?)")


def stem(heading: str) -> str:
    """The form in which headings and types are compared: "Market Price" and "market_prices" are alike."""
    return "_".join(re.findall(r"[^\W_]+", fold(heading))).removesuffix("s")


class Column(NamedTuple):
    """A key of an entry, such as `("market", "price")`, and the type of its values."""

    path: tuple[str, ...]
    type: Any

    @property
    def heading(self) -> str:
        return " ".join(self.path).replace("_", " ")


def columns_by_list(model: type[BaseModel]) -> dict[str, list[Column]]:
    """The columns of each list of cards, after those of the set itself."""
    found = {SET: [Column(("game",), str)]}
    for key, field in model.model_fields.items():
        entry = _model_in(field.annotation)
        if entry and typing.get_origin(field.annotation) is list:
            found[key] = list(_columns(entry))
    found[SET] += [column for column in _columns(model) if column.path[0] not in found]
    return found


def _columns(model: type[BaseModel], *outer: str) -> Iterator[Column]:
    for key, field in model.model_fields.items():
        if inner := _model_in(field.annotation):
            yield from _columns(inner, *outer, key)
        else:
            yield Column((*outer, key), typing.get_origin(field.annotation) or field.annotation)


def _model_in(annotation: Any) -> type[BaseModel] | None:
    options = annotation, *typing.get_args(annotation)
    return next((each for each in options if isinstance(each, type) and issubclass(each, BaseModel)), None)


class Cell(NamedTuple):
    heading: str
    letters: str
    text: str

    @property
    def place(self) -> str:
        return f"column {self.letters} ({self.heading})" if self.heading else f"column {self.letters}"

    def is_under(self, key: str) -> bool:
        return key in (stem(self.heading), SYNONYMS.get(stem(self.heading)))


class Row(NamedTuple):
    """A row below some headings, with a cell for each column."""

    sheet: str | None
    number: int
    cells: list[Cell]

    @property
    def place(self) -> str:
        return f"row {self.number}" if self.sheet is None else f"sheet {self.sheet!r}, row {self.number}"

    def cell(self, key: str) -> Cell | None:
        """The cell under this heading, or else under a synonym."""
        fitting = [cell for cell in self.cells if cell.is_under(key)]
        return min(fitting, key=lambda cell: stem(cell.heading) != key, default=None)

    def text(self, key: str) -> str:
        cell = self.cell(key)
        return cell.text if cell else ""


def rows_of(sheets: list[Sheet]) -> list[Row]:
    """The rows below each sheet's headings. Whatever is above them is a title, and `#` starts a comment."""
    rows = []
    for sheet in sheets:
        headings: list[str] = []
        for number, texts in sheet.rows.items():
            keys = {SYNONYMS.get(key, key) for key in map(stem, filter(None, texts))}
            if {NAME, TYPE} <= keys or (not headings and NAME in keys and sheet.title is not None):
                headings = texts
            elif headings and not (texts[0].startswith("#") and not any(texts[1:])):
                width = max(len(texts), len(headings))
                pairs = enumerate(zip(_padded(headings, width), _padded(texts, width), strict=True))
                cells = [Cell(heading, column_letters(at), text) for at, (heading, text) in pairs if heading or text]
                rows.append(Row(sheet.title, number, cells))
    return rows


def _padded(texts: list[str], width: int) -> list[str]:
    return texts + [""] * (width - len(texts))


def kinds_in(rows: list[Row]) -> set[str]:
    """The stems of the sheets' titles and the rows' types."""
    return {stem(word) for row in rows for word in (row.sheet or "", row.text(TYPE))}


def game_in(rows: list[Row]) -> str | None:
    own = (row for row in rows if SET in (stem(row.sheet or ""), stem(row.text(TYPE))))
    return next((row.text("game") for row in own), None) or None


class SheetReader:
    """Turns rows into the document that a TOML file would give, and remembers where each value stood."""

    def __init__(self, model: type[BaseModel], sheets: list[Sheet], label: str) -> None:
        self._columns = columns_by_list(model)
        self._lists = {stem(key): key for key in self._columns}
        self._places: dict[Location, str] = {}
        self._unused: dict[str, None] = {}  # in the order found
        self._named: dict[tuple[str, str], Row] = {}
        self.document: dict[str, Any] = {}

        rows = rows_of(sheets)
        self._names = {fold(row.text(NAME)) for row in rows}
        used_sheets = {row.sheet for row in rows if self._read(row)}
        if not used_sheets:
            lists = ", ".join(key for key in self._columns if key != SET)
            raise ValueError(f"no cards found: give a table with the columns type and name, or sheets named {lists}")
        self._unused |= {
            f"sheet {each.title!r}": None for each in sheets if len(each.rows) > 1 and each.title not in used_sheets
        }
        if self._unused:
            warnings.warn(f"{label}: not used: {', '.join(self._unused)}", UnusedCellsWarning, stacklevel=1)

    def place(self, location: Location) -> str | None:
        """The row and the column of a value, as far as they are known."""
        starts = (location[:length] for length in range(len(location), 0, -1))
        return next((self._places[start] for start in starts if start in self._places), None)

    def _read(self, row: Row) -> bool:
        """Add the row's card, unless it was cut. Return whether the row was a card's."""
        key = self._list_of(row)
        if key is None:
            return False
        cells = self._cells_by_column(row, key)
        copies = [cell.text for column, cell in cells if column and column.path == (COPIES,)]
        if any(re.fullmatch(r"0+([.,]0*)?", text) for text in copies):
            return True
        earlier = self._named.setdefault((key, "" if key == SET else fold(row.text(NAME))), row)
        if earlier is not row and (key == SET or row.text(NAME)):
            place = f"{row.place}, {row.cell(NAME).place}"  # type: ignore[union-attr]
            raise ValueError(f"{place}: the {stem(key)} {row.text(NAME)!r} is listed twice; see {earlier.place}")
        entry = self.document if key == SET else {}
        start: Location = ()
        if key != SET:
            self.document.setdefault(key, []).append(entry)
            start = key, len(self.document[key]) - 1
            self._places[start] = row.place
        for column, cell in cells:
            if column in self._columns[key]:
                self._fill(entry, start, column, cell, f"{row.place}, {cell.place}")
            elif self._is_worth_naming(column, cell):
                self._unused[self._unused_name(cell, key)] = None
        return True

    def _list_of(self, row: Row) -> str | None:
        """None for a row that holds only notes or totals, or one on a sheet of something else."""
        if not any(cell.text and fold(cell.text) != "false" and self._is_known(cell) for cell in row.cells):
            return None
        if _TOTALS.fullmatch(fold(" ".join(cell.text for cell in row.cells))):
            self._unused[f"the totals in {row.place}"] = None
            return None
        if row.sheet is not None and stem(row.sheet) in self._lists:
            return self._lists[stem(row.sheet)]
        cell = row.cell(TYPE)
        if cell is None:
            return None
        if stem(cell.text) not in self._lists:
            raise ValueError(f"{row.place}, {cell.place}: {unknown(TYPE, cell.text, self._lists)}")
        return self._lists[stem(cell.text)]

    def _is_known(self, cell: Cell) -> bool:
        headings = {stem(column.heading) for columns in self._columns.values() for column in columns}
        return stem(cell.heading) in {TYPE, *headings, *SYNONYMS}

    def _cells_by_column(self, row: Row, key: str) -> list[tuple[Column | None, Cell]]:
        """Any card may have copies, so that it can be cut. `Count` is the copies where it holds a number."""
        columns = {stem(column.heading): column for column in [Column((COPIES,), int), *self._columns[key]]}
        found = []
        for cell in row.cells:
            heading = stem(cell.heading)
            is_count_of_copies = heading == "count" and cell.text[:1].isdigit()
            if (heading not in columns or is_count_of_copies) and (cell is row.cell(NAME) or not cell.is_under(NAME)):
                heading = stem(SYNONYMS.get(heading, heading))
            if cell is not row.cell(TYPE) or stem(cell.text) != stem(key):
                found.append((columns.get(heading), cell))
        return found

    def _fill(self, entry: dict[str, Any], start: Location, column: Column, cell: Cell, place: str) -> None:
        *outer, key = column.path
        location = *start, *column.path
        if not cell.text or (key != NAME and fold(cell.text) in BLANKS):
            self._places.setdefault(location, place)
            return
        for step in outer:
            entry = entry.setdefault(step, {})
        value = self._value(column, cell.text)
        if entry.setdefault(key, value) != value:
            raise ValueError(f"{place}: {column.heading} is given twice; see {self._places[location]}")
        self._places[location] = place

    def _value(self, column: Column, text: str) -> object:
        """The schema turns other text into numbers and flags."""
        if column.type is list:
            return [each for quoted, bare in _ITEM.findall(text) for each in self._items(quoted, bare.strip())]
        if column.type is int:
            return fold(text).removeprefix("$")
        return True if column.type is bool and fold(text) in TICKS else text

    def _items(self, quoted: str, bare: str) -> list[str]:
        """A number beside a card's name repeats it, unless the number is part of the name."""
        counted = _COUNT_FIRST.fullmatch(fold(bare)) or _COUNT_LAST.fullmatch(fold(bare))
        if counted and counted["name"] in self._names and fold(bare) not in self._names:
            return [counted["name"]] * int(counted["count"])
        return [quoted.replace('""', '"') or bare] if quoted or bare else []

    def _is_worth_naming(self, column: Column | None, cell: Cell) -> bool:
        """One copy of a recipe, or a box that is not ticked, says nothing."""
        text = fold(cell.text)
        says_nothing = text in ("1", "1.0") if column else text in ("false", "no", "0") and self._is_known(cell)
        return text not in BLANKS and not says_nothing

    def _unused_name(self, cell: Cell, key: str) -> str:
        name = f"column {cell.heading!r}" if cell.heading else cell.place
        return f"{name} of {key}" if self._is_known(cell) else name


def to_sheets(model: type[BaseModel], document: Mapping[str, Any]) -> dict[str, list[list[object]]]:
    """A table for each list, and last one for the set."""
    tables = {key: _records(columns, document, key) for key, columns in columns_by_list(model).items()}
    headings = {key: [column.heading for column in columns] for key, columns in columns_by_list(model).items()}
    return {key: _table(headings[key], tables[key]) for key in sorted(tables, key=lambda key: key == SET)}


def to_table(model: type[BaseModel], document: Mapping[str, Any]) -> list[list[object]]:
    """One table, with a `type` column."""
    lists = columns_by_list(model)
    in_order = (column.heading for key in sorted(lists, key=lambda key: key == SET) for column in lists[key])
    records = [{TYPE: stem(key)} | record for key in lists for record in _records(lists[key], document, key)]
    return _table(list(dict.fromkeys([TYPE, NAME, *in_order])), records)


def _table(headings: list[str], records: list[dict[str, object]]) -> list[list[object]]:
    return [[*headings], *([record.get(heading) for heading in headings] for record in records)]


def _records(columns: list[Column], document: Mapping[str, Any], key: str) -> list[dict[str, object]]:
    entries = [document] if key == SET else document.get(key, [])
    return [{column.heading: _written(entry, column.path) for column in columns} for entry in entries]


def _written(value: Any, path: tuple[str, ...]) -> object:
    for key in path:
        value = None if value is None else value.get(key)
    if isinstance(value, list):
        return ", ".join(map(_written_item, map(str, value)))
    return ("no", "yes")[value] if isinstance(value, bool) else value


def _written_item(item: str) -> str:
    needs_quotes = re.search(r'[,;|"]', item) or fold(item) in BLANKS
    return '"' + item.replace('"', '""') + '"' if needs_quotes else item
