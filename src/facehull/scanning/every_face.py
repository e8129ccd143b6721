"""Searching for all that might be a face, in a photo or in every frame of a clip, and describing what can be."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.face import Face
from facehull.media.clip import Clip, Frame
from facehull.media.photo import Photo
from facehull.parallel import ordered_map
from facehull.scanning.clips import face_of_track, look_at
from facehull.scanning.scan import face_of
from facehull.vision.covering import Sighting
from facehull.vision.detection import Detection, without_repeats
from facehull.vision.engine import Engine
from facehull.vision.pacing import VIDEO_SIDE, Interval, Pacer
from facehull.vision.search import search_finely, search_photo, within_limit
from facehull.vision.track import Track
from facehull.vision.tracking import Look, Tracker

_WEAKEST_IN_A_PHOTO = 0.5
_FINE_EVERY, _FINE_SIDE = 0.2, 1920
"""Tiny and sideways faces are looked for at this interval, and followed by their position in between."""


@dataclass(frozen=True, eq=False)
class Watched:
    times: Matrix
    shots: Indices
    """For each frame, the number of cuts before it."""
    sightings: list[Sighting]


def faces_in_photo(engine: Engine, photo: Photo, *, describe: bool) -> list[tuple[Matrix, Face]]:
    """Each with its box, which may reach past the edge. A weak detection, or half a face, is not described."""
    found = search_photo(engine.detector, photo, lambda: photo, weakest=_WEAKEST_IN_A_PHOTO)[1]
    finer = [face for face in search_finely(engine.detector, photo.pixels) if face.score >= _WEAKEST_IN_A_PHOTO]

    def face(detection: Detection) -> Face:
        is_half = detection in finer and (detection.box[0] < 0 or detection.box[2] > photo.size[0])
        if not describe or is_half or detection.score < engine.detector.accepted:
            return face_of(detection, photo.size, ())
        refined = engine.detector.refine(photo.pixels, detection) if detection in finer else detection
        return face_of(detection, photo.size, (engine.sample(photo.pixels, refined),))

    every = without_repeats(found + sorted(finer, key=lambda face: -face.score), in_order=True)
    return [(each.box, face(each)) for each in within_limit(every)]


def watch_clip(
    clip: Clip,
    engine: Engine,
    spare: Callable[[Face], bool] | None,
    jobs: int | None,
    progress: Callable[[float], None],
) -> Watched:
    """All sightings, but for those of the tracks that `spare` lets go."""
    pacer, tracker, fine_at, size, end = Pacer(0), Tracker(engine, jobs=jobs), -np.inf, (0, 0), 0.0
    times: list[float] = []
    cuts: list[bool] = []
    sightings: dict[tuple[float, ...], Sighting] = {}

    def frames() -> Iterator[tuple[Frame, Interval, bool]]:
        nonlocal fine_at
        for frame in clip.frames():
            interval = pacer.judge(frame.time, max(frame.duration, 0.01), frame.thumbnail)
            assert interval is not None
            fine_at = frame.time if interval.ends_in_cut or frame.time - fine_at > _FINE_EVERY - 1e-3 else fine_at
            yield frame, interval, fine_at == frame.time

    def search(chosen: tuple[Frame, Interval, bool]) -> tuple[Look, list[Detection]]:
        frame, interval, is_fine = chosen
        look = look_at(frame, interval, engine)
        finer = search_finely(engine.detector, look.pixels, _FINE_SIDE, VIDEO_SIDE) if is_fine else []
        both = without_repeats(look.faces + [face.moved(1 / look.zoom) for face in finer], in_order=True)
        return look, [face for face in both if face not in look.faces]

    def let_go(tracks: list[Track]) -> None:
        for track in tracks:
            for row in track.path.tolist() if spare and spare(face_of_track(track, size, with_path=False)) else ():
                del sightings[tuple(row)]

    for look, more in ordered_map(search, frames(), jobs, ahead=2):
        sightings |= {(look.time, *face.box): Sighting(len(times), face.box, face.score) for face in look.faces + more}
        times.append(look.time)
        cuts.append(look.interval.ends_in_cut)
        size, end = look.size, look.time + look.duration
        let_go(tracker.step(look) if spare else [])
        progress(look.time)
    let_go(tracker.finish(end))
    return Watched(np.array(times), np.cumsum(cuts), list(sightings.values()))
