"""The Viola-Jones detector (2001), on OpenCV's cascades."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facehull.arrays import Pixels
from facehull.errors import ModelError
from facehull.fitted import load_fitted
from facehull.vision.alignment import transform_points
from facehull.vision.detection import Detection, shrink, window, without_repeats
from facehull.vision.landmarks import regress_landmarks

SMALLEST = 24
PORTRAIT_SIDE, THUMBNAIL_SIDE = 128, 256
SECOND_TRIES = (
    ("frontalface_alt2", 0, False),
    ("frontalface_default", 0, False),
    ("frontalface_alt2", 20, False),
    ("frontalface_alt2", -20, False),
    ("profileface", 0, False),
    ("profileface", 0, True),
)
"""Cascades, tilts and mirrorings tried on a picture without an upright frontal face, in case it is a portrait."""


class ViolaJones:
    """A face's score is n / (n + 2), where n windows agreed on it."""

    accepted = 0.66
    certain = 0.8
    side = 1280
    confirms = False

    def __init__(self) -> None:
        if not hasattr(cv2, "CascadeClassifier"):
            raise ModelError(
                "this cv2 has no Viola-Jones; remove all opencv packages and install opencv-contrib-python-headless"
            )
        self._idle: dict[str, list[Any]] = {}
        self._lock = threading.Lock()

    def detect(self, pixels: Pixels, *, quick: bool = False) -> list[Detection]:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        if max(grey.shape) <= THUMBNAIL_SIDE:
            # Nearly all the time goes on the smallest windows, and a thumbnail with a large face has no use for them.
            faces = self._search(grey, "frontalface_alt2", max(SMALLEST, min(grey.shape) // 3), 1.1)
            if quick or any(face.score >= self.certain for face in faces):
                return without_repeats(faces)
        faces = self._search(grey, "frontalface_alt2", SMALLEST)
        if not quick and not any(face.score >= self.accepted for face in faces):
            faces += self._search_portrait(grey)
        return without_repeats(faces)

    def refine(self, pixels: Pixels, face: Detection) -> Detection:
        if turns := face.turns:
            upright = np.rot90(pixels, turns)
            found = self.refine(upright, face.turned(turns, *pixels.shape[1::-1]))
            return found.turned(-turns, *upright.shape[1::-1])
        start, around = window(face.centre - face.size, face.centre + face.size, pixels.shape[1::-1])
        region = cv2.cvtColor(pixels[around], cv2.COLOR_RGB2GRAY)
        grey, factors = shrink(region, max(region.shape) * 96 / face.size)
        box = face.moved(factors, -start * factors).box
        landmarks = regress_landmarks(grey, box, load_fitted("landmarks")["stages"])
        return replace(face, landmarks=landmarks / factors + start)

    def _search_portrait(self, grey: Pixels) -> list[Detection]:
        """Look again, harder, but only for a face that fills much of the picture."""
        small, factors = shrink(grey, PORTRAIT_SIDE)
        margin = max(small.shape) // 5
        padded = cv2.copyMakeBorder(small, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
        height, width = padded.shape
        smallest = max(SMALLEST, min(small.shape) // 3)
        for cascade, tilt, mirrored in SECOND_TRIES:
            view = cv2.getRotationMatrix2D((width / 2, height / 2), tilt, 1)
            if mirrored:
                view = np.array([[-1.0, 0, width], [0, 1, 0]])
            seen = cv2.warpAffine(padded, view, (width, height), borderMode=cv2.BORDER_REPLICATE)
            found = [face for face in self._search(seen, cascade, smallest, 1.1) if face.score >= self.accepted]
            if found:
                face = max(found, key=lambda face: face.score)
                centre = transform_points(face.centre, cv2.invertAffineTransform(view))
                face = face.moved(1, centre - face.centre - margin).moved(1 / factors)
                return [face if (cascade, tilt) == ("frontalface_alt2", 0) else replace(face, score=self.accepted)]
        return []

    def _search(self, grey: Pixels, cascade: str, smallest: int, step: float = 1.15) -> list[Detection]:
        with self._lock:  # A cascade cannot serve two threads at once.
            idle = self._idle.setdefault(cascade, [])
            classifier = idle.pop() if idle else _load_cascade(cascade)
        boxes, votes = classifier.detectMultiScale2(grey, step, 1, minSize=(smallest, smallest))
        idle.append(classifier)
        found = [
            Detection(np.array([x, y, x + w, y + h], float), None, float(n / (n + 2)))
            for (x, y, w, h), n in zip(boxes, votes, strict=True)
        ]
        return sorted(found, key=lambda face: tuple(face.box))


def _load_cascade(name: str) -> Any:
    # From memory, since OpenCV cannot open every path that Python can.
    text = Path(cv2.data.haarcascades, f"haarcascade_{name}.xml").read_text(encoding="utf-8")
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    classifier = cv2.CascadeClassifier()
    classifier.read(storage.getFirstTopLevelNode())
    return classifier
