"""Choosing which frames to search: a few a second, and the first after each cut."""

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.vision.detection import Detection
from facehull.vision.engine import Engine
from facehull.vision.search import search_frame, within_limit

LOOK_EVERY = 0.25
"""Seconds. Someone who is in view for half a second is seen twice."""
VIDEO_SIDE = 960
CUT_CHANGE, CUT_SURPRISE = 20.0, 3.0
"""A cut changes the picture by this many grey levels, and by this many times as much as the frames before it did."""


class Pacer:
    def __init__(self, interval: float = LOOK_EVERY) -> None:
        self._interval = interval
        self._looked = -np.inf
        self._last: Matrix | None = None
        self._usual_change = 0.0

    def judge(self, time: float, duration: float, thumbnail: Pixels) -> tuple[bool, bool]:
        """Whether to search this frame, and whether a cut lies before it. `thumbnail` is small and grey."""
        coarse = cv2.resize(thumbnail, (16, 9), interpolation=cv2.INTER_AREA).astype(np.float32)
        change = 0.0 if self._last is None else float(np.abs(coarse - self._last).mean())
        cut = change > max(CUT_CHANGE, CUT_SURPRISE * self._usual_change)
        self._last, self._usual_change = coarse, 0.7 * self._usual_change + 0.3 * change
        # Waiting for the next frame would overshoot the interval.
        due = cut or time + duration - self._looked > self._interval + 1e-3
        if due:
            self._looked = time
        return due, cut


def faces_in_frame(engine: Engine, pixels: Pixels) -> list[Detection]:
    if engine.setup.aligned:
        return [engine.whole_picture(pixels)]
    return within_limit(search_frame(engine.detector, pixels, VIDEO_SIDE))
