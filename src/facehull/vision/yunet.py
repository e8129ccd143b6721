"""The YuNet face detector (Wu, Peng and Yu, 2023)."""

from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.vision import close_look
from facehull.vision.detection import Detection
from facehull.vision.model_files import YUNET
from facehull.vision.runtime import Network, import_openvino, taking_rgb_bytes

STRIDES = (8, 16, 32)
WEAKEST = 0.4


class YuNet:
    accepted = 0.6
    certain = 0.85
    side = 1024
    confirms = True

    def __init__(self, path: Path) -> None:
        self._any_size = Network(path, f"{YUNET.sha256} any size", partial(_adapt, side=-1))
        # A network of fixed size needs no planning on each call, which would double the cost of so small a one.
        self._close_up = Network(path, f"{YUNET.sha256} {close_look.SIDE}", partial(_adapt, side=close_look.SIDE))

    def detect(self, pixels: Pixels, *, quick: bool = False) -> list[Detection]:
        height, width = pixels.shape[:2]
        padded = cv2.copyMakeBorder(pixels, 0, -height % 32, 0, -width % 32, cv2.BORDER_CONSTANT)
        network = self._close_up if padded.shape[:2] == (close_look.SIDE, close_look.SIDE) else self._any_size
        boxes, landmarks, scores = _decode(network(padded), *padded.shape[:2])
        sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
        kept = cv2.dnn.NMSBoxes(sized, scores.astype(np.float32), 0.0, 0.3) if len(scores) else ()
        return [Detection(boxes[index], landmarks[index], float(scores[index])) for index in kept]

    def refine(self, pixels: Pixels, face: Detection) -> Detection:
        look = close_look.CloseLook(lambda view: _decode(self._close_up(view), *view.shape[:2]), pixels)
        return look.refine(face, is_sure=face.score >= self.accepted)


def _adapt(model: Any, side: int) -> Any:
    """Set the size (-1 for any), and join the outputs into one row an anchor: class, object, box, landmarks."""
    openvino = import_openvino()
    model.reshape([1, 3, side, side])
    heads = {result.output(0).any_name: result.input_value(0) for result in model.get_results()}
    levels = [
        openvino.opset13.concat([heads[f"{head}_{stride}"] for head in ("cls", "obj", "bbox", "kps")], 2)
        for stride in STRIDES
    ]
    return taking_rgb_bytes(openvino.Model([openvino.opset13.concat(levels, 1)], model.get_parameters()), bgr=True)


def _decode(anchors: Matrix, height: int, width: int) -> tuple[Matrix, Matrix, Matrix]:
    """Boxes, landmarks and scores of the anchors that see something like a face."""
    found = np.flatnonzero(anchors[:, 0] * anchors[:, 1] >= WEAKEST**2)
    if not len(found):
        return np.empty((0, 4)), np.empty((0, 5, 2)), np.empty(0)
    rows = anchors[found].astype(np.float64)
    starts = np.cumsum([0] + [(height // stride) * (width // stride) for stride in STRIDES])
    level = np.searchsorted(starts, found, side="right") - 1
    stride = np.array(STRIDES)[level]
    row, column = np.divmod(found - starts[level], width // stride)
    cell, stride = np.column_stack([column, row]), stride[:, None]
    scores = np.sqrt(rows[:, 0].clip(0, 1) * rows[:, 1].clip(0, 1))
    sizes = np.exp(rows[:, 4:6]) * stride
    corners = (cell + rows[:, 2:4]) * stride - sizes / 2
    landmarks = (rows[:, 6:].reshape(-1, 5, 2) + cell[:, None]) * stride[:, None]
    return np.hstack([corners, corners + sizes]), landmarks, scores
