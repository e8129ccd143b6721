"""Any photo or clip in a form that every browser shows."""

import tempfile
from pathlib import Path

from facehull.errors import NotMediaError
from facehull.media.photo import encode_jpeg
from facehull.media.sources import Item
from facehull.vision.detection import shrink

PHOTO_SIDE, VIDEO_SIDE = 1600, 854


def preview(item: Item) -> tuple[bytes, str]:
    """The content and its media type."""
    try:
        return encode_jpeg(shrink(item.photo(at_least=PHOTO_SIDE).pixels, PHOTO_SIDE)[0]), "image/jpeg"
    except NotMediaError:
        from facehull.media.video import Clip
        from facehull.media.video_writer import rewrite_clip

    with item.open() as file, Clip(file) as clip, tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "preview.mp4")
        rewrite_clip(clip, target, lambda frame: shrink(frame.pixels(), VIDEO_SIDE)[0], fastest=True)
        return target.read_bytes(), "video/mp4"
