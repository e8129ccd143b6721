"""Opening a picture by its content, whatever its format. Most formats decode no pixel yet."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import IO

from PIL import Image, UnidentifiedImageError

from facehull.errors import NotMediaError, UnreadableError, cause_of
from facehull.media import jpeg_xl, raw

MAX_PIXELS = 250_000_000
_COMMON_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "GIF")
_OTHER_FORMATS = ("WEBP", "TIFF", "AVIF", "HEIF", "JPEG2000")
_TIFF = re.compile(rb"II\*\0|MM\0\*")
_AVIF = re.compile(rb"....ftypavi[fs]", re.DOTALL)
_HEAD = 32


def open_picture(file: IO[bytes]) -> Image.Image:
    """Use it within `naming_the_cause`."""
    if Image.MAX_IMAGE_PIXELS is not None:  # Pillow's own limit turns away 200-megapixel phone photos.
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    with suppress(UnidentifiedImageError):
        return Image.open(file, formats=_COMMON_FORMATS)
    file.seek(0)
    head = file.read(_HEAD)
    if jpeg_xl.SIGNATURE.match(head):
        check_size(*jpeg_xl.size_of(file))
        return jpeg_xl.decoded(file)
    if raw.SIGNATURE.match(head):
        return raw.preview_of(file)
    _load_other_formats()
    try:
        image = Image.open(file, formats=_OTHER_FORMATS)
    except (OSError, ValueError) as error:
        if _AVIF.match(head):  # It would pass for a video of one frame.
            raise ValueError("its AVIF cannot be decoded") from error
        if not _TIFF.match(head):
            raise
        return raw.preview_of(file)
    return raw.unwrapped(image, file) if image.format == "TIFF" else image


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise _too_large()
    if not width * height:
        raise UnreadableError("the picture has no pixels")


@contextmanager
def naming_the_cause() -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        raise NotMediaError("not a photo or video") from error
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    except UnreadableError:
        raise
    except Exception as error:  # Pillow's decoders signal damage with a dozen unrelated types.
        raise UnreadableError(f"damaged or incomplete picture: {cause_of(error)}") from error


def _too_large() -> UnreadableError:
    return UnreadableError(f"larger than the limit of {MAX_PIXELS // 10**6} megapixels; shrink it first")


@cache
def _load_other_formats() -> None:
    import pillow_heif

    Image.init()
    pillow_heif.register_heif_opener(thumbnails=False)
