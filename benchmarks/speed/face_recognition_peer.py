"""face_recognition at its defaults: python face_recognition_peer.py FOLDER"""

import sys
from pathlib import Path

import face_recognition
import numpy as np

enrolled = np.random.default_rng(0).normal(size=(200, 128))  # Only the time to compare matters here.
for path in sorted(Path(sys.argv[1]).rglob("*.jpg")):
    for encoding in face_recognition.face_encodings(face_recognition.load_image_file(path)):
        face_recognition.face_distance(enrolled, encoding).argmin()
