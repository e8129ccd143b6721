"""Picture files that hold several pictures: animations, and TIFFs with pages."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
from PIL import ExifTags, Image

from facehull.arrays import Pixels
from facehull.errors import NotMediaError, UnreadableError
from facehull.files import replacing
from facehull.media.clip import Clip, Frame, thumbnail_of
from facehull.media.opening import check_size, naming_the_cause, open_picture
from facehull.media.pixels import upright_rgb

MOST_PAGES = 5000
_ANIMATED_FORMATS = ("GIF", "WEBP", "PNG", "AVIF")
_NO_PAGE = 0b101
"""The flags of a TIFF's previews and masks."""
_SHORTEST_FRAME, _USUAL_FRAME = 0.02, 0.1
"""Browsers show a shorter frame for the usual time."""


def has_slides(image: Image.Image) -> bool:
    """A TIFF that has only one page among its previews is left at that page."""
    if not getattr(image, "is_animated", False):
        return False
    if image.format != "TIFF":
        return image.format in _ANIMATED_FORMATS
    pages, damage = _pages_of(image)
    image.seek(next(iter(pages), 0))
    return len(pages) > 1 or bool(damage and pages)


def slides_in(file: IO[bytes]) -> Clip | None:
    with suppress(NotMediaError), naming_the_cause():
        if has_slides(image := open_picture(file)):
            return Pages(image) if image.format == "TIFF" else Animation(image)
    return None


class Animation(Clip):
    def __init__(self, image: Image.Image) -> None:
        check_size(*image.size)
        self._image, self._done = image, 0
        self._count: int = getattr(image, "n_frames", 1)

    def frames_and_sound(self) -> Iterator[Frame]:
        time = 0.0
        for index in range(self._count):
            try:
                self._done, pixels = index, _pixels_of(self._image, index)
            except UnreadableError as error:
                if not index:
                    raise
                self.problem = f"the clip ends early, at {time:.1f} s ({error})"
                return
            shown = self._image.info.get("duration", 0) / 1000
            duration = shown if shown >= _SHORTEST_FRAME else _USUAL_FRAME
            if time + duration > self.first + 1e-6:
                yield _frame(time, duration, pixels.shape[1::-1], pixels)
            time = round(time + duration, 6)

    def share_done(self, time: float) -> float:
        return self._done / self._count

    def measure(self) -> float:
        return max(frame.time + frame.duration for frame in self.frames())


class Pages(Clip):
    """Each page lasts a second. A smaller one lies in the top left corner, so that its boxes are the page's own."""

    rate = 1.0

    def __init__(self, image: Image.Image) -> None:
        self._image, (self.sizes, self.problem) = image, _pages_of(image)
        self.duration = len(self.sizes)
        self.size = max(width for width, _ in self.sizes.values()), max(height for _, height in self.sizes.values())
        check_size(*self.size)

    def frames_and_sound(self) -> Iterator[Frame]:
        return (_frame(second, 1.0, self.size, pixels) for second, pixels in self.pages())

    def pages(self) -> Iterator[tuple[float, Pixels]]:
        """Each at its own size, with its second."""
        for second, index in itertools.islice(enumerate(self.sizes), int(self.first), None):
            try:
                yield float(second), _pixels_of(self._image, index)
            except UnreadableError as error:
                self.problem = self.problem or f"page {second + 1}: {error}"

    def share_done(self, time: float) -> float:
        return time / len(self.sizes)

    def measure(self) -> float:
        return len(self.sizes)


def write_pages(target: Path, pages: Iterable[Pixels], comment: str) -> None:
    from PIL import TiffImagePlugin

    with replacing(target, nameless=True) as draft, TiffImagePlugin.AppendingTiffWriter(draft, new=True) as file:
        for pixels in pages:
            Image.fromarray(pixels).save(file, "TIFF", compression="tiff_adobe_deflate", description=comment)
            file.newFrame()


def _pages_of(tiff: Image.Image) -> tuple[dict[int, tuple[int, int]], str | None]:
    """Each page's index and upright size, and why the list may end early."""
    pages: dict[int, tuple[int, int]] = {}
    for index in range(MOST_PAGES + 1):
        try:
            tiff.seek(index)
        except EOFError:
            return pages, None
        except (OSError, SyntaxError, TypeError, ValueError):
            return pages, f"it is damaged or ends early, after page {len(pages)}"
        if not tiff.getexif().get(ExifTags.Base.NewSubfileType, 0) & _NO_PAGE:
            pages[index] = tiff.size
    raise UnreadableError(f"more pages than the limit of {MOST_PAGES}; split the file")


def _pixels_of(image: Image.Image, index: int) -> Pixels:
    with naming_the_cause():
        image.seek(index)
        check_size(*image.size)
        return upright_rgb(image)


def _frame(time: float, duration: float, size: tuple[int, int], pixels: Pixels) -> Frame:
    room = (0, size[1] - pixels.shape[0]), (0, size[0] - pixels.shape[1]), (0, 0)
    return Frame(time, duration, size, thumbnail_of(pixels), partial(np.pad, pixels, room, constant_values=255))
