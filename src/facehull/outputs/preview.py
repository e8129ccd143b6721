"""Any photo or clip in a form that every browser shows."""

from collections.abc import Iterator

import numpy as np

from facehull.errors import NotMediaError
from facehull.face import Face
from facehull.media.photo import encode_jpeg
from facehull.media.sources import Item
from facehull.media.video_writer import stream_clip
from facehull.vision.detection import shrink

VIDEO_SIDE = 854


def still(item: Item, side: int, face: Face | None = None, *, square: bool = False) -> bytes:
    """An upright JPEG of at most this side; of a clip, the frame with that face. A `square` is cut around it."""
    try:
        photo = item.photo(at_least=side)
        pixels, scale, profile = photo.pixels, photo.scale, photo.profile
    except NotMediaError:
        with item.clip() as clip:
            pixels, scale, profile = clip.frame_at((face and face.time) or 0).pixels(), 1.0, None
    if square and face:
        size, short = np.array(pixels.shape[1::-1]), min(pixels.shape[:2])
        x, y = (np.reshape(face.box, (2, 2)).mean(0) * scale - short / 2).clip(0, size - short).astype(int)
        pixels = pixels[y : y + short, x : x + short]
    return encode_jpeg(shrink(pixels, side)[0], profile=profile)


def playable_from(item: Item, start: float) -> Iterator[bytes]:
    """H.264 from that second on, converted only as far as it is read."""
    with item.clip() as clip:
        clip.skip_to(start)
        yield from stream_clip(clip, lambda frame: shrink(frame.pixels(), VIDEO_SIDE)[0])


def playing_of(item: Item) -> tuple[float, str | None]:
    """A clip's length, and its media type if a browser may be able to seek in the file as it is."""
    with item.clip() as clip:
        return clip.measure(), clip.media_type if item.path else None
