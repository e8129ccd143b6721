"""Boxes, labels and sheets of faces."""

import colorsys
import io
import zlib
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from facehull.arrays import Pixels
from facehull.face import Box

UNKNOWN = "unknown"
TILE, COLUMNS = 128, 8
_FONTS = (
    "DejaVuSans.ttf",
    "NotoSans-Regular.ttf",
    "NotoSansCJK-Regular.ttc",
    "arial.ttf",
    "Arial Unicode.ttf",
    "msyh.ttc",
    "malgun.ttf",
    "Nirmala.ttf",
    "NotoSansDevanagari-Regular.ttf",
    "NotoSansThai-Regular.ttf",
    "wqy-zenhei.ttc",
)
Colour = tuple[int, int, int]


def colour_of(name: str | None) -> Colour:
    if name is None:
        return 110, 110, 110
    red, green, blue = colorsys.hsv_to_rgb(zlib.crc32(name.encode()) % 360 / 360, 0.8, 0.7)
    return int(255 * red), int(255 * green), int(255 * blue)


def draw_labels(pixels: Pixels, labels: Sequence[tuple[Box, str | None]]) -> Pixels:
    """A copy of the picture with a box and a name on each face."""
    canvas = pixels.copy()
    height, width = canvas.shape[:2]
    for (x1, y1, x2, y2), name in labels:
        size = int(np.clip((x2 - x1) / 5, max(11, max(height, width) / 90), max(14, max(height, width) / 30)))
        cv2.rectangle(canvas, (x1, y1), (x2, y2), colour_of(name), max(2, size // 8))
        tag = _tag(name, size // 2 * 2)[:height, :width]
        top, left = max(y1 - len(tag), 0), max(min(x1, width - tag.shape[1]), 0)
        canvas[top : top + len(tag), left : left + tag.shape[1]] = tag
    return canvas


def sheet(
    tiles: Sequence[tuple[bytes | Pixels, str]], title: str = "", columns: int = COLUMNS, side: int = TILE
) -> Pixels:
    """Faces in rows, each above its caption of up to two lines."""
    columns, cell = max(min(columns, len(tiles)), 3), (side + 8, side + 44)
    page = Image.new("RGB", (columns * cell[0] + 8, 36 + -(-len(tiles) // columns) * cell[1]), "white")
    pen, letters = ImageDraw.Draw(page), 19 * side // TILE
    pen.text((8, 8), title, "black", _font(title, 16))
    for index, (picture, caption) in enumerate(tiles):
        left, top = 8 + index % columns * cell[0], 36 + index // columns * cell[1]
        tile = Image.open(io.BytesIO(picture)) if isinstance(picture, bytes) else Image.fromarray(picture)
        page.paste(ImageOps.fit(tile.convert("RGB"), (side, side)), (left, top))
        lines = "\n".join(
            line if len(line) <= letters else f"...{line[3 - letters :]}" for line in caption.splitlines()[:2]
        )
        pen.text((left, top + side + 3), lines, "black", _font(lines, 12))
    return np.asarray(page)


@lru_cache(256)
def _tag(name: str | None, size: int) -> Pixels:
    text = name or UNKNOWN
    font, margin = _font(text, size), max(2, size // 5)
    tag = Image.new("RGB", (int(font.getlength(text)) + 2 * margin, size + 2 * margin), colour_of(name))
    ImageDraw.Draw(tag).text((margin, tag.height // 2), text, "white", font, anchor="lm")
    return np.asarray(tag)


def _font(text: str, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """The first of the system's fonts that has the text's letters; Pillow's own has only Latin ones."""
    letters = {letter for letter in text if not letter.isascii()}
    for font in filter(None, (_system_font(name, size) for name in _FONTS)) if letters else ():
        missing = bytes(font.getmask("\U0010fffe"))
        if all(bytes(font.getmask(letter)) != missing for letter in letters):
            return font
    return ImageFont.load_default(size)


@lru_cache(256)
def _system_font(name: str, size: int) -> ImageFont.FreeTypeFont | None:
    try:
        return ImageFont.truetype(name, size)
    except OSError:
        return None
