"""Any of Pillow's modes as upright 8-bit RGB."""

from collections.abc import Iterator

import cv2
import numpy as np
from PIL import ExifTags, Image

from facehull.arrays import Pixels

_DEEP_GREY_RANGES = (1, 255, 1023, 4095, 16383, 65535)
_PIXELS_A_BAND = 2**18

DisplayMatrix = tuple[int, int, int, int]
"""a, b, c, d, which send (x, y) to (ax + cy, bx + dy)."""
_EXIF_MATRICES: dict[object, DisplayMatrix] = {
    2: (-1, 0, 0, 1),
    3: (-1, 0, 0, -1),
    4: (1, 0, 0, -1),
    5: (0, 1, 1, 0),
    6: (0, 1, -1, 0),
    7: (0, -1, -1, 0),
    8: (0, -1, 1, 0),
}


def as_rgb(image: Image.Image, reduction: int = 1) -> Pixels:
    """Transparency is laid over white. It goes band by band, since each step on a whole picture takes fresh memory."""
    if image.mode == "RGB" and not image.has_transparency_data and image.width * image.height < 4 * _PIXELS_A_BAND:
        return np.asarray(image.reduce(reduction) if reduction > 1 else image)
    pixels = np.empty((-(-image.height // reduction), -(-image.width // reduction), 3), np.uint8)
    white = _white_of(image) if image.mode in ("I", "F") or image.mode.startswith("I;16") else None
    for top, band in _bands(image, reduction):
        if white:
            band = Image.fromarray(np.rint(_deep_grey(band) * (255 / white)).astype(np.uint8))
        elif band.has_transparency_data:
            band = Image.alpha_composite(Image.new("RGBA", band.size, "white"), band.convert("RGBA"))
        reduced = band.convert("RGB").reduce(reduction)
        pixels[top // reduction : top // reduction + reduced.height] = np.asarray(reduced)
    return pixels


def upright_rgb(image: Image.Image, reduction: int = 1) -> Pixels:
    image.load()  # A TIFF is turned as it loads, and a PNG's EXIF may follow its pixels.
    return upright(as_rgb(image, reduction), image)


def upright(pixels: Pixels, image: Image.Image) -> Pixels:
    """The image's pixels, turned as its EXIF says."""
    return turned(pixels, _EXIF_MATRICES.get(image.getexif().get(ExifTags.Base.Orientation), (1, 0, 0, 1)))


def turned(pixels: Pixels, matrix: DisplayMatrix) -> Pixels:
    a, b, c, d = matrix
    own = None
    if abs(b) > abs(a):
        pixels = own = cv2.transpose(pixels)
        a, d = c, b
    if a < 0 or d < 0:
        pixels = cv2.flip(pixels, -1 if a < 0 and d < 0 else int(a < 0), own)
    return np.ascontiguousarray(pixels)


def _bands(image: Image.Image, multiple: int = 1) -> Iterator[tuple[int, Image.Image]]:
    rows = max(_PIXELS_A_BAND // image.width // multiple, 1) * multiple
    for top in range(0, image.height, rows):
        yield top, image.crop((0, top, image.width, min(top + rows, image.height)))


def _white_of(image: Image.Image) -> float:
    """Files rarely say how many of their bits are in use, and `convert` would clip them all to white."""
    peak = max(float(_deep_grey(band).max()) for _, band in _bands(image))
    return next((top for top in _DEEP_GREY_RANGES if peak <= top), peak)


def _deep_grey(image: Image.Image) -> np.ndarray:
    return np.nan_to_num(np.asarray(image, np.float32)).clip(0)
