"""Rows as aligned text, and as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence


def to_text(rows: Sequence[Sequence[str]]) -> str:
    """Columns aligned to the left. A cell that looks like a number, such as a bot named 1e3, stays as it is."""
    from tabulate import tabulate  # It takes a while to import, and few programs print a table.

    return tabulate(rows, tablefmt="plain", disable_numparse=True)


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    """A spreadsheet would run text that begins like a formula, so such text gets a quote in front."""
    file = io.StringIO()
    for row in rows:
        is_formula = (isinstance(cell, str) and cell.lstrip()[:1] in ("=", "+", "-", "@") for cell in row)
        csv.writer(file).writerow(f"'{cell}" if risky else cell for cell, risky in zip(row, is_formula, strict=True))
    return file.getvalue()
