"""A folder of people as arrays, for training and evaluation."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import group_rows
from facehull.errors import NoFaceError, UsageError
from facehull.face import Face, at_once
from facehull.matching.candidates import candidates_in, prominence
from facehull.media.sources import Item, Sources, items_of
from facehull.results import Problem
from facehull.scanning.scan import Scan, Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.vision.engine import Engine

COLUMNS = ("descriptors", "names", "sources", "found")


@dataclass(frozen=True, eq=False)
class FaceSet:
    """One row for each photo, and for each sampled frame of a clip. A photo without a face has a row of zeros."""

    descriptors: Matrix
    names: Indices
    sources: Indices
    found: Indices
    unreadable: tuple[Problem, ...] = ()
    scans: Mapping[str, Scan] = field(default_factory=dict)
    """Of the labelled files, for enrolling them."""

    def __len__(self) -> int:
        return len(self.names)

    def rows(self, rows: Indices) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in COLUMNS})

    def with_faces(self) -> Self:
        return self if self.found.all() else self.rows(self.found)

    def required(self) -> Self:
        if self.found.any():
            return self
        raise no_faces_error(self.unreadable)

    def files(self) -> list[Indices]:
        """The rows of each file, in their order. A clip's frames are one probe."""
        return sorted(group_rows(self.sources), key=lambda rows: rows[0]) if len(self) else []

    def one_a_file(self) -> Self:
        return self.rows(np.array([rows[len(rows) // 2] for rows in self.files()], int))

    @property
    def labels(self) -> Indices:
        return np.unique(self.names, return_inverse=True)[1]


def items_in(folder: Path) -> list[Item]:
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder")
    return list(items_of(folder))


def people_in(folder: Sources) -> list[Item]:
    found = items_in(Path(folder).expanduser()) if isinstance(folder, str | os.PathLike) else items_of(folder)
    if not (items := [item for item in found if len(item.below) > 1]):
        raise UsageError(f"{folder!s:.200} needs one sub-folder of photos for each person")
    return items


def no_faces_error(unreadable: Iterable[Problem]) -> NoFaceError:
    causes = (f"{each.source}: {each.cause}" for each in unreadable)
    return NoFaceError(next(causes, "found no faces; if the pictures are face crops, use --aligned"))


def read_face_set(
    items: Sequence[Item], engine: Engine, workers: Workers, *, every_face: bool = False, crops: bool = False
) -> FaceSet:
    """Each file is named by its first sub-folder, or "" if it lies in none."""
    names = [item.below[0] if len(item.below) > 1 else "" for item in items]
    scans = scan_files(items, engine, Wanted(crops=crops, every_pose=True), workers)
    return face_set_of(zip(names, scans, strict=True), engine, every_face=every_face)


def face_set_of(named_scans: Iterable[tuple[str, Scan]], engine: Engine, *, every_face: bool = False) -> FaceSet:
    """Of several people in a file the most prominent is taken, unless `every_face` is."""
    rows: list[tuple[str, str, Matrix | None]] = []
    unreadable, scans = [], {}
    for name, scan in named_scans:
        if scan.error:
            unreadable.append(Problem(scan.source, scan.error))
        if scan.is_video and scan.faces and not (every_face or engine.population.tells_people_apart):
            scan = _as_one_track(scan)
        faces = scan.faces if every_face else main_faces(scan, engine)
        scans[scan.source] = _without_pictures(scan)
        rows += [(name, scan.source, sample.descriptor) for face in faces for sample in face.samples]
        if not (faces or scan.error or scan.passed_over):
            rows.append((name, scan.source, None))
    example = next((descriptor for _, _, descriptor in rows if descriptor is not None), np.empty(0))
    descriptors = np.array([np.zeros_like(example) if row[2] is None else row[2] for row in rows], np.float32)
    names, sources = (np.array([row[column] for row in rows], str) for column in (0, 1))
    found = np.array([row[2] is not None for row in rows], bool)
    return FaceSet(descriptors, names, sources, found, tuple(unreadable), scans)


def _as_one_track(scan: Scan) -> Scan:
    """A weak descriptor takes each pose for another person. The clip is known to show one, in its foremost tracks."""
    kept: list[Face] = []
    for face in sorted(scan.faces, key=lambda face: -prominence(face, scan.size)):
        kept += [] if any(at_once(face.span, other.span) for other in kept) else [face]
    samples = sorted((sample for face in kept for sample in face.samples), key=lambda sample: sample.time or 0)
    return replace(scan, faces=(replace(kept[0], samples=tuple(samples)),))


def _without_pictures(scan: Scan) -> Scan:
    def lightened(face: Face) -> Face:
        samples = (replace(each, crop=each.crop and replace(each.crop, jpeg=b"")) for each in face.samples)
        return replace(face, samples=tuple(samples))

    return replace(scan, faces=tuple(map(lightened, scan.faces)))


def main_faces(scan: Scan, engine: Engine) -> Sequence[Face]:
    """The most prominent person's face, or tracks."""
    if len(scan.faces) < 2:
        return scan.faces
    if scan.is_video:
        return candidates_in(scan.faces, scan.size, engine.population)[0].faces
    return [max(scan.faces, key=lambda face: prominence(face, scan.size))]
