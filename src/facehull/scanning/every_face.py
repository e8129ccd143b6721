"""Searching for all that might be a face, in a photo or in every frame of a clip, and describing what can be."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from facehull.arrays import Indices, Matrix, Pixels
from facehull.face import Face
from facehull.media.clip import Clip, Frame
from facehull.media.photo import Photo
from facehull.parallel import ordered_map
from facehull.scanning.clips import face_of_track, look_at
from facehull.scanning.scan import face_of
from facehull.vision.detection import Detection, without_repeats
from facehull.vision.engine import Engine
from facehull.vision.hiding.covering import Sighting
from facehull.vision.hiding.search import candidates_in, suspicion
from facehull.vision.pacing import Interval, Pacer
from facehull.vision.search import TINY, within_limit
from facehull.vision.track import Track
from facehull.vision.tracking import Look, Tracker
from facehull.vision.yunet import WEAKEST, YuNet

Sparing = Callable[[Face, Matrix], Sequence[bool]]
"""For a track and a descriptor from each of its frames, those in which it may be seen."""
_FINE_EVERY = 0.2
"""Tiny and sideways faces are looked for at this interval, and followed by their position in between."""
_A_BLINK = 2
"""So many frames in a row may fail to show whose a face is, before it is suspected of being someone else's."""
_MOSTLY_IN_SIGHT = 0.75
_WORTH_A_LOOK = 0.45


class Suspect(NamedTuple):
    detection: Detection
    face: Face
    suspicion: float
    """From 1 on, it is taken for a face."""


@dataclass(frozen=True, eq=False)
class Watched:
    times: Matrix
    shots: Indices
    """For each frame, the number of cuts before it."""
    size: tuple[int, int]
    sightings: list[Sighting]
    """Of the faces that are to be hidden."""
    shown: dict[int, list[Matrix]] = field(default_factory=dict)
    """By frame, the boxes of the faces that may be seen."""
    blinks: dict[int, list[Matrix]] = field(default_factory=dict)
    """Likewise, where one of those cannot be vouched for just then."""


def suspects_in(engine: Engine, photo: Photo, *, describe: bool) -> list[Suspect]:
    """A weak detection, a repeat, or half a face is not described."""
    found = candidates_in(_yunet(engine), photo.pixels)
    within_limit([each for each in found if each.score >= engine.detector.accepted])
    wanted = (
        each
        for each in found
        if describe and each.score >= _WORTH_A_LOOK and _share_in_sight(each, photo) >= _MOSTLY_IN_SIGHT
    )
    closer = {each: engine.detector.refine(photo.pixels, each) for each in without_repeats([*wanted], in_order=True)}

    def suspect(detection: Detection) -> Suspect:
        seen = closer.get(detection, detection)
        is_clear = detection in closer and seen.score >= engine.detector.accepted
        face = face_of(seen, photo.size, (engine.sample(photo.pixels, seen),) if is_clear else ())
        return Suspect(seen if is_clear else detection, face, suspicion(detection, photo.size))

    return list(map(suspect, found))


def watch_clip(
    clip: Clip, engine: Engine, spare: Sparing | None, jobs: int | None, progress: Callable[[float], None]
) -> Watched:
    tracker, size, end = Tracker(engine, jobs=jobs), (0, 0), 0.0
    times: list[float] = []
    cuts: list[bool] = []
    sightings: dict[tuple[float, ...], Sighting] = {}
    descriptors: dict[tuple[float, ...], Matrix] = {}
    shown, blinks = defaultdict[int, list[Matrix]](list), defaultdict[int, list[Matrix]](list)

    def search(chosen: tuple[Frame, Interval, bool]) -> tuple[Look, list[Detection], list[Matrix]]:
        frame, interval, is_fine = chosen
        look = look_at(frame, interval, engine)
        finer = candidates_in(_yunet(engine), look.pixels, with_mirror=False) if is_fine else []
        finer = [face.moved(1 / look.zoom) for face in finer if face.score >= WEAKEST]
        more = [face for face in without_repeats(look.faces + finer, in_order=True) if face not in look.faces]
        return look, more, [_described(engine, look.pixels, face.moved(look.zoom)) for face in look.faces if spare]

    def let_go(tracks: list[Track]) -> None:
        for track in tracks if spare else ():
            assert spare
            keys = list(map(tuple, track.path.tolist()))
            verdicts = spare(
                face_of_track(track, size, with_path=False), np.array([*map(descriptors.pop, keys)], np.float32)
            )
            for is_shown, pairs in groupby(zip(keys, verdicts, strict=True), lambda pair: pair[1]):
                run = [key for key, _ in pairs]
                for key in run if is_shown or (len(run) <= _A_BLINK and any(verdicts)) else ():
                    sighting = sightings.pop(key)
                    (shown if is_shown else blinks)[sighting.frame].append(sighting.box)

    for look, more, described in ordered_map(search, _frames_of(clip), jobs, ahead=2):
        sightings |= {(look.time, *face.box): Sighting(len(times), face.box, face.score) for face in look.faces + more}
        descriptors |= {(look.time, *face.box): each for face, each in zip(look.faces, described, strict=False)}
        times.append(look.time)
        cuts.append(look.interval.ends_in_cut)
        size, end = look.size, look.time + look.duration
        let_go(tracker.step(look) if spare else [])
        progress(look.time)
    let_go(tracker.finish(end))
    return Watched(np.array(times), np.cumsum(cuts), size, list(sightings.values()), dict(shown), dict(blinks))


def _frames_of(clip: Clip) -> Iterator[tuple[Frame, Interval, bool]]:
    """Each with whether it is to be searched finely."""
    pacer, fine_at = Pacer(0), -np.inf
    for frame in clip.frames():
        interval = pacer.judge(frame.time, max(frame.duration, 0.01), frame.thumbnail)
        assert interval is not None
        fine_at = frame.time if interval.ends_in_cut or frame.time - fine_at > _FINE_EVERY - 1e-3 else fine_at
        yield frame, interval, fine_at == frame.time


def _described(engine: Engine, pixels: Pixels, face: Detection) -> Matrix:
    """In half precision, since a long track has very many."""
    is_worth_it = face.score >= engine.detector.accepted and face.size >= TINY
    seen = engine.detector.refine(pixels, face) if is_worth_it else face
    return engine.sample(pixels, seen).descriptor.astype(np.float16)


def _share_in_sight(face: Detection, photo: Photo) -> float:
    """Of its width."""
    return float(np.ptp(face.box[::2].clip(0, photo.size[0]))) / face.width


def _yunet(engine: Engine) -> YuNet:
    assert isinstance(engine.detector, YuNet), "only the neural engine hides faces"
    return engine.detector
