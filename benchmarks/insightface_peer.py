"""insightface with its own defaults, as a program: pictures come in as pickles, and their faces go out.

It runs in an environment of its own, since it wants another OpenCV than facehull.
"""

import os
import pickle
import sys
from pathlib import Path

import cv2
import onnxruntime
from insightface.app import FaceAnalysis

USUAL_SCORE, SECOND_TRY_SCORE = 0.5, 0.2


def main():
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    pack = Path(os.environ["FACEHULL_MODELS"], "buffalo_s")
    app = FaceAnalysis(str(pack), providers=["CPUExecutionProvider"], sess_options=options)

    def faces(bgr, least_score, border):
        app.prepare(-1, least_score)
        found = app.get(cv2.copyMakeBorder(bgr, *[border] * 4, cv2.BORDER_CONSTANT))
        return [((face.bbox - border).tolist(), face.normed_embedding) for face in found]

    while sys.stdin.buffer.peek():
        bgr = pickle.load(sys.stdin.buffer)
        # Its users' usual remedies for a face that it misses, as in a tight crop.
        pickle.dump(faces(bgr, USUAL_SCORE, 0) or faces(bgr, SECOND_TRY_SCORE, len(bgr) // 4), answers)
        answers.flush()


if __name__ == "__main__":
    main()
