"""face_recognition at its defaults, printing seconds a photo: python face_recognition_peer.py FOLDER"""

import sys
import time
from pathlib import Path

import face_recognition
import numpy as np

enrolled = np.random.default_rng(0).normal(size=(200, 128))  # Only the time to compare matters here.
paths, start = sorted(Path(sys.argv[1]).rglob("*.jpg")), time.perf_counter()
for path in paths:
    for encoding in face_recognition.face_encodings(face_recognition.load_image_file(path)):
        face_recognition.face_distance(enrolled, encoding).argmin()
print((time.perf_counter() - start) / len(paths))
