"""Taking the face tags of other programs as labels. Each is taken once, so what the user then says here stands."""

import os
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facehull.errors import FacehullError
from facehull.files import stamp_of
from facehull.library.decisions.actions import Action, acting
from facehull.library.intake.survey import Survey, is_in_memory
from facehull.library.session import Session
from facehull.media.regions import Region, face_in
from facehull.media.sidecar_files import Sidecars
from facehull.names import name_key
from facehull.parallel import batched
from facehull.results import Appearance, Problem
from facehull.store import faces, files, labels, listings, people
from facehull.store.query import Query

_FILES_AT_ONCE = 5000


class _Tagged(NamedTuple):
    face: int
    region: Region
    mark: int
    """Stands for the name, which must not outlive its person's erasure."""


class TagReading:
    """For one run of the index. With `again`, tags are read even where neither photo nor sidecar has changed."""

    def __init__(self, session: Session, survey: Survey, *, again: bool) -> None:
        self._session, self._survey, self._again, self._sidecars = session, survey, again, Sidecars()
        self._action: int | None = None
        self.labelled = 0
        self.problems: list[Problem] = []

    def run(self) -> None:
        for batch in batched(list(self._due()), _FILES_AT_ONCE):
            stamps, tagged = self._read(dict(batch))
            if tagged:
                with acting(self._session, "take face tags", self._action) as action:
                    self._action = action.id
                    self._label(action, tagged)
                    action.follow()
            if stamps:
                with self._session.database.writing() as connection:
                    files.mark_tags_read(connection, stamps)

    def _due(self) -> Iterator[tuple[bytes, str]]:
        """Paths, each with its sidecar's stamp."""
        for path, entry in self._survey.entries.items():
            known = entry.known if entry.known and entry.known.stamp == entry.stamp else None
            if not is_in_memory(path) and (known is None or known.file):
                sidecar = self._sidecars.of(os.fsdecode(path))
                stamp = (sidecar and stamp_of(sidecar)) or ""
                if self._again or known is None or known.tags_read != stamp:
                    yield path, stamp

    def _read(self, due: dict[bytes, str]) -> tuple[dict[bytes, str], list[_Tagged]]:
        from facehull.media.xmp import read_regions

        with self._session.database.reading() as connection:
            located = {
                path: each.file
                for path, each in files.read_locations(connection, due).items()
                if each.file and path in due and each.stamp == self._survey.entries[path].stamp
            }
            photos = files.photos_with_faces(connection, located.values())
        regions: dict[bytes, list[Region]] = {}
        for path in (path for path, file in located.items() if file in photos):
            try:
                found = read_regions(os.fsdecode(path), self._sidecars)
                regions[path] = [region for region in found if name_key(region.name)]
            except FacehullError as error:
                self.problems.append(Problem(self._survey.entries[path].item.label, str(error)))
        tagged: list[_Tagged] = []
        with self._session.database.reading() as connection:
            for path in filter(regions.get, regions):
                seen = listings.appearances(connection, Query(files=[located[path]]))
                tagged += _on_faces(regions[path], seen, photos[located[path]])
        return {path: due[path] for path in located}, tagged

    def _label(self, action: Action, tagged: list[_Tagged]) -> None:
        """A tag that is seen for the first time does not overrule a label. One that the user has changed does."""
        connection = action.connection
        taken = faces.tags_taken(connection, (each.face for each in tagged))
        for face, region, mark in tagged:
            if taken.get(face, mark) == mark:
                continue
            person = people.find_person(connection, region.name) or people.merged_as(connection, region.name)
            is_decided = any(
                label.kind == "hidden"
                or (label.kind == "not" and person and label.person == person)
                or (label.kind == "is" and people.state_of(connection, label.person or 0).name)
                for label in labels.labels_on(connection, [face])
            )
            if region.corrected or taken[face] is not None or not is_decided:
                action.say_is([face], person or action.person_called(region.name))
                self.labelled += 1
            faces.mark_tag_taken(connection, face, mark)
            taken[face] = mark


def _on_faces(regions: list[Region], seen: list[Appearance], size: tuple[int, int]) -> Iterator[_Tagged]:
    """A face with two names gets neither."""
    boxes = [np.array(each.face.box) / (size * 2) for each in seen]
    rows = [face_in(region.box, boxes) for region in regions]
    for row in dict.fromkeys(rows):
        named = {name_key(region.name): region for region, own in zip(regions, rows, strict=True) if own == row}
        if row is not None and len(named) == 1:
            key, region = named.popitem()
            yield _Tagged(seen[row].id or 0, region, zlib.crc32(key.encode()))
