"""Sorting an unlabelled collection into people."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.choices import PathLike, Setup
from facehull.core.samples import group_rows, unit_rows
from facehull.errors import UnknownPersonError, UsageError
from facehull.gallery import memory
from facehull.gallery.faces import NewFace, read_crop
from facehull.gallery.gallery import Gallery
from facehull.gallery.memory import Remembered
from facehull.gallery.naming import Namer
from facehull.gallery.people import clean_name, name_key
from facehull.matching.grouping import group_directions
from facehull.media.sources import Item, Sources, items_of
from facehull.results import Added, Appearance, Group, GroupedFile, Grouping
from facehull.scanning.scanner import Progress, Workers
from facehull.vision.crops import Crop
from facehull.vision.engine import Engine, load_engine_or_classic

NAMED_MAJORITY = 0.5
_JOINS_ITS_GROUP = 20
"""A face that its group vouches for takes the group's name at this many times the stranger rate."""
_FACES_ENROLLED = 100


def group(
    sources: Sources,
    *,
    gallery: Gallery | None = None,
    remember: bool = True,
    engine: str | None = None,
    descriptor: str | None = None,
    models: PathLike | None = None,
    aligned: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Grouping:
    """Sort the faces and tracks of photos, clips and folders into people.

    With a `gallery`, its engine is used, its people get their names and, unless `remember` is False, it remembers the
    scans, so that the next run reads only new and changed files.
    """
    if gallery is not None:
        if engine or descriptor or models or aligned or jobs:
            raise UsageError("with a gallery, give the engine, descriptor, models, aligned and jobs to the Gallery")
        return Collection.read(sources, gallery, remember=remember, progress=progress).grouping
    describer, items = (
        load_engine_or_classic(Setup.of(engine, descriptor, models, None, aligned), progress),
        list(items_of(sources)),
    )
    return Collection(
        items, _unremembered(items, describer, Workers(jobs, progress=progress)), describer, None
    ).grouping


class Collection:
    """Scanned files and their groups."""

    def __init__(
        self, items: Sequence[Item], scans: Sequence[Remembered], engine: Engine, gallery: Gallery | None
    ) -> None:
        self.items, self._scans, self._engine, self._gallery = items, scans, engine, gallery
        self._places = [(file, row) for file, each in enumerate(scans) for row in range(len(each.ids))]
        self._thrown_out = np.array([scans[file].thrown_out[row] for file, row in self._places], bool)
        self._sightings = [scans[file].scan.sightings[row] for file, row in self._places]
        self._directions = engine.population.mean_directions([each.descriptors for each in self._sightings])
        self._labels = self._sort()
        self._given_names: list[str | None] | None = None

    @classmethod
    def read(
        cls, sources: Sources, gallery: Gallery, *, remember: bool = True, progress: Progress | None = None
    ) -> "Collection":
        opened, items = gallery.opened, list(items_of(sources))
        workers = replace(opened.workers, progress=progress or opened.workers.progress)
        engine, settings = opened.prepare()
        scans = (
            memory.recall_or_scan(opened.database, engine, settings, items, workers)
            if remember
            else _unremembered(items, engine, workers)
        )
        workers.report("Sorting faces", 0, 1)
        return cls(items, scans, engine, gallery)

    @property
    def grouping(self) -> Grouping:
        return self._named[0]

    @property
    def appearances(self) -> list[Appearance]:
        return self._named[1]

    @property
    def members(self) -> dict[int, list[int]]:
        """For each group's number, its positions in `appearances`, the most typical first."""
        return self._named[2]

    def forget_names(self) -> None:
        """The gallery has changed. The faces are named again when they are next asked for."""
        self._given_names = None
        vars(self).pop("_named", None)

    @cached_property
    def _named(self) -> tuple[Grouping, list[Appearance], dict[int, list[int]]]:
        self._given_names = self._given_names or self._names()
        names = [None if out else name for name, out in zip(self._given_names, self._thrown_out, strict=True)]
        by_key: dict[object, list[int]] = {}
        for index, name in enumerate(names):
            by_key.setdefault(name or int(self._labels[index]), []).append(index)
        ranked = [rows for key, rows in by_key.items() if isinstance(key, str) or self._is_a_group(rows)]
        ranked.sort(key=lambda rows: (-len(rows), rows[0]))
        numbers = {index: number for number, rows in enumerate(ranked, 1) for index in rows}
        by_file: list[list[Appearance]] = [[] for _ in self._scans]
        for index, (file, row) in enumerate(self._places):
            each = self._scans[file]
            by_file[file].append(
                Appearance(
                    each.scan.source, self._sightings[index].face, numbers.get(index), names[index], each.ids[row]
                )
            )
        appearances = [seen for found in by_file for seen in found]
        members = {number: self._most_typical_first(rows) for number, rows in enumerate(ranked, 1)}
        groups = tuple(
            Group(number, names[rows[0]], tuple(appearances[i] for i in rows)) for number, rows in members.items()
        )
        files = tuple(
            GroupedFile(scan.source, tuple(found), scan.error, scan.is_video, scan.size)
            for scan, found in zip((each.scan for each in self._scans), by_file, strict=True)
            if not scan.passed_over
        )
        return Grouping(groups, files, len(self._scans) - len(files)), appearances, members

    def rows_of(self, number: int) -> list[int]:
        if number not in self.members:
            raise UnknownPersonError(f"there is no group {number}; these files have {len(self.members)}")
        return self.members[number]

    def picture(self, index: int) -> bytes | None:
        """The crop of one of `appearances`, unless it has since been forgotten."""
        crop = self._crop(index)
        return crop.jpeg if crop else None

    def enrol(self, rows: Sequence[int], name: str) -> Added:
        """Enrol these of `appearances`, or an even sample of very many, under a name."""
        assert self._gallery is not None
        enrolment, files = self._gallery.enrolment(), dict[int, list[NewFace]]()
        for index in rows[:: -(-len(rows) // _FACES_ENROLLED)]:
            if face := self._new_face(index):
                files.setdefault(self._places[index][0], []).append(face)
        if not files:
            raise UnknownPersonError("these faces have been forgotten since they were grouped; group the files again")
        enrolment.store(clean_name(name), list(files.values()))
        self.forget_names()
        return enrolment.report()

    def throw_out(self, index: int) -> None:
        """Take a wrong face out of its group. A remembered face stays out."""
        stored = self._stored_id(index)
        self._thrown_out[index], self._labels[index] = True, self._labels.max() + 1
        if self._gallery is not None and stored is not None:
            with self._gallery.opened.database.changing() as connection:
                connection.execute("UPDATE scanned_faces SET thrown_out = 1 WHERE id = ?", (stored,))
        vars(self).pop("_named", None)

    def _stored_id(self, index: int) -> int | None:
        if not 0 <= index < len(self._places):
            raise UnknownPersonError(f"there is no scanned face {index}")
        file, row = self._places[index]
        return self._scans[file].ids[row]

    def _crop(self, index: int) -> Crop | None:
        stored = self._stored_id(index)
        if self._sightings[index].crops or self._gallery is None:
            return self._sightings[index].crops[0]
        with self._gallery.opened.database.reading() as connection:
            return read_crop(connection, stored or 0, "scanned_crops")

    def _new_face(self, index: int) -> NewFace | None:
        sighting, item, crop = self._sightings[index], self.items[self._places[index][0]], self._crop(index)
        return NewFace(item.label, item.digest(), sighting.descriptors[0], crop, sighting.face.time) if crop else None

    def _sort(self) -> Indices:
        labels = np.arange(len(self._places)) + len(self._places)
        free = np.flatnonzero(~self._thrown_out)
        faces = [self._sightings[index].face for index in free]
        files = np.array([self._places[index][0] for index in free])
        labels[free] = group_directions(
            self._directions[free], self._engine.population, lambda a, b: faces[a].at_once_with(faces[b]), files
        )
        return labels

    def _is_a_group(self, rows: list[int]) -> bool:
        """One photo is not, but one track is many frames of a person."""
        return len(rows) > 1 or (self._sightings[rows[0]].face.start is not None and not self._thrown_out[rows[0]])

    def _most_typical_first(self, rows: list[int]) -> list[int]:
        directions: Matrix = self._directions[rows]
        return [rows[i] for i in np.argsort(-(directions @ unit_rows(directions.mean(0))), kind="stable")]

    def _names(self) -> list[str | None]:
        """The names that `identify` gives. A group that is mostly one person lends that name to its near misses."""
        if self._gallery is None or not self._gallery.has_people():
            return [None] * len(self._places)
        namer = self._gallery.namer()
        lenient = Namer(namer.database, namer.snapshot, min(namer.rate * _JOINS_ITS_GROUP, max(namer.rate, 0.2)))
        names: list[str | None] = [None] * len(self._places)
        answers: dict[int, tuple[list[str | None], list[str | None]]] = {}

        def answers_for(index: int) -> tuple[str | None, str | None]:
            file, row = self._places[index]
            if file not in answers:
                sightings = self._scans[file].scan.sightings
                faces, decisions = (
                    [each.face for each in sightings],
                    [namer.decide(each.descriptors) for each in sightings],
                )
                answers[file] = namer.names(faces, decisions), lenient.names(faces, decisions)
            return answers[file][0][row], answers[file][1][row]

        # Most faces of an archive are far from everyone, which one product shows for all of them at once.
        is_track = np.array([each.face.start is not None for each in self._sightings], bool)
        for index in np.flatnonzero(is_track | namer.matcher.within_reach(self._directions, namer.rate)).tolist():
            names[index] = answers_for(index)[0]
        for rows in group_rows(self._labels):
            name, votes = Counter(names[index] for index in rows).most_common(1)[0]
            if name is not None and votes > NAMED_MAJORITY * len(rows):
                for index in rows:
                    names[index] = names[index] or (name if answers_for(index)[1] == name else None)
        return names


def appearances_of(grouping: Grouping, name: str) -> list[GroupedFile]:
    """The files in which a person appears, each with that person's appearances alone."""
    key = name_key(name)
    found = (
        replace(file, appearances=tuple(each for each in file.appearances if each.name and name_key(each.name) == key))
        for file in grouping.files
    )
    return [file for file in found if file.appearances or file.error]


def _unremembered(items: Sequence[Item], engine: Engine, workers: Workers) -> list[Remembered]:
    return [
        Remembered(scan, [None] * len(scan.sightings), [False] * len(scan.sightings))
        for scan in memory.scan_collection(items, engine, workers)
    ]
