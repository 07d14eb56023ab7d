"""A few drawing verbs for `rgb_array` frames."""

import functools
from typing import Any

from PIL import Image, ImageDraw, ImageFont

TABLE, CARD, INK, FAINT, ACCENT = "#f3ede1", "#ffffff", "#26221c", "#6d6557", "#1f6b45"

Box = tuple[int, int, int, int]  # left, top, width, height


@functools.cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("RGB", (width, height), TABLE)
        self._draw = ImageDraw.Draw(self.image)

    def card(self, box: Box, fill: str = CARD, marked: bool = False) -> None:
        left, top, width, height = box
        outline, thickness = (ACCENT, 3) if marked else (FAINT, 1)
        self._draw.rounded_rectangle((left, top, left + width, top + height), 8, fill, outline, thickness)

    def text(self, box: Box, text: str, size: int = 14, colour: str = INK) -> None:
        """Wrap the text in the box, and leave out what does not fit."""
        left, top, width, height = box
        lines: list[str] = []
        for paragraph in text.split("\n"):
            lines.append("")
            for word in paragraph.split():
                if lines[-1] and _font(size).getlength(f"{lines[-1]} {word}") > width:
                    lines.append("")
                lines[-1] = f"{lines[-1]} {word}".lstrip()
        for number, line in enumerate(lines[: max(1, height // (size + 4))]):
            while _font(size).getlength(line) > width:
                line = line[:-1]
            self._draw.text((left, top + number * (size + 4)), line, colour, _font(size))

    def panel(self, box: Box, title: str, body: str, fill: str = CARD, marked: bool = False) -> None:
        left, top, width, height = box
        self.card(box, fill, marked)
        self.text((left + 10, top + 8, width - 20, 20), title, 15)
        self.text((left + 10, top + 30, width - 20, height - 32), body, 13, FAINT)
