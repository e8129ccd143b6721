"""What a scan looks for, and what it finds."""

from dataclasses import dataclass

import numpy as np

from facehull.arrays import Matrix
from facehull.face import Box, Face, Sample
from facehull.vision.detection import Detection


@dataclass(frozen=True)
class Wanted:
    """What to take from each face, besides its place."""

    descriptors: bool = True
    crops: bool = False
    every_pose: bool = False
    """Describe a track as often as it is detected, as enrolling needs, and not only as often as naming it does."""
    quality: bool = False


@dataclass(frozen=True, eq=False)
class Scan:
    """One file's faces. A long clip comes in several parts, so that memory does not grow with it."""

    source: str
    faces: tuple[Face, ...] = ()
    error: str | None = None
    size: tuple[int, int] | None = None
    is_video: bool = False
    passed_over: bool = False
    last_part: bool = True
    miniature: bytes | None = None
    """A photo in a few grey cells, by which its copies are known. It comes with the crops."""


def box_within(box: Matrix, size: tuple[int, int]) -> Box:
    x1, y1, x2, y2 = np.rint(box).clip(0, size * 2).astype(int).tolist()
    return x1, y1, x2, y2


def face_of(detection: Detection, size: tuple[int, int], samples: tuple[Sample, ...] = ()) -> Face:
    points = detection.landmarks
    landmarks = None if points is None else tuple((x, y) for x, y in points.round(1).tolist())
    return Face(box_within(detection.box, size), round(detection.score, 4), landmarks, samples=samples)
