"""The colour crop that stands for a face once its photo has gone."""

import numpy as np

from facehull.arrays import Pixels
from facehull.face import Crop
from facehull.media.photo import encode_jpeg
from facehull.vision.detection import Detection, shrink, window
from facehull.vision.lighting import lit_face
from facehull.vision.quality import sharpness_of

CROP_SIDE = 224


def cut_out(pixels: Pixels, face: Detection, side: float = CROP_SIDE) -> tuple[Pixels, Detection]:
    """Twice the face's box, upright and at most `side` pixels, and the face within it."""
    extent = face.box[2:] - face.box[:2]
    start, around = window(face.centre - extent, face.centre + extent, pixels.shape[1::-1])
    small, factors = shrink(pixels[around], side)
    inside = face.moved(factors, -start * factors).turned(face.turns, small.shape[1], small.shape[0])
    return np.ascontiguousarray(np.rot90(small, face.turns)), inside


def crop_of(pixels: Pixels, face: Detection) -> Crop:
    picture, inside = cut_out(pixels, face)
    landmarks = [] if inside.landmarks is None else inside.landmarks.ravel().tolist()
    geometry = (inside.score, *inside.box.tolist(), *landmarks)
    return Crop(encode_jpeg(lit_face(picture)), sharpness_of(picture, inside), geometry)


def detection_in(crop: Crop) -> Detection:
    """Where the face lies in the crop."""
    numbers = np.array(crop.geometry)
    return Detection(numbers[1:5], numbers[5:].reshape(5, 2) if len(numbers) > 5 else None, crop.geometry[0])
