"""Camera RAW, read from the preview that the camera put into it."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from PIL import ExifTags, Image, UnidentifiedImageError

from facehull.errors import UnreadableError

SIGNATURE = re.compile(rb"....ftypcrx |FUJIFILM|IIR[OS]|MMOR|IIU\0|II\x1a\0\0\0HEAPCCDR|\0MRM|FOVb", re.DOTALL)
"""Of the formats that do not pass for TIFF."""
_SMALLEST_PREVIEW = 640
_HEAD, _INNER_TIFF = 2**18, re.compile(rb"II\*\0\x08\0\0\0|MM\0\*\0\0\0\x08")
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)
"""EXIF's, for each of LibRaw's."""


def unwrapped(tiff: Image.Image, file: IO[bytes]) -> Image.Image:
    """Most RAW files pass for TIFFs, whose first picture is a thumbnail. Any other TIFF is given back."""
    tags = tiff.getexif()
    if ExifTags.Base.DNGVersion not in tags and (ExifTags.Base.Make not in tags or tiff.mode != "RGB"):
        return tiff
    try:
        return preview_of(file)
    except UnreadableError:
        if tags.get(ExifTags.Base.NewSubfileType, 0) & 1:
            raise
        return tiff


def preview_of(file: IO[bytes]) -> Image.Image:
    """With the RAW file's orientation, time and XMP. Without a preview that will do, the sensor's picture."""
    import rawpy

    position = file.tell()
    try:
        taken, xmp = _time_and_xmp(file)
        file.seek(0)
        with rawpy.imread(file) as raw:
            flip, image = raw.sizes.flip, _embedded(raw) or _developed(raw)
    except rawpy.LibRawError as error:
        raise UnreadableError("a damaged TIFF or RAW file, or one of a kind that cannot be read") from error
    finally:
        file.seek(position)
    exif = image.getexif()
    exif.setdefault(ExifTags.Base.Orientation, _ORIENTATIONS[flip % 8])
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    if xmp:
        image.info["xmp"] = xmp
    return image


def _time_and_xmp(file: IO[bytes]) -> tuple[str | None, bytes | None]:
    """From its EXIF. rawpy would unpack the whole sensor to give the time."""
    xmp = None
    for tiff in _tiffs_in(file):
        with suppress(Exception):  # It only looked like a TIFF.
            tags = Image.Exif()
            tags.load_from_fp(tiff)
            xmp = xmp or bytes(tags.get(ExifTags.Base.XMLPacket, b""))
            fields = {**tags, **tags.get_ifd(ExifTags.IFD.Exif)}
            if taken := fields.get(ExifTags.Base.DateTimeOriginal) or fields.get(ExifTags.Base.DateTimeDigitized):
                return taken, xmp
    return None, xmp


def _tiffs_in(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """The file itself; its start under TIFF's own signature, for ORF and RW2; and those inside CR3, RAF and MRW."""
    file.seek(0)
    head = file.read(_HEAD)
    file.seek(0)
    yield file
    yield io.BytesIO((b"II*\0" if head.startswith(b"II") else b"MM\0*") + head[4:])
    for found in _INNER_TIFF.finditer(head, 1):
        yield io.BytesIO(head[found.start() :])


def _embedded(raw: Any) -> Image.Image | None:
    import rawpy

    # rawpy has no name for a preview in H.265 or JPEG XL, and Pillow may not know what it is given.
    with suppress(rawpy.LibRawError, NotImplementedError, UnidentifiedImageError):
        content = raw.extract_thumb().data
        image = Image.open(io.BytesIO(content)) if isinstance(content, bytes) else Image.fromarray(content)
        if max(image.size) >= min(_SMALLEST_PREVIEW, max(raw.sizes.width, raw.sizes.height) // 2):
            return image
    return None


def _developed(raw: Any) -> Image.Image:
    return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0))
