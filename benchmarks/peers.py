"""What other programs make of the pictures that the benchmarks' scans come from."""

import os
import pickle
import subprocess
import threading
import weakref
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np

from benchmarks.data import DATA, RESULTS, cached, frames_of, scans, shrunk_picture, spoiled_picture
from benchmarks.opencv_recipe import THRESHOLD, Recipe
from facehull.media.sources import Item
from facehull.parallel import ordered_map


class Insightface:
    """INSIGHTFACE names the Python that has it."""

    def __init__(self):
        command = [os.environ["INSIGHTFACE"], "-W", "ignore", Path(__file__).with_name("insightface_peer.py")]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        weakref.finalize(self, self._process.communicate)

    def faces(self, bgr):
        pickle.dump(bgr, self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)


PEERS = {"recipe": Recipe, "insightface": Insightface}
USUAL_THRESHOLDS = {"recipe": THRESHOLD, "insightface": 0.4}


def main_faces(peer, sources):
    """For each source, the peer's descriptors of the main face in its frames. Some frames have none."""
    known, workers = _described(peer), threading.local()

    def describe(source):
        workers.own = getattr(workers, "own", None) or PEERS[peer]()
        found = (_main_face(workers.own, rgb, by_place=source.startswith("lfw")) for rgb in _frames(source))
        return [descriptor for descriptor in found if descriptor is not None]

    if missing := sorted(set(sources) - known.keys()):
        cv2.setNumThreads(1)
        known.update(zip(missing, ordered_map(describe, missing), strict=True))
        (RESULTS / "cache" / f"{peer}.pickle").write_bytes(pickle.dumps(known))
    return [known[source] for source in sources]


@cache
def _described(peer):
    return cached(peer, dict)


def _main_face(program, rgb, *, by_place):
    def rank(face):
        corners = np.reshape(face[0], (2, 2))
        return np.abs(corners.mean(0) - len(rgb) / 2).sum() if by_place else -np.prod(corners[1] - corners[0])

    return min(program.faces(np.ascontiguousarray(rgb[..., ::-1])), key=rank, default=(None, None))[1]


def _frames(source):
    path, _, change = source.partition("@")
    if source.startswith("person"):
        person, series, frame = source.split("/")
        return [_clip(f"pointing04/series{series}/{person}/clip.mp4")[int(frame)]]
    if not change:
        return _clip(path) if path.endswith(".mp4") else [Item("", DATA / path).photo().pixels]
    folder, person, _ = path.rsplit("/", 2)
    scan = next(scan for scan in scans(folder)[person] if scan.source == path)
    return [shrunk_picture(scan, int(change)) if change.isdigit() else spoiled_picture(scan, change)]


@lru_cache(4)
def _clip(path):
    return frames_of(DATA / path)
