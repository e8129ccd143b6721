"""Scanning one clip into tracks, as a stream."""

from collections.abc import Callable, Iterator
from contextlib import closing

import numpy as np

from facehull.errors import UnreadableError
from facehull.face import Face
from facehull.media.clip import Frame
from facehull.media.slides import Pages
from facehull.media.sources import Item
from facehull.parallel import ordered_map, prefetched, resolve_jobs
from facehull.scanning.photos import scan_pages
from facehull.scanning.scan import Scan, Wanted, box_within
from facehull.vision.engine import Engine
from facehull.vision.pacing import LOOK_EVERY, Interval, Pacer, faces_in_frame
from facehull.vision.track import Track
from facehull.vision.tracking import Look, Tracker

_TRACKS_A_PART = 16
_FEWEST_AHEAD, _MOST_AHEAD, _BYTES_AHEAD = 4, 16, 64 * 2**20


def scan_clip(
    item: Item, engine: Engine, wanted: Wanted, jobs: int | None = None, progress: Callable[[float], None] | None = None
) -> Iterator[Scan]:
    """The clip's tracks, a few at a time. `progress` is told the share of the clip that is done."""
    describers = max(resolve_jobs(jobs) // 2, 1)  # Decoding and searching keep the other cores busy.
    tracker = Tracker(engine, crops=wanted.crops, every_pose=wanted.every_pose, quality=wanted.quality, jobs=describers)
    pacer = Pacer(LOOK_EVERY / 2 if wanted.every_pose else LOOK_EVERY)
    end, size = 0.0, (0, 0)
    ended: list[Track] = []

    with item.clip(threads=min(resolve_jobs(jobs), 8)) as clip:
        if isinstance(clip, Pages):
            yield scan_pages(item.label, clip, engine, wanted, jobs, progress or (lambda _: None))
            return

        def chosen_frames() -> Iterator[tuple[Frame, Interval]]:
            nonlocal end, size
            for frame in clip.frames():
                end, size = frame.time + frame.duration, frame.size
                if interval := pacer.judge(frame.time, frame.duration, frame.thumbnail):
                    yield frame, interval

        looks = ordered_map(lambda chosen: look_at(*chosen, engine), chosen_frames(), jobs, ahead=2)
        try:
            with closing(looks), prefetched(looks, jobs, _looks_ahead) as ready:
                for look in ready:
                    ended += tracker.step(look)
                    if progress:
                        progress(clip.share_done(look.time))
                    if len(ended) >= _TRACKS_A_PART:
                        yield Scan(item.label, _faces(ended, size), size=size, is_video=True, last_part=False)
                        ended = []
            problem = clip.problem
        except UnreadableError as error:
            problem = str(error)
    yield Scan(item.label, _faces(ended + tracker.finish(end), size), problem, size, is_video=True)


def look_at(frame: Frame, interval: Interval, engine: Engine) -> Look:
    pixels = frame.detailed_pixels()
    faces = [face.moved(1 / frame.zoom) for face in faces_in_frame(engine, pixels)]
    return Look(frame.time, frame.duration, pixels, faces, interval, frame.zoom)


def face_of_track(track: Track, size: tuple[int, int], *, with_path: bool = True) -> Face:
    best = max(track.glimpses, key=lambda glimpse: glimpse.face.score)
    steps = track.path.tolist() if with_path else ()
    path = tuple((round(time, 3), box_within(np.array(box), size)) for time, *box in steps)
    start, end, time = (round(moment, 3) for moment in (track.start, track.end, best.time))
    samples = tuple(glimpse.sample for glimpse in track.glimpses)
    box, score = box_within(best.face.box, size), round(best.face.score, 4)
    return Face(box, score, None, start, end, time, path, None, samples, best.quality)


def _looks_ahead(look: Look) -> int:
    """Enough for decoding to go on while the faces after a cut are described."""
    return min(max(_BYTES_AHEAD // look.pixels.nbytes, _FEWEST_AHEAD), _MOST_AHEAD)


def _faces(tracks: list[Track], size: tuple[int, int]) -> tuple[Face, ...]:
    return tuple(face_of_track(track, size) for track in tracks)
