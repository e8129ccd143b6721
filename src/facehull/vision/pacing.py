"""Choosing which frames to search: a few a second, and the first after each cut."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.vision.detection import Detection, window
from facehull.vision.engine import Engine
from facehull.vision.search import search_frame, within_limit

LOOK_EVERY = 0.25
"""Seconds. Someone who is in view for half a second is seen twice."""
VIDEO_SIDE = 768
CUT_CHANGE, CUT_SURPRISE = 20.0, 3.0
"""A cut changes the picture by this many grey levels, and by this many times as much as the frames before it did."""
REPEAT_CHANGE, LONGEST_REPEAT = 0.5, 1.0
"""A frame that only repeats the last, to fill a higher rate, says nothing of how much the picture usually changes."""


@dataclass(frozen=True, eq=False)
class Interval:
    """What happened between one searched frame and the next."""

    ends_in_cut: bool
    steps: Pixels
    """For each frame, its thumbnail's difference from the one before."""

    def jolt(self, box: Matrix, size: tuple[int, ...]) -> float:
        """The largest change from one frame to the next in and around a box: small in a turn, large at a splice."""
        grid = np.array(self.steps.shape[:0:-1])
        centre, extent = (box[:2] + box[2:]) / 2 / size * grid, (box[2:] - box[:2]) * 0.75 / size * grid
        rows, columns = window(centre - extent, centre + extent, tuple(grid))[1]
        return float(self.steps[:, rows, columns].mean((1, 2)).max())


class Pacer:
    def __init__(self, interval: float = LOOK_EVERY) -> None:
        self._interval = interval
        self._looked = self._changed_at = -np.inf
        self._last: Pixels | None = None
        self._steps: deque[Pixels] = deque(maxlen=256)
        self._usual_change = 0.0

    def judge(self, time: float, duration: float, thumbnail: Pixels) -> Interval | None:
        """The interval that this frame ends, if it is to be searched. `thumbnail` is small and grey."""
        last, self._last = thumbnail if self._last is None else self._last, thumbnail
        self._steps.append(cv2.absdiff(thumbnail, last))
        coarse = (cv2.resize(each, (16, 9), interpolation=cv2.INTER_AREA) for each in (thumbnail, last))
        change = float(cv2.absdiff(*coarse).mean())
        cut = change > max(CUT_CHANGE, CUT_SURPRISE * self._usual_change)
        self._changed_at = time if change > REPEAT_CHANGE else self._changed_at
        if not 0 < time - self._changed_at <= LONGEST_REPEAT:
            self._usual_change = 0.7 * self._usual_change + 0.3 * change
        if not cut and time + duration - self._looked <= self._interval + 1e-3:  # The next frame is still in time.
            return None
        interval, self._looked = Interval(cut, np.array(self._steps)), time
        self._steps.clear()
        return interval


def faces_in_frame(engine: Engine, pixels: Pixels) -> list[Detection]:
    if engine.setup.aligned:
        return [engine.whole_picture(pixels)]
    return within_limit(search_frame(engine.detector, pixels, VIDEO_SIDE))
