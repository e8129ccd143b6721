"""Photos as upright 8-bit RGB, decoded no larger than needed."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, IptcImagePlugin, PngImagePlugin, UnidentifiedImageError

from facehull.arrays import Pixels
from facehull.errors import NotMediaError, UnreadableError, cause_of
from facehull.media.times import first_time

MAX_PIXELS = 250_000_000
_COMMON_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "GIF")
_OTHER_FORMATS = ("WEBP", "TIFF", "AVIF", "HEIF", "JPEG2000")
_LONGEST_JPEG_SIDE = 65_500
_EXIF_ORIENTATION = 0x0112
_IPTC_CHARSET, _IPTC_KEYWORDS = (1, 90), (2, 25)
_XMP_TIME = re.compile(rb"(?:DateTimeOriginal|DateCreated|CreateDate)(?:=[\"']|>)([\d:T.-]{10,30})")
_DEEP_GREY_RANGES = (1, 255, 1023, 4095, 16383, 65535)


@dataclass(frozen=True)
class Photo:
    pixels: Pixels
    size: tuple[int, int]
    """Width and height of the upright picture at full size; `pixels` may be smaller."""
    profile: bytes | None = None
    """The ICC profile that gives its colours their meaning."""
    is_lossless: bool = False

    @property
    def scale(self) -> float:
        return max(self.pixels.shape[:2]) / max(self.size)


@dataclass(frozen=True)
class Metadata:
    orientation: int
    """As in EXIF: 1 to 8 for what turns the stored pixels upright."""
    stored_size: tuple[int, int]
    keywords: list[str]
    """From IPTC."""
    rating: int | None
    """From EXIF."""


def read_photo(file: IO[bytes], at_least: int | None = None) -> Photo:
    """Decode a photo. A JPEG is reduced while decoding, as long as its longer side stays `at_least` this."""
    with _naming_the_cause():
        return _decode(_open(file), at_least)


def photo_of(picture: Image.Image | np.ndarray) -> Photo:
    """Wrap a picture that is already in memory."""
    if isinstance(picture, np.ndarray):
        picture = picture[..., 0] if picture.shape[2:] == (1,) else picture
        if (
            picture.dtype != np.uint8
            or picture.size == 0
            or picture.ndim < 2
            or picture.shape[2:] not in ((), (3,), (4,))
        ):
            raise UnreadableError(
                f"an array must be uint8 of shape (height, width, 3), not {picture.dtype} of shape {picture.shape}"
            )
        check_size(picture.shape[1], picture.shape[0])
        if picture.shape[2:] == (3,):
            return Photo(np.ascontiguousarray(picture), (picture.shape[1], picture.shape[0]))
        picture = Image.fromarray(picture)
    check_size(*picture.size)
    try:
        upright = ImageOps.exif_transpose(picture)
    except (OSError, ValueError) as error:
        raise UnreadableError(f"damaged or closed picture: {cause_of(error)}") from error
    return Photo(_as_rgb(upright), upright.size)


def metadata_of(path: Path) -> Metadata:
    with _naming_the_cause(), path.open("rb") as file:
        image = _open(file)
        size, exif, iptc = image.size, image.getexif(), IptcImagePlugin.getiptcinfo(image) or {}
    # pillow-heif turns the pixels itself, and moves the orientation out of the way.
    orientation: Any = image.info.get("original_orientation") or exif.get(_EXIF_ORIENTATION, 1)
    orientation, rating = orientation if orientation in range(1, 9) else 1, exif.get(ExifTags.Base.Rating)
    keywords, charset = iptc.get(_IPTC_KEYWORDS) or [], "utf-8" if iptc.get(_IPTC_CHARSET) == b"\x1b%G" else "cp1252"
    return Metadata(
        orientation,
        (size[1], size[0]) if orientation > 4 and image.format in ("HEIF", "TIFF") else size,
        [each.decode(charset, "replace") for each in (keywords if isinstance(keywords, list) else [keywords]) if each],
        rating if rating in range(1, 6) else None,
    )


def embedded_xmp(path: Path) -> bytes:
    with _naming_the_cause(), path.open("rb") as file:
        return bytes(_open(file).info.get("xmp") or b"").rstrip(b"\0")


def time_of_photo(file: IO[bytes]) -> str | None:
    """From EXIF, else from XMP. No pixel is decoded."""
    with _naming_the_cause():
        image = _open(file)
        check_size(*image.size)
    texts = []
    with suppress(Exception):  # Damaged metadata does not make a picture unreadable.
        if image.format != "PNG" or "exif" in image.info:  # To look further, Pillow would decode it all.
            tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
            fraction = str(tags.get(ExifTags.Base.SubsecTimeOriginal, "")).strip("\0 ")
            texts += [
                f"{tags.get(ExifTags.Base.DateTimeOriginal)}.{fraction}",
                tags.get(ExifTags.Base.DateTimeDigitized),
            ]
        texts += [text.decode() for text in _XMP_TIME.findall(bytes(image.info.get("xmp") or b""))]
    return first_time(texts)


def encode_jpeg(pixels: Pixels, comment: str = "") -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "JPEG", quality=90, comment=comment)
    return encoded.getvalue()


def encode_like(photo: Photo, pixels: Pixels, comment: str) -> tuple[bytes, str]:
    """The content and suffix of a file in the photo's colours, with nothing else of its metadata."""
    encoded, image = io.BytesIO(), Image.fromarray(pixels)
    if photo.is_lossless or max(image.size) > _LONGEST_JPEG_SIDE:
        (texts := PngImagePlugin.PngInfo()).add_text("Comment", comment)
        image.save(encoded, "PNG", compress_level=1, icc_profile=photo.profile, pnginfo=texts)
        return encoded.getvalue(), ".png"
    image.save(encoded, "JPEG", quality=95, comment=comment, icc_profile=photo.profile)
    return encoded.getvalue(), ".jpg"


