"""Camera RAW, read from the preview that the camera put into it."""

import io
import re
from contextlib import suppress
from typing import IO, Any

from PIL import ExifTags, Image

from facehull.errors import UnreadableError

SIGNATURE = re.compile(rb"....ftypcrx |FUJIFILM|IIR[OS]|MMOR|IIU\0|II\x1a\0\0\0HEAPCCDR|\0MRM|FOVb", re.DOTALL)
"""Of the formats that do not pass for TIFF."""
_SMALLEST_PREVIEW = 640
_TIME, _HEAD = re.compile(rb"([12]\d{3}:\d\d:\d\d \d\d:\d\d:\d\d)\0"), 2**18
"""Every maker has EXIF's times near the start. rawpy would unpack the whole sensor to give one."""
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
    """With the RAW file's orientation and time in its EXIF. Without a preview that will do, the sensor's picture."""
    import rawpy

    position = file.tell()
    try:
        file.seek(0)
        taken = min(_TIME.findall(file.read(_HEAD)), default=None)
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
        exif.get_ifd(ExifTags.IFD.Exif).setdefault(ExifTags.Base.DateTimeOriginal, taken.decode())
    return image


def _embedded(raw: Any) -> Image.Image | None:
    import rawpy

    with suppress(rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
        content = raw.extract_thumb().data
        image = Image.open(io.BytesIO(content)) if isinstance(content, bytes) else Image.fromarray(content)
        if max(image.size) >= min(_SMALLEST_PREVIEW, max(raw.sizes.width, raw.sizes.height) // 2):
            return image
    return None


def _developed(raw: Any) -> Image.Image:
    return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0))
