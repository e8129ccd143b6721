"""Naming faces in frames as they come, from a camera or any other source."""

import math
import time as clock
from dataclasses import replace

import numpy as np
from PIL import Image

from facehull.errors import UsageError
from facehull.library.recognition.identify import Judges, name_faces
from facehull.library.session import Session
from facehull.matching.judge import Case, Judge
from facehull.media.clip import thumbnail_of
from facehull.media.photo import photo_of
from facehull.results import Appearance
from facehull.scanning.clips import face_of_track
from facehull.scanning.scan import box_within
from facehull.vision.pacing import Pacer, faces_in_frame
from facehull.vision.track import Track
from facehull.vision.tracking import Look, Tracker


class Stream:
    """Made by `Gallery.stream`."""

    def __init__(self, session: Session, judges: Judges, interval: float) -> None:
        session.database.require()
        self._session, self._judges, self._engine = session, judges, session.engine()
        self._pacer, self._tracker = Pacer(interval), Tracker(self._engine)
        judges()  # An empty gallery fails at once.
        self._began = clock.monotonic()
        self._time: float | None = None
        self._decided: dict[tuple[Track, int, Judge], Case] = {}
        self._matches: list[Appearance] = []

    def feed(self, frame: np.ndarray | Image.Image, time: float | None = None) -> list[Appearance]:
        """Who is in view, each decided from their track so far.

        `time` is in seconds, by default the clock's. Between searched frames the last answer is given again.
        """
        photo = photo_of(frame)
        now = clock.monotonic() - self._began if time is None else time
        if not math.isfinite(now) or (self._time is not None and now < self._time):
            raise UsageError(f"frames must come in order of time, but {now} follows {self._time}")
        duration = 0.0 if self._time is None else now - self._time
        self._time = now
        if interval := self._pacer.judge(now, duration, thumbnail_of(photo.pixels)):
            if (engine := self._session.engine()).space != self._engine.space or engine.setup != self._engine.setup:
                self._engine, self._tracker = engine, Tracker(engine)  # After a rebuild, old tracks cannot be compared.
            faces = faces_in_frame(self._engine, photo.pixels)
            self._tracker.step(Look(now, max(duration, 0.01), photo.pixels, faces, interval))
            self._name_tracks(photo.size)
        return list(self._matches)

    def _name_tracks(self, size: tuple[int, int]) -> None:
        judge, heard, decided = self._judges(), [], {}
        for track in self._tracker.in_view():
            face = face_of_track(track, size, with_path=False)
            key = track, track.described, judge
            decided[key] = self._decided.get(key) or judge.case_of(face.descriptors)
            face = replace(face, box=box_within(track.last_box, size), time=track.last_seen)
            heard.append((face, decided[key]._replace(span=face.span)))
            track.forget_path()
        self._decided = decided
        self._matches = list(name_faces(judge, "<stream>", heard))
