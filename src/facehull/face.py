"""The face, as it passes from the detector through the store to a result."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from facehull.arrays import Matrix

Box = tuple[int, int, int, int]
"""x1, y1, x2, y2 in pixels of the upright, full-size picture."""
Span = tuple[float | None, float | None]
"""A track's start and end. A face in a photo has neither."""


@dataclass(frozen=True)
class Crop:
    """The colour picture that stands for a face once its file has gone."""

    jpeg: bytes
    sharpness: float
    geometry: tuple[float, ...]
    """The detector's score, then the face's box and any landmarks within the crop."""


@dataclass(frozen=True, eq=False)
class Sample:
    """One look at a face. A photo gives one, and a track several."""

    descriptor: "Matrix"
    strength: float | None = None
    """The length of the network's output, which falls with the picture's quality."""
    crop: Crop | None = None
    time: float | None = None


@dataclass(frozen=True)
class Face:
    """A face in a photo, or a track in a video; a track's `box` is where it was seen at `time`."""

    box: Box = (0, 0, 0, 0)
    """Empty if only its looks are known, as of a bare descriptor."""
    score: float = 0.0
    """The detector's confidence that this is a face."""
    landmarks: tuple[tuple[float, float], ...] | None = None
    start: float | None = None
    end: float | None = None
    time: float | None = None
    path: tuple[tuple[float, Box], ...] = field(default=(), repr=False)
    """The times at which the track was seen, with its boxes."""
    id: int | None = None
    """The face's lasting number, if it is in a gallery."""
    samples: tuple[Sample, ...] = field(default=(), repr=False, compare=False)
    """What it looks like. Results leave this out."""
    quality: float | None = field(default=None, compare=False)
    """From `detect`: 0 for a useless picture of a face, up to 1."""
    descriptor: "Matrix | None" = field(default=None, repr=False, compare=False)
    space: str | None = None
    """From `detect`, on request: a unit vector, and the name of all the vectors that it can be compared with."""

    @property
    def descriptors(self) -> "Matrix":
        """Samples x blocks x numbers."""
        import numpy as np

        return np.array([sample.descriptor for sample in self.samples])

    @property
    def span(self) -> Span:
        return self.start, self.end

    def thinned(self, most: int) -> "Face":
        """With at most this many samples, evenly spread."""
        if len(self.samples) <= most:
            return self
        step = (len(self.samples) - 1) / max(most - 1, 1)
        return replace(self, samples=tuple(self.samples[round(index * step)] for index in range(most)))


def at_once(one: Span, other: Span) -> bool:
    """Whether two faces of one file are in a picture together."""
    if one[0] is None or one[1] is None or other[0] is None or other[1] is None:
        return True
    return min(one[1], other[1]) - max(one[0], other[0]) > 1e-3
