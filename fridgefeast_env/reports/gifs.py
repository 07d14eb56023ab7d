"""Pictures as an animated GIF."""

from collections.abc import Iterable

from PIL import GifImagePlugin, ImageChops
from PIL.Image import Image

COLOURS = 64
_TRAILER = b";"


def to_gif(pictures: Iterable[Image], milliseconds: int) -> bytes:
    """A GIF that loops, and shows each picture for this long.

    Pillow's `save` holds every picture until the last. Here each is encoded as it comes, and only where it changed.
    """
    parts: list[bytes] = []
    before = None
    for picture in pictures:
        if before is None:
            parts += GifImagePlugin.getheader(picture.quantize(COLOURS), info={"loop": 0})[0]
            box = 0, 0, picture.width, picture.height
        else:
            box = ImageChops.difference(before, picture).getbbox() or (0, 0, 1, 1)
        changed = picture.crop(box).quantize(COLOURS)
        parts += GifImagePlugin.getdata(changed, box[:2], duration=milliseconds, include_color_table=True)
        before = picture
    return b"".join([*parts, _TRAILER])
