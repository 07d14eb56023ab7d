"""CSV files and XLSX workbooks, as rows of text. Nothing that is written here can run as a formula."""

import csv
import io
import os
import re
import warnings
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .checks import within
from .files import MAX_TEXT_BYTES, PathLike, decode, read_bytes

CSV_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIX = ".xlsx"
MAX_WORKBOOK_BYTES = 64 << 20  # with any pictures
MAX_XML_BYTES = 8 << 20
MAX_ROWS = 5000  # that are not blank
MAX_COLUMNS = 256
LAST_ROW = 1 << 20  # Excel's
WIDEST_COLUMN = 60

_FORMULA = re.compile(r"'*\s*[=+\-@]")

Rows = Sequence[Sequence[object]]


class Sheet(NamedTuple):
    """A sheet's title, which a CSV file lacks, and each row that is not blank by its number, from 1."""

    title: str | None
    rows: dict[int, list[str]]


def is_spreadsheet(source: object) -> bool:
    suffixes = *CSV_SUFFIXES, WORKBOOK_SUFFIX
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(suffixes)


def read_sheets(path: PathLike, heading: str) -> list[Sheet]:
    """Read a file by its suffix. In a CSV file, the separator is the one beside the column `heading`."""
    label = os.fspath(path)
    is_workbook = label.lower().endswith(WORKBOOK_SUFFIX)
    data = read_bytes(path, MAX_WORKBOOK_BYTES if is_workbook else MAX_TEXT_BYTES)
    with within(label):
        return _read_workbook(data) if is_workbook else [_read_csv(decode(data, label), heading)]


def _read_csv(text: str, heading: str) -> Sheet:
    beside = re.search(rf"""\b{heading}[" ]*([,;\t|])|([,;\t|])[" ]*{heading}\b""", text, re.IGNORECASE)
    separator = beside[1] or beside[2] if beside else ","
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return Sheet(None, _numbered([_unescaped(cell) for cell in row] for row in reader))
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} is not valid CSV; check its quotes ({error})") from None


def _read_workbook(data: bytes) -> list[Sheet]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.filelist if "/media/" not in part.filename) > MAX_XML_BYTES:
                raise ValueError(f"its cells take more than the limit of {MAX_XML_BYTES >> 20} MB")
        with warnings.catch_warnings(action="ignore"):  # They are about styles and the like.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # type: ignore[attr-defined]  # Some programs state them wrongly.
                rows = sheet.iter_rows(max_row=LAST_ROW, max_col=MAX_COLUMNS, values_only=True)
                sheets.append(Sheet(sheet.title, _numbered(rows)))
        return sheets
    except Exception as error:  # A damaged workbook can raise nearly anything.
        raise ValueError(f"cannot be read as an XLSX workbook: {error}") from None


def _numbered(rows: Iterable[Sequence[object]]) -> dict[int, list[str]]:
    found = {}
    for number, row in enumerate(rows, 1):
        if row.count(None) < len(row) and any(cells := ["" if cell is None else str(cell).strip() for cell in row]):
            found[number] = cells
        if len(found) > MAX_ROWS:
            raise ValueError(f"it has more than the limit of {MAX_ROWS} rows")
    return found


def column_letters(index: int) -> str:
    """A column as spreadsheets name it: A for 0, and AA for 26."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def as_text_cell(value: object) -> object:
    """A value for a CSV file. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def to_csv(rows: Rows, separator: str = ",") -> bytes:
    """With a byte order mark, without which Excel does not read it as UTF-8."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(as_text_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def to_workbook(sheets: Mapping[str, Rows]) -> bytes:
    """Each sheet's first row is its headings."""
    import openpyxl
    from openpyxl.styles import Font

    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
        for index, column in enumerate(sheet.columns):
            column[0].font = Font(bold=True)
            longest = max(len(str(cell.value)) for cell in column)
            sheet.column_dimensions[column_letters(index)].width = min(longest + 3, WIDEST_COLUMN)
            for cell in column:
                if isinstance(cell.value, str):
                    cell.data_type = "s"
                    cell.quotePrefix = bool(_FORMULA.match(cell.value))  # It stays text when it is edited, too.
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
