"""One face followed through a clip: where it was, and a bounded sample of what it looked like."""

import math
from array import array
from collections import deque
from dataclasses import dataclass

import numpy as np

from facehull.arrays import Matrix
from facehull.core.likeness import at_unit_length, likeness
from facehull.face import Sample
from facehull.vision.detection import Detection

_RECENT = 4
_SLIGHT_CHANGE, _SURPRISE = 8.0, 1.35
"""In grey levels, and against the track's last few changes."""


@dataclass(frozen=True, eq=False)
class Glimpse:
    """A frame in which a face was described."""

    time: float
    face: Detection
    sample: Sample
    direction: Matrix
    quality: float | None


class Track:
    def __init__(self, start: float, most_samples: int, *, doubtful: bool) -> None:
        self.start = self.end = start
        self.doubtful = doubtful
        """It began weakly, or on top of another track, so it must be seen twice to count."""
        self.glimpses: list[Glimpse] = []
        self.recent: deque[Glimpse] = deque(maxlen=_RECENT)
        self.described = 0
        self.patch: Matrix = np.empty(0)
        self.changes: list[float] = []
        """How much the face's look changed at each sighting since it was last described."""
        self.sample_every = 1
        self._most_samples = most_samples
        self._usual_changes: deque[float] = deque(maxlen=_RECENT)
        self._path = array("d")

    @property
    def path(self) -> Matrix:
        """Rows of time, x1, y1, x2, y2."""
        return np.array(self._path).reshape(-1, 5)

    @property
    def sightings(self) -> int:
        return len(self._path) // 5

    @property
    def last_seen(self) -> float:
        return self._path[-5]

    @property
    def last_box(self) -> Matrix:
        return np.array(self._path[-4:])

    def forget_path(self) -> None:
        """Keep only what tracking needs, for a stream that may never end."""
        del self._path[: -5 * (len(self.changes) + 2)]

    def extend(self, time: float, box: Matrix, patch: Matrix) -> None:
        self._path.extend((time, *box))
        self.patch = patch

    def remember(self, glimpse: Glimpse) -> None:
        """Keep every `sample_every`-th sample, and halve their number when there are too many."""
        if self.described % self.sample_every == 0:
            self.glimpses.append(glimpse)
        if len(self.glimpses) > self._most_samples:
            self.glimpses, self.sample_every = self.glimpses[::2], 2 * self.sample_every
        self.recent.append(glimpse)
        self.described += 1
        self.changes.clear()

    def is_startled_by(self, change: float) -> bool:
        """Note how much the face's look has changed, and say whether that is out of the ordinary for this track."""
        usual = sum(self._usual_changes) / max(len(self._usual_changes), 1)
        self.changes.append(change)
        self._usual_changes.append(change)
        return change > max(_SLIGHT_CHANGE, _SURPRISE * usual)

    def distance(self, time: float, face: Detection) -> float:
        """From where the face was, or was heading, in face sizes. A change of size counts as distance too."""
        then, *before = self._path[-10:][:5]
        last, x1, y1, x2, y2 = self._path[-5:]
        centre, seen = complex(x1 + x2, y1 + y2) / 2, complex(*face.centre)
        heading = (centre - complex(before[0] + before[2], before[1] + before[3]) / 2) / max(last - then, 1e-3)
        size = math.sqrt(max((x2 - x1) * (y2 - y1), 1))
        moved = min(abs(seen - centre), abs(seen - centre - heading * (time - last)))
        return moved / size + abs(math.log(face.size / size))

    def likeness(self, direction: Matrix) -> float:
        """The nearest look allows for turns; the mean look keeps a slow dissolve from leading to someone else."""
        looks = np.array([glimpse.direction for glimpse in (*self.glimpses, *self.recent)])
        return float(likeness(looks, direction).max() + likeness(at_unit_length(looks.mean(0)), direction)) / 2

    def hand_over(self, heir: "Track") -> None:
        """The face has turned out to be someone else's: give up the unchecked sightings since the sharpest change."""
        given = len(self.changes) - 1 - int(np.argmax(self.changes))
        if given:
            heir._path, self._path = self._path[-5 * given :], self._path[: -5 * given]
            heir.start = heir._path[0]
            self.end = self.last_seen + 1e-3
        self.changes.clear()
