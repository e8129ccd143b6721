"""JPEG XL. Its plug-in decodes a whole picture on opening it, so the size is read from the header first."""

import io
import re
from typing import IO

from PIL import ExifTags, Image

SIGNATURE = re.compile(rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n")
_RATIOS = (None, 1, 12 / 10, 4 / 3, 3 / 2, 16 / 9, 5 / 4, 2)
_SIDE_BITS = (9, 13, 18, 30)


def decoded(file: IO[bytes]) -> Image.Image:
    from pillow_jxl.JpegXLImagePlugin import JXLImageFile

    file.seek(0)
    try:
        image = JXLImageFile(file)
    except RuntimeError as error:
        raise ValueError("its JPEG XL cannot be decoded") from error
    if not image.jpeg:  # The decoder has turned it upright, and the format says that EXIF must not turn it again.
        image.info["original_orientation"] = image.getexif().pop(ExifTags.Base.Orientation, None)
    return image


def size_of(file: IO[bytes]) -> tuple[int, int]:
    """ISO 18181-1, the size header."""
    bits = int.from_bytes(_codestream_start(file)[2:], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 2**count)
        return value

    def side() -> int:
        return 8 * (1 + take(5)) if is_small else 1 + take(_SIDE_BITS[take(2)])

    is_small = take(1)
    height, ratio = side(), _RATIOS[take(3)]
    return int(height * ratio) if ratio else side(), height


def _codestream_start(file: IO[bytes]) -> bytes:
    file.seek(0)
    if (start := file.read(12)).startswith(b"\xff\x0a"):
        return start
    while len(box := file.read(8)) == 8:
        length = int.from_bytes(box[:4])
        rest = int.from_bytes(file.read(8)) - 16 if length == 1 else length - 8
        if box[4:] in (b"jxlc", b"jxlp"):
            return file.read(16)[4 * (box[4:] == b"jxlp") :]
        file.seek(max(rest, 0), io.SEEK_CUR)
    raise ValueError("it holds no picture")
