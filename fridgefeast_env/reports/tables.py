"""Rows as aligned text, and as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any


def to_text(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def to_csv(rows: Iterable[Sequence[Any]]) -> str:
    """A spreadsheet would run text that begins like a formula, so such text gets a quote in front."""
    file = io.StringIO()
    for row in rows:
        is_formula = (isinstance(cell, str) and cell.lstrip()[:1] in ("=", "+", "-", "@") for cell in row)
        csv.writer(file).writerow(f"'{cell}" if risky else cell for cell, risky in zip(row, is_formula, strict=True))
    return file.getvalue()
