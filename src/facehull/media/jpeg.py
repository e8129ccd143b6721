"""JPEG, which most photos are: decoded straight into an array, and mended where only its last bytes are missing."""

import io
from typing import IO, Any

import simplejpeg
from PIL import Image, ImageChops

from facehull.arrays import Pixels
from facehull.media.opening import open_picture

FORMATS = ("JPEG", "MPO")
_JPEG_PASS, _JPEG_END = b"\xff\xda", b"\xff\xd9"
_LAST_BLOCKS, _SLIGHT_LOSS, _FEW_BYTES = 24, 0.02, 1000
_METADATA_BYTES = 2**20


def decoded_directly(image: Any, full_size: tuple[int, int]) -> Pixels | None:
    """The pixels that Pillow would give at the image's draft size, in as little as a third of its time.

    None for a file with a harmless flaw or in printing colours, which Pillow judges, and for one that it has decoded.
    """
    if image.mode not in ("RGB", "L") or not image.tile:
        return None
    most = 3 * full_size[0] * full_size[1] + _METADATA_BYTES  # A whole video may follow the picture.
    length = min(image.fp.seek(0, io.SEEK_END), most)
    image.fp.seek(0)
    content = image.fp.read(length)
    width, height = (0, 0) if image.size == full_size else image.size
    try:
        return simplejpeg.decode_jpeg(content, min_width=width, min_height=height)
    except ValueError as error:
        if "premature end" in str(error).lower():  # Pillow would fill the rest with grey, if an end marker follows.
            raise OSError("a part of it is missing") from error
        return None


def mended(file: IO[bytes]) -> Image.Image | None:
    """A JPEG that lacks only its last bytes. What is missing shows where two made-up endings give two pictures."""
    file.seek(0)
    content = file.read().removesuffix(_JPEG_END).removesuffix(b"\xff")
    endings = [io.BytesIO(content + filling + _JPEG_END) for filling in (b"", b"\x5a\xa5" * 32)]
    first, second = (open_picture(each) for each in endings)
    difference = ImageChops.difference(first, second).getbbox(alpha_only=False)
    lost_rows = first.height - difference[1] if difference else 0
    if first.info.get("progressive") and lost_rows < first.height:  # There a few bytes may reach over many rows.
        in_last_pass = len(content) - content.rfind(_JPEG_PASS)
        if in_last_pass * lost_rows / (first.height - lost_rows) < min(_FEW_BYTES, len(content) / 20):
            return first
    return first if lost_rows <= max(min(_LAST_BLOCKS, first.height / 4), _SLIGHT_LOSS * first.height) else None
