"""Drawn faces in many styles. A network that was trained on photos takes them all for one person."""

import cv2
import numpy as np
from numpy.random import Generator

from facehull.arrays import Matrix, Pixels
from facehull.vision.detection import Detection

Pair = tuple[float, float]


def cartoon(pixels: Pixels, face: Detection, random: Generator) -> Pixels:
    """A drawing in place of the whole picture, with its features near the real face's."""
    assert face.landmarks is not None
    width, canvas = face.width, np.full_like(pixels, random.integers(100, 256, 3))
    features = face.landmarks + random.normal(0, width / 60, (5, 2))
    skins = [
        np.array([250, 205, 170]) * random.uniform(0.45, 1),
        random.integers(130, 256, 3),
        np.array([255, 215, 40]),
    ]
    skin, hair = skins[random.choice(3, p=[0.7, 0.15, 0.15])], random.integers(0, 170, 3)
    ink, stroke = random.integers(0, 70) * np.ones(3), max(round(width * random.uniform(0.01, 0.035)), 1)

    def draw(centre: Matrix, axes: Pair, colour: Matrix, arc: Pair = (0, 360), line: int = -1) -> None:
        size = [max(round(each * width), 1) for each in axes]
        cv2.ellipse(canvas, centre.round().astype(int).tolist(), size, 0, *arc, colour.tolist(), line, cv2.LINE_AA)

    def maybe(chance: float) -> bool:
        return random.random() < chance

    head = random.uniform(0.46, 0.62), random.uniform(0.56, 0.74)
    if maybe(0.6):
        draw(face.centre - (0, width / 7), (head[0] + 0.08, head[1]), hair)
    draw(face.centre, head, skin)
    if maybe(0.5):
        draw(face.centre, head, ink, line=stroke)
    if maybe(0.5):
        draw(face.centre - (0, width * head[1] / 2), (head[0], head[1] * random.uniform(0.5, 0.7)), hair, (180, 360))
    eye, roundness, iris = random.uniform(0.05, 0.14), random.uniform(0.5, 1.2), random.integers(0, 130, 3)
    has_whites, has_lids, has_brows = maybe(0.75), maybe(0.5), maybe(0.7)
    for centre in features[:2]:
        if has_whites:
            draw(centre, (eye, eye * roundness), np.full(3, 255))
        if has_lids:
            draw(centre, (eye, eye * roundness), ink, line=stroke)
        draw(centre, (eye / 2, eye / 2), iris)
        draw(centre, (eye / 4, eye / 4), ink)
        if has_brows:
            draw(centre - (0, width * (eye * roundness + 0.04)), (eye, 0.03), hair, (180, 360), stroke)
    if maybe(0.6):
        draw(features[2], (random.uniform(0.03, 0.09), 0.05), skin * 0.6, (0, 180), stroke if maybe(0.6) else -1)
    elif maybe(0.7):
        corners = features[2] + width * np.array([(0, -0.16), (-0.06, 0.02), (0.05, 0.02)])
        nose = [corners.round().astype(np.int32)]
        cv2.polylines(canvas, nose, maybe(0.5), (skin * 0.5).tolist(), stroke, cv2.LINE_AA)
    lips = np.array([random.uniform(120, 220), 50, 60]) if maybe(0.7) else ink
    mouth = random.uniform(0.1, 0.26), random.uniform(0.02, 0.12)
    draw(features[3:].mean(0), mouth, lips, (0, 360 if maybe(0.3) else 180), stroke if maybe(0.5) else -1)
    return cv2.GaussianBlur(canvas, (0, 0), random.uniform(0.1, max(width / 70, 0.2)))
