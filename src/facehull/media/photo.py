"""Photos as upright 8-bit RGB, decoded no larger than needed."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import ExifTags, Image, IptcImagePlugin, PngImagePlugin

from facehull.arrays import Pixels
from facehull.errors import NotMediaError, UnreadableError, cause_of
from facehull.media import jpeg
from facehull.media.opening import check_size, naming_the_cause, open_picture
from facehull.media.pixels import upright, upright_rgb
from facehull.media.slides import has_slides
from facehull.media.times import first_time

_HELD_WHOLE = 60_000_000
_LONGEST_JPEG_SIDE = 65_500
_EXIF_ORIENTATION = 0x0112
_IPTC_CHARSET, _IPTC_KEYWORDS = (1, 90), (2, 25)
_HEIF_MIRROR, _HEIF_TURN = b"\0\0\0\x09imir", re.compile(rb"\0\0\0\x09irot([\0-\3])")
_XMP_TIME = re.compile(rb"(?:DateTimeOriginal|DateCreated|CreateDate)(?:=[\"']|>)([\d:T.-]{10,30})")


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
    rating: int | None
    """From EXIF."""


@dataclass(frozen=True)
class Embedded:
    xmp: bytes = b""
    keywords: list[str] = field(default_factory=list)
    """From IPTC."""


def read_photo(file: IO[bytes], at_least: int | None = None) -> Photo:
    """Decode a photo. A JPEG is reduced, and so is a huge one, as long as its longer side stays `at_least` this."""
    with naming_the_cause():
        image = open_picture(file)
        if has_slides(image):
            raise NotMediaError("an animation or a file with pages, not one photo")
        try:
            return _decode(image, at_least)
        except OSError:
            if image.format != "JPEG" or not (mended := jpeg.mended(file)):
                raise
            return _decode(mended, at_least)


def photo_of(picture: Image.Image | np.ndarray) -> Photo:
    """Wrap a picture that is already in memory."""
    if isinstance(picture, np.ndarray):
        picture = picture[..., 0] if picture.shape[2:] == (1,) else picture
        is_picture = picture.size and picture.ndim >= 2 and picture.shape[2:] in ((), (3,), (4,))
        if picture.dtype != np.uint8 or not is_picture:
            given = f"{picture.dtype} of shape {picture.shape}"
            raise UnreadableError(f"an array must be uint8 of shape (height, width, 3), not {given}")
        check_size(picture.shape[1], picture.shape[0])
        if picture.shape[2:] == (3,):
            return Photo(np.ascontiguousarray(picture), (picture.shape[1], picture.shape[0]))
        picture = Image.fromarray(picture)
    check_size(*picture.size)
    try:
        pixels = upright_rgb(picture)
    except (OSError, ValueError) as error:
        raise UnreadableError(f"damaged or closed picture: {cause_of(error)}") from error
    return Photo(pixels, (pixels.shape[1], pixels.shape[0]))


def metadata_of(path: Path) -> Metadata:
    with naming_the_cause(), path.open("rb") as file:
        image: Any = open_picture(file)
        size, exif = image.size, image.getexif()
        # The HEIC and JPEG XL decoders turn the pixels themselves, and move the orientation out of the way.
        orientation: Any = image.info.get("original_orientation") or exif.get(_EXIF_ORIENTATION, 1)
        if image.format == "HEIF":
            orientation = _heif_orientation(path.read_bytes(), orientation)
    orientation, rating = orientation if orientation in range(1, 9) else 1, exif.get(ExifTags.Base.Rating)
    is_turned = orientation > 4 and (image.format == "TIFF" or "original_orientation" in image.info)
    return Metadata(orientation, size[::-1] if is_turned else size, rating if rating in range(1, 6) else None)


def embedded_in(path: Path) -> Embedded:
    with naming_the_cause(), path.open("rb") as file:
        image: Any = open_picture(file)
    iptc: Any = {}
    with suppress(Exception):  # Damaged keywords must not keep out the XMP.
        iptc = IptcImagePlugin.getiptcinfo(image) or {}
    keywords = iptc.get(_IPTC_KEYWORDS) or []
    charset = "utf-8" if iptc.get(_IPTC_CHARSET) == b"\x1b%G" else "cp1252"
    listed = keywords if isinstance(keywords, list) else [keywords]
    xmp = bytes(image.info.get("xmp") or b"").rstrip(b"\0")
    return Embedded(xmp, [each.decode(charset, "replace") for each in listed if each])


def time_of_photo(file: IO[bytes]) -> str | None:
    """From EXIF, else from XMP. No pixel is decoded."""
    with naming_the_cause():
        image = open_picture(file)
        check_size(*image.size)
    texts = []
    with suppress(Exception):  # Damaged metadata does not make a picture unreadable.
        if image.format != "PNG" or "exif" in image.info:  # To look further, Pillow would decode it all.
            tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
            fraction = str(tags.get(ExifTags.Base.SubsecTimeOriginal, "")).strip("\0 ")
            original = tags.get(ExifTags.Base.DateTimeOriginal)
            digitised = tags.get(ExifTags.Base.DateTimeDigitized)
            texts += [f"{original}.{fraction}", digitised]
        texts += [text.decode() for text in _XMP_TIME.findall(bytes(image.info.get("xmp") or b""))]
    return first_time(texts)


def encode_jpeg(pixels: Pixels, comment: str = "", profile: bytes | None = None) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "JPEG", quality=90, comment=comment, icc_profile=profile)
    return encoded.getvalue()


def encode_like(photo: Photo, comment: str) -> tuple[bytes, str]:
    """The content and suffix of a file in the photo's colours, with nothing else of its metadata."""
    encoded, image = io.BytesIO(), Image.fromarray(photo.pixels)
    if photo.is_lossless or max(image.size) > _LONGEST_JPEG_SIDE:
        (texts := PngImagePlugin.PngInfo()).add_text("Comment", comment)
        image.save(encoded, "PNG", compress_level=1, icc_profile=photo.profile, pnginfo=texts)
        return encoded.getvalue(), ".png"
    image.save(encoded, "JPEG", quality=95, comment=comment, icc_profile=photo.profile)
    return encoded.getvalue(), ".jpg"