def decode_crop(jpeg: bytes) -> Pixels:
    return read_photo(io.BytesIO(jpeg)).pixels


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise _too_large()
    if not width * height:
        raise UnreadableError("the picture has no pixels")


@contextmanager
def _naming_the_cause() -> Iterator[None]:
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


def _open(file: IO[bytes]) -> ImageFile.ImageFile:
    if Image.MAX_IMAGE_PIXELS is not None:  # Pillow's own limit turns away 200-megapixel phone photos.
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    try:
        return Image.open(file, formats=_COMMON_FORMATS)
    except UnidentifiedImageError:
        _load_other_formats()
        return Image.open(file, formats=_OTHER_FORMATS)


@cache
def _load_other_formats() -> None:
    import pillow_heif

    Image.init()
    pillow_heif.register_heif_opener(thumbnails=False)


def _decode(image: Image.Image, at_least: int | None) -> Photo:
    check_size(*image.size)
    full_side = max(image.size)
    full_short_side = min(image.size)
    if at_least is not None and full_side >= 2 * at_least and image.format in ("JPEG", "MPO"):
        image.draft(None, (max(1, image.width * at_least // full_side), max(1, image.height * at_least // full_side)))
    image.load()
    ImageOps.exif_transpose(image, in_place=True)
    size = (full_side, full_short_side) if image.width >= image.height else (full_short_side, full_side)
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
    return Photo(_as_rgb(image), size, profile, image.format in ("PNG", "GIF", "BMP", "PPM"))


def _as_rgb(image: Image.Image) -> Pixels:
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        # Files rarely say how many of their bits are in use, and `convert` would clip them all to white.
        grey = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        peak = float(grey.max())
        white = next((top for top in _DEEP_GREY_RANGES if peak <= top), peak)
        image = Image.fromarray(np.rint(grey * (255 / white)).astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
