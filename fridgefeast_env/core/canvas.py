"""A few drawing verbs for `rgb_array` frames."""

import functools
import os
import warnings
from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

TABLE, CARD, INK, FAINT, ACCENT = "#f3ede1", "#ffffff", "#26221c", "#6d6557", "#1f6b45"

LEADING = 4  # pixels between lines
SMALLEST_SCALE = 0.6  # to which text shrinks before any is left out

Box = tuple[int, int, int, int]  # left, top, width, height


@functools.cache
def _font_file() -> str:
    """DejaVu Sans, which plots use too. It has the Latin, Greek and Cyrillic letters, among others."""
    import matplotlib

    return os.path.join(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_font_file(), size)


@functools.cache
def _letters() -> frozenset[str]:
    from matplotlib.ft2font import FT2Font

    return frozenset(map(chr, FT2Font(_font_file()).get_charmap())) | {"\n"}


def warn_of_missing_letters(letters: Iterable[str]) -> None:
    """Warn of those that the font would draw as boxes."""
    if missing := sorted(set(letters) - _letters()):
        listed = " ".join(missing[:20]) + (" ..." if len(missing) > 20 else "")
        warnings.warn(f"the font DejaVu Sans lacks these letters, so they are drawn as boxes: {listed}", stacklevel=1)


@functools.lru_cache(maxsize=4096)
def fitted(text: str, width: int, height: int, size: int) -> tuple[tuple[str, ...], int]:
    """The text's lines, and the largest font size up to `size` at which they fit. What never fits ends in dots."""
    for smaller in range(size, int(size * SMALLEST_SCALE) - 1, -1):
        font = _font(smaller)
        lines = _wrapped(text, width, font)
        room = max(1, height // (smaller + LEADING))
        if len(lines) <= room and all(font.getlength(line) <= width for line in lines):
            return tuple(lines), smaller
    lines[room - 1 :] = [" ".join(lines[room - 1 :])]
    return tuple(_cut(line, width, font) for line in lines), smaller


def _wrapped(text: str, width: int, font: ImageFont.FreeTypeFont) -> list[str]:
    lines: list[str] = []
    for paragraph in text.split("\n"):
        lines.append("")
        for word in paragraph.split():
            if lines[-1] and font.getlength(f"{lines[-1]} {word}") > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
    return lines


def _cut(line: str, width: int, font: ImageFont.FreeTypeFont) -> str:
    line = line[:width]  # A letter takes at least a pixel.
    while len(line) > 1 and font.getlength(line) > width:
        line = line[:-2] + "…"
    return line


class Canvas:
    """A picture being drawn, which is in `image`."""

    def __init__(self, width: int, height: int, names: Iterable[str] = ()) -> None:
        """Give every name that may be drawn, to have one warning for all the letters that the font lacks."""
        self.image = Image.new("RGB", (width, height), TABLE)
        self._draw = ImageDraw.Draw(self.image)
        self._checked = set("".join(names))
        warn_of_missing_letters(self._checked)

    def card(self, box: Box, fill: str = CARD, marked: bool = False) -> None:
        """A rounded rectangle, with a bold outline if it is `marked`."""
        left, top, width, height = box
        outline, thickness = (ACCENT, 3) if marked else (FAINT, 1)
        self._draw.rounded_rectangle((left, top, left + width, top + height), 8, fill, outline, thickness)

    def text(self, box: Box, text: str, size: int = 13, colour: str = INK) -> None:
        """Wrap the text in the box, in smaller type if it needs that to fit."""
        left, top, width, height = box
        warn_of_missing_letters(set(text) - self._checked)
        lines, size = fitted(text, width, height, size)
        for number, line in enumerate(lines):
            self._draw.text((left, top + number * (size + LEADING)), line, colour, _font(size))

    def panel(self, box: Box, title: str, body: str, fill: str = CARD, marked: bool = False) -> None:
        """A card with a title of one line, and a body below it."""
        left, top, width, height = box
        self.card(box, fill, marked)
        self.text((left + 10, top + 8, width - 20, 20), title, 14)
        self.text((left + 10, top + 30, width - 20, height - 32), body, 12, FAINT)