def decode_crop(content: bytes) -> Pixels:
    return read_photo(io.BytesIO(content)).pixels


def _decode(image: Image.Image, at_least: int | None) -> Photo:
    check_size(*(stored_size := image.size))
    short_side, full_side = sorted(stored_size)
    at_least, pixels = at_least or full_side, None
    if image.format in jpeg.FORMATS:
        image.draft(None, (max(1, image.width * at_least // full_side), max(1, image.height * at_least // full_side)))
        pixels = jpeg.decoded_directly(image, stored_size)
    elif image.format == "HEIF" and image.mode == "RGB" and short_side * full_side <= _HELD_WHOLE:
        pixels = _heif_pixels(image)
    if pixels is None:
        is_huge = image.width * image.height > _HELD_WHOLE
        pixels = upright_rgb(image, max(max(image.size) // at_least, 1) if is_huge else 1)
    else:
        pixels = upright(pixels, image)
    size = (full_side, short_side) if pixels.shape[1] >= pixels.shape[0] else (short_side, full_side)
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
    return Photo(pixels, size, profile, image.format in ("PNG", "GIF", "BMP", "PPM"))


def _heif_orientation(content: bytes, by_exif: int) -> int:
    """The decoder follows the file's own boxes for turning and mirroring. Some phones write only the EXIF."""
    if _HEIF_MIRROR in content:
        return by_exif
    turn = _HEIF_TURN.search(content)
    return (1, 8, 3, 6)[turn[1][0]] if turn else 1


def _heif_pixels(image: Any) -> Pixels:
    """Copying them into Pillow and out again would take as long as decoding."""
    import pillow_heif

    image.fp.seek(0)
    return np.array(pillow_heif.open_heif(image.fp))
