"""Fit the classic engine's landmark regression to YuNet's landmarks (model-labelled) on wild83/train."""

import cv2
import numpy as np

from benchmarks.data import DATA, central, scans
from facehull.fitted import FOLDER
from facehull.vision.alignment import transform_points
from facehull.vision.landmarks import SIDE, ZOOMS, corrected, first_guess, look
from facehull.vision.viola_jones import ViolaJones

STARTS = 3
RIDGE = 30.0
MIRRORED_ORDER = [1, 0, 2, 4, 3]


def examples(random):
    """Grey pictures, true landmarks, and starts: Viola-Jones boxes, shaken so that the cascade learns to recover."""
    detector = ViolaJones()
    for scan in (scan for found in scans("wild83/train").values() for scan in found if scan.faces):
        picture = cv2.imread(str(DATA / scan.source))[..., ::-1]
        boxes = [face.box for face in detector.detect(np.ascontiguousarray(picture)) if face.size > 40]
        if not boxes:
            continue
        grey, truth, guess = (
            cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY),
            np.array(central(scan).landmarks),
            first_guess(boxes[0]),
        )
        for mirror in (False, True):
            if mirror:
                grey = np.ascontiguousarray(grey[:, ::-1])
                truth, guess = (
                    (points * (-1, 1) + (grey.shape[1] - 1, 0))[MIRRORED_ORDER] for points in (truth, guess)
                )
            for start in range(STARTS):
                shake = cv2.getRotationMatrix2D(tuple(guess.mean(0)), random.normal(0, 7), random.normal(1, 0.07))
                shake[:, 2] += random.normal(0, 3, 2)
                yield grey, truth, transform_points(guess, shake) if start else guess


def main():
    random = np.random.default_rng(0)
    pictures, truths, guesses = zip(*examples(random), strict=True)
    stages = []
    for stage in range(len(ZOOMS)):
        seen = [look(picture, guess, stage) for picture, guess in zip(pictures, guesses, strict=True)]
        features = np.array([each[0] for each in seen])
        targets = np.array(
            [transform_points(t, each[1]).ravel() - SIDE / 2 for t, each in zip(truths, seen, strict=True)]
        )
        penalty = np.diag(np.append(np.full(features.shape[1] - 1, RIDGE), 0))
        stages.append(np.linalg.solve(features.T @ features + penalty, features.T @ targets).astype(np.float32))
        guesses = [corrected(guess, *each, stages[-1]) for guess, each in zip(guesses, seen, strict=True)]
        errors = np.linalg.norm(np.subtract(guesses, truths), axis=2).mean(1)
        print(f"stage {stage}: median error {np.median(errors):.2f} px on the training faces")
    np.savez_compressed(FOLDER / "landmarks.npz", stages=np.array(stages))


if __name__ == "__main__":
    main()
