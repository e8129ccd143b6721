"""Linking faces across frames.

Position alone carries a track only while nothing is in doubt. At a jump, a crossing, a miss or a sudden change of look,
and once a second regardless, the face is described, and it continues a track only if it resembles that track.
"""

from dataclasses import dataclass, field, replace
from functools import partial

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.core.samples import one_to_one
from facehull.parallel import ordered_map
from facehull.vision.detection import Detection, overlap
from facehull.vision.engine import Engine
from facehull.vision.pacing import Interval
from facehull.vision.quality import quality_of
from facehull.vision.track import Glimpse, Track

PATIENCE = 1.5
"""Seconds for which a lost face may come back as the same track."""
CHECK_EVERY = 1.0
FIRST_SAMPLES = 2
STEADY_DISTANCE = 0.5
SPEED = 4.0
"""How far a face may move, in face sizes a second."""


@dataclass(frozen=True, eq=False)
class Look:
    """A frame that was searched for faces."""

    time: float
    duration: float
    pixels: Pixels
    faces: list[Detection]
    interval: Interval
    zoom: float = 1.0
    """Of the pixels. The faces are in the clip's own coordinates."""

    @property
    def size(self) -> tuple[int, int]:
        return round(self.pixels.shape[1] / self.zoom), round(self.pixels.shape[0] / self.zoom)


