"""The baseline that a user would write with OpenCV alone.

YuNet at 0.6 on the picture shrunk to 1280 px, SFace through cv2.dnn, the nearest enrolled photo, OpenCV's published
threshold, default threads, and every frame on its own. As a program:

    python benchmarks/opencv_recipe.py add GALLERY.npz FOLDER_OF_PEOPLE
    python benchmarks/opencv_recipe.py identify GALLERY.npz FILE_OR_FOLDER
"""

import json
import os
import sys
from pathlib import Path

import cv2
import numpy as np

THRESHOLD = 0.363


class Recipe:
    def __init__(self):
        folder = Path(os.environ["FACEHULL_MODELS"])
        sface = str(folder / "face_recognition_sface_2021dec_int8bq.onnx")
        self.detector = cv2.FaceDetectorYN.create(
            str(folder / "face_detection_yunet_2023mar.onnx"), "", (320, 320), 0.6
        )
        self.aligner, self.network = cv2.FaceRecognizerSF.create(sface, ""), cv2.dnn.readNet(sface)

    def faces(self, bgr, side=1280):
        """A box (x1, y1, x2, y2) and a unit descriptor for each face, largest first."""
        scale = min(1, side / max(bgr.shape[:2]))
        small = cv2.resize(bgr, None, fx=scale, fy=scale) if scale < 1 else bgr
        self.detector.setInputSize(small.shape[1::-1])
        found = self.detector.detect(small)[1]
        faces = []
        for face in sorted([] if found is None else found / np.float32(scale), key=lambda face: -face[2] * face[3]):
            self.network.setInput(cv2.dnn.blobFromImage(self.aligner.alignCrop(bgr, face), swapRB=True), "data")
            descriptor = self.network.forward().ravel()
            faces.append(
                ([*face[:2].tolist(), *(face[:2] + face[2:4]).tolist()], descriptor / np.linalg.norm(descriptor))
            )
        return faces


def nearest(descriptor, enrolled, names):
    cosines = enrolled @ descriptor
    return str(names[cosines.argmax()]) if cosines.max() >= THRESHOLD else None


def pictures_in(path):
    if path.suffix != ".mp4":
        yield 0.0, cv2.imread(str(path))
        return
    video = cv2.VideoCapture(str(path))
    while (frame := video.read()[1]) is not None:
        yield video.get(cv2.CAP_PROP_POS_MSEC) / 1000, frame


def main(command, gallery, source):
    recipe, source = Recipe(), Path(source)
    files = sorted(path for path in source.rglob("*") if path.is_file()) if source.is_dir() else [source]
    found = ((path, time, recipe.faces(picture)) for path in files for time, picture in pictures_in(path))
    if command == "add":
        names, descriptors = zip(*((path.parent.name, faces[0][1]) for path, _, faces in found if faces), strict=True)
        np.savez(gallery, names=names, descriptors=descriptors)
        return
    known = dict(np.load(gallery))
    for path, time, faces in found:
        named = [
            {"box": box, "name": nearest(descriptor, known["descriptors"], known["names"])} for box, descriptor in faces
        ]
        print(json.dumps({"source": str(path), "time": time, "faces": named}))


if __name__ == "__main__":
    main(*sys.argv[1:])
