"""The ways in which real pictures of faces are poor."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from facehull.arrays import Matrix, Pixels
from facehull.scanning.spoiling.cartoons import cartoon
from facehull.vision.detection import Detection

Spoiler = Callable[[Pixels, Detection, Generator], Pixels]
"""The face must have landmarks."""


def dark(pixels: Pixels, face: Detection, random: Generator) -> Pixels:
    exposed = pixels * random.uniform(0.05, 0.16)
    return _saved(exposed + random.normal(0, random.uniform(0.5, 2.5), pixels.shape), 85)


def half_lit(pixels: Pixels, face: Detection, random: Generator) -> Pixels:
    """By one lamp at the side, which leaves the rest of the face almost black."""
    rows, columns = np.indices(pixels.shape[:2])
    angle = random.normal(0, 0.6) + np.pi * random.integers(2)
    across = ((columns - face.centre[0]) * np.cos(angle) + (rows - face.centre[1]) * np.sin(angle)) / face.width
    light = 0.5 + 0.5 * np.tanh((across - random.uniform(0, 0.35)) / random.uniform(0.04, 0.15))
    shown = grey(pixels, face, random) if random.random() < 0.5 else pixels
    lit = shown * (light * random.uniform(0.6, 1.3) + random.uniform(0.02, 0.12))[..., None]
    return _saved(lit + random.normal(0, 1.5, pixels.shape[:2])[..., None], 85)


def blurred(pixels: Pixels, face: Detection, random: Generator) -> Pixels:
    return cv2.GaussianBlur(pixels, (0, 0), face.width * random.uniform(0.025, 0.05))


def tiny(pixels: Pixels, face: Detection, random: Generator) -> Pixels:
    return _enlarged_from(pixels, random.uniform(9, 24) / face.width, 80)


def small(pixels: Pixels, face: Detection, random: Generator) -> Pixels:
    return _enlarged_from(pixels, random.uniform(20, 36) / face.width, 95)


def grey(pixels: Pixels, face: Detection, random: Generator) -> Pixels:
    return np.repeat(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None], 3, axis=2)


def old_print(pixels: Pixels, face: Detection, random: Generator) -> Pixels:
    faded = grey(pixels, face, random) * random.uniform(0.55, 0.95) + random.uniform(0, 50)
    tinted = faded * (1 + random.uniform(0, 0.15) * np.array([0.5, 0, -1]))
    soft = cv2.GaussianBlur(tinted, (0, 0), face.width * random.uniform(0.004, 0.016))
    return _saved(soft + random.normal(0, random.uniform(1, 5), pixels.shape[:2])[..., None], 75)


def sunglasses(pixels: Pixels, face: Detection, random: Generator) -> Pixels:
    assert face.landmarks is not None
    eyes, canvas, shade = face.landmarks[:2], pixels.copy(), random.integers(0, 45, 3).tolist()
    across = eyes[1] - eyes[0]
    gap = max(float(np.linalg.norm(across)), face.width / 4)
    axes = round(gap * random.uniform(0.4, 0.5)), round(gap * random.uniform(0.28, 0.4))
    for eye in eyes.round().astype(int).tolist():
        cv2.ellipse(canvas, eye, axes, np.degrees(np.arctan2(*across[::-1])), 0, 360, shade, -1, cv2.LINE_AA)
    return cv2.line(canvas, *eyes.round().astype(int).tolist(), shade, max(round(gap / 10), 1))


def mask(pixels: Pixels, face: Detection, random: Generator) -> Pixels:
    assert face.landmarks is not None
    eyes = face.landmarks[:2].mean(0)
    down = face.landmarks[3:].mean(0) - eyes
    across, top = np.array([down[1], -down[0]]), random.uniform(0.25, 0.4)
    outline = [(0, top), (0.95, top + 0.15), (0.8, 1.3), (0.3, 1.7), (-0.3, 1.7), (-0.8, 1.3), (-0.95, top + 0.15)]
    colours = [[150, 195, 225], [235, 235, 235], [30, 30, 30], random.integers(0, 256, 3).tolist()]
    corners = np.array([eyes + x * across + y * down for x, y in outline]).round().astype(np.int32)
    return cv2.fillPoly(pixels.copy(), [corners], colours[random.integers(4)], cv2.LINE_AA)


def masked(pixels: Pixels, face: Detection, random: Generator) -> Pixels:
    """With sunglasses."""
    return mask(sunglasses(pixels, face, random), face, random)


SPOILERS: dict[str, Spoiler] = {
    each.__name__: each
    for each in (dark, half_lit, blurred, tiny, small, grey, old_print, sunglasses, mask, masked, cartoon)
}


def _enlarged_from(pixels: Pixels, factor: float, quality: int) -> Pixels:
    shrunk = cv2.resize(pixels, None, fx=min(factor, 1), fy=min(factor, 1), interpolation=cv2.INTER_AREA)
    return cv2.resize(_saved(shrunk, quality), pixels.shape[1::-1], interpolation=cv2.INTER_LINEAR)


def _saved(pixels: Matrix, quality: int) -> Pixels:
    jpeg = cv2.imencode(".jpg", pixels.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