@dataclass(eq=False)
class Tracker:
    engine: Engine
    crops: bool = False
    every_pose: bool = False
    quality: bool = False
    jobs: int | None = None
    tracks: list[Track] = field(default_factory=list)
    _previous: float | None = None

    def step(self, look: Look) -> list[Track]:
        """Take the next searched frame, and give the tracks that have ended."""
        ended = self.finish(look.time) if look.interval.ends_in_cut else self._expire(look.time)
        patches = [_patch(look.pixels, face.moved(look.zoom)) for face in look.faces]
        distances = np.array([[track.distance(look.time, face) for face in look.faces] for track in self.tracks])
        distances = distances.reshape(len(self.tracks), len(look.faces))
        free = set(range(len(self.tracks)))
        expected: dict[int, Track] = {}
        unclear = []
        for index, face in enumerate(look.faces):
            owner = self._obvious_owner(look, index, distances)
            weak = face.score < self.engine.detector.accepted
            if owner is not None:
                track = expected[index] = self.tracks[owner]
                jolt = look.interval.jolt(face.box, look.size)
                change = min(float(np.abs(patches[index] - track.patch).mean()), jolt)
                if not track.is_startled_by(change) and not self._is_due(track, look.time, weak):
                    self._extend(track, look, face, patches[index])
                    free.remove(owner)
                    continue
            if not weak:
                unclear.append(index)
            elif owner is not None:
                self.tracks[owner].changes.pop()
        faces = (look.faces[index] for index in unclear)
        described = ordered_map(partial(self._glimpse, look), faces, self.jobs if unclear[1:] else 1)
        glimpses = dict(zip(unclear, described, strict=True))
        owners = self._assign(look, glimpses, free, distances)
        for index, glimpse in glimpses.items():
            if index not in owners:
                owners[index] = self._begin(look, glimpse.face, distances[:, index])
                if index in expected and expected[index] not in owners.values():
                    expected[index].hand_over(owners[index])
            self._extend(owners[index], look, glimpse.face, patches[index])
            owners[index].remember(glimpse)
        self._previous = look.time
        return ended

    def finish(self, time: float) -> list[Track]:
        """End every track, at a cut or at the end of the clip."""
        for track in self.tracks:
            if track.last_seen == self._previous:
                track.end = max(time, track.last_seen + 1e-3)
        ended, self.tracks, self._previous = self.tracks, [], None
        return _confirmed(ended)

    def in_view(self) -> list[Track]:
        return _confirmed([track for track in self.tracks if track.last_seen == self._previous])

    def _expire(self, time: float) -> list[Track]:
        lost = [each for each in self.tracks if time - each.last_seen > PATIENCE and each.last_seen != self._previous]
        self.tracks = [track for track in self.tracks if track not in lost]
        return _confirmed(lost)

    def _obvious_owner(self, look: Look, index: int, distances: Matrix) -> int | None:
        """The track that this face plainly continues: just seen, close by, and with no other face or track near."""
        current = [row for row, track in enumerate(self.tracks) if track.last_seen == self._previous]
        near = [row for row in current if distances[row, index] < 2 * STEADY_DISTANCE]
        own = distances[near[0]] if len(near) == 1 else None
        if own is None or own[index] > STEADY_DISTANCE or (own < 2 * STEADY_DISTANCE).sum() > 1:
            return None
        touching = overlap(look.faces[index].box, np.array([face.box for face in look.faces])) > 0
        return near[0] if touching.sum() <= 1 else None

    def _is_due(self, track: Track, time: float, weak: bool) -> bool:
        waited = time - track.recent[-1].time
        if weak:
            return waited >= 2 * CHECK_EVERY
        eager = self.every_pose and len(track.changes) >= track.sample_every
        return eager or track.described < FIRST_SAMPLES or waited >= CHECK_EVERY - 1e-3

    def _glimpse(self, look: Look, face: Detection) -> Glimpse:
        seen = face.moved(look.zoom)
        if not self.engine.setup.aligned:  # The box stays, since the next frame's will come from the same search.
            seen = replace(self.engine.detector.refine(look.pixels, seen), box=seen.box, score=seen.score)
        sample = self.engine.sample(look.pixels, seen, with_crop=self.crops, time=look.time)
        direction = self.engine.population.directions(sample.descriptor)[0]
        return Glimpse(look.time, face, sample, direction, quality_of(look.pixels, seen) if self.quality else None)

    def _assign(self, look: Look, glimpses: dict[int, Glimpse], free: set[int], distances: Matrix) -> dict[int, Track]:
        """Pair described faces with the tracks within reach that they resemble, the most alike first."""
        least = self.engine.population.beyond_strangers(self.engine.population.tracking_level)
        pairs = [
            (self.tracks[row].sightings > 1, likeness, index, row)
            for row in free
            for index, glimpse in glimpses.items()
            if distances[row, index] <= 1 + SPEED * (look.time - self.tracks[row].last_seen)
            and (likeness := self.tracks[row].likeness(glimpse.direction)) >= least
        ]
        # An established track goes before one begun by a single odd frame of the same face.
        best_first = (pair[2:] for pair in sorted(pairs, key=lambda pair: pair[:2], reverse=True))
        return {index: self.tracks[row] for index, row in one_to_one(best_first).items()}

    def _begin(self, look: Look, face: Detection, distances: Matrix) -> Track:
        looks_are_dense = self._previous is not None and look.time - self._previous < 0.45 and look.duration < 0.2
        doubtful = face.score < self.engine.detector.certain or (looks_are_dense and bool((distances < 1).any()))
        self.tracks.append(Track(look.time, 128 if self.every_pose else 32, doubtful=doubtful))
        return self.tracks[-1]

    @staticmethod
    def _extend(track: Track, look: Look, face: Detection, patch: Matrix) -> None:
        track.extend(look.time, face.box, patch)
        track.end = look.time + look.duration


def _confirmed(tracks: list[Track]) -> list[Track]:
    return [track for track in tracks if track.sightings > 1 or not track.doubtful]


def _patch(pixels: Pixels, face: Detection) -> Matrix:
    """The face in 8 x 8 colours: enough to notice a change, at no cost."""
    x1, y1, x2, y2 = face.box.clip(0).astype(int)
    region = pixels[y1:y2, x1:x2]
    if not region.size:
        return np.zeros((8, 8, 3))
    return cv2.resize(region, (8, 8), interpolation=cv2.INTER_AREA).astype(np.float32)
