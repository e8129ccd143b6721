"""Made-up descriptors, drawn with real SFace's spread within and between people (measured on wild83 and LFW)."""

from functools import cache

import numpy as np

from benchmarks.data import NEURAL, cached, central, scans
from facehull.core.samples import unit_rows
from facehull.vision.engine import load_engine


@cache
def spreads():
    """Square roots of the covariances between and within people."""

    def measure():
        people = [*scans("wild83/train").values(), *scans("lfw/images").values()]
        faces = [
            np.array([central(scan).descriptors.ravel() for scan in found[:12] if scan.faces])
            for found in people
            if len(found) >= 5
        ]
        within = np.vstack([(each - each.mean(0)) * np.sqrt(len(each) / (len(each) - 1)) for each in faces])
        return [
            np.linalg.cholesky(np.cov(rows.T)).astype(np.float32)
            for rows in (np.array([each.mean(0) for each in faces]), within)
        ]

    return cached("made-up-spreads", measure)


def made_up_people(count, random):
    return random.standard_normal((count, 128), np.float32) @ spreads()[0].T + load_engine(NEURAL).population.mean


def made_up_photos(people, random):
    return unit_rows(people + random.standard_normal(people.shape, np.float32) @ spreads()[1].T)
