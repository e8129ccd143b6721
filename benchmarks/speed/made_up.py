"""Made-up descriptors, drawn with real SFace's spread within and between people (measured on wild83 and LFW)."""

from functools import cache

import numpy as np

from benchmarks.data import NEURAL, cached, central, scans
from facehull.core.samples import unit_rows
from facehull.store.encoding import pack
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


def insert_faces(connection, files, descriptors):
    """Into an empty gallery, without crops. Faces and their samples are numbered from 1; `files` says where each is."""
    connection.executemany(
        "INSERT INTO files (id, digest, searched, kind, width, height) VALUES (?1, ?1, 'faces', 'photo', 8, 8)",
        zip(np.unique(files).tolist(), strict=True),
    )
    connection.executemany(
        "INSERT INTO faces (id, sighting, file, x1, y1, x2, y2, score) VALUES (?1, ?1, ?2, 0, 0, 99, 99, 1)",
        enumerate(files.tolist(), 1),
    )
    connection.executemany(
        "INSERT INTO samples (id, face, descriptor) VALUES (?1, ?1, ?2)", enumerate(map(pack, descriptors), 1)
    )
    connection.execute("INSERT INTO guesses (face) SELECT id FROM faces")
