"""Sets of fridge cells as 16 bits, with bit `row * 4 + column`."""

from ....engine.compiled import inline

FIRST_ROW = 0x000F
FIRST_COLUMN = 0x1111


@inline
def row_cells(row: int) -> int:
    return FIRST_ROW << 4 * row


@inline
def whole_columns(cells: int) -> int:
    """Every cell that is in a column with one of these."""
    return ((cells | cells >> 4 | cells >> 8 | cells >> 12) & FIRST_ROW) * FIRST_COLUMN


@inline
def row_mates(cells: int) -> int:
    """Every cell that has one of these elsewhere in its row."""
    one = (cells << 1 & 0xEEEE) | (cells >> 3 & 0x1111)
    two = (cells << 2 & 0xCCCC) | (cells >> 2 & 0x3333)
    three = (cells << 3 & 0x8888) | (cells >> 1 & 0x7777)
    return one | two | three


@inline
def in_rows_of(filled: int, size: int) -> int:
    """The filled cells in the rows that have exactly `size` cards."""
    halves = filled - (filled >> 1 & 0x5555)
    differences = ((halves & 0x3333) + (halves >> 2 & 0x3333)) ^ (size * FIRST_COLUMN)
    matches = ~(differences | differences >> 1 | differences >> 2) & FIRST_COLUMN
    return filled & matches * FIRST_ROW
