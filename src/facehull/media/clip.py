"""A clip is a stream of upright frames, each at its own time: a video, an animation, or the pages of a TIFF."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import cv2

from facehull.arrays import Pixels
from facehull.errors import UsageError

THUMBNAIL_SIZE = (64, 36)


def thumbnail_of(pixels: Pixels) -> Pixels:
    return cv2.cvtColor(cv2.resize(pixels, THUMBNAIL_SIZE, interpolation=cv2.INTER_NEAREST), cv2.COLOR_RGB2GRAY)


@dataclass(frozen=True, eq=False)
class Frame:
    time: float
    duration: float
    size: tuple[int, int]
    thumbnail: Pixels
    pixels: Callable[[], Pixels]
    """Upright RGB with square pixels, in standard dynamic range. It costs more than decoding, so it waits for this."""
    zoom: float = 1.0
    """Of a frame that is larger than the clip's first: by how much."""
    zoomed: Callable[[], Pixels] | None = None

    def detailed_pixels(self) -> Pixels:
        """At its `zoom`."""
        return (self.zoomed or self.pixels)()


class Clip(ABC):
    """After `frames` has ended, `problem` says whether it ended early."""

    duration: float | None = None
    problem: str | None = None
    taken: str | None = None
    rate = 25.0
    first_frame = 0
    """Its number by the clip's own timecode."""
    first = 0.0
    """The time that was skipped to."""
    media_type: str | None = None
    """If a browser may be able to seek in the file as it is."""

    @abstractmethod
    def frames_and_sound(self) -> Iterator[Any]:
        """Frames in order of time, between them the undecoded packets of a video's other streams."""

    @abstractmethod
    def share_done(self, time: float) -> float: ...

    @abstractmethod
    def measure(self) -> float:
        """Its length. If that is not stored, the clip is read to its end."""

    def frames(self) -> Iterator[Frame]:
        return (part for part in self.frames_and_sound() if isinstance(part, Frame))

    def skip_to(self, time: float) -> None:
        """Frames begin with the one that shows at this time."""
        self.first = time

    def frame_at(self, time: float) -> Frame:
        self.skip_to(time)
        for frame in self.frames():
            return frame
        raise UsageError(f"the clip ends before {time} s")
