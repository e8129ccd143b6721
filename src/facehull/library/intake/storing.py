"""Storing the faces of one scanned file, so that those which the gallery knows keep their numbers and labels."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from facehull.errors import UnreadableError
from facehull.face import Face
from facehull.library.guesses.exemplars import follow_labels
from facehull.matching.grouping import is_poor
from facehull.matching.same_faces import Size, pair_faces
from facehull.media import miniature
from facehull.media.sources import Item
from facehull.media.times import Dating, time_of_change
from facehull.scanning.relocating import Version, after_the_edit, pixels_with
from facehull.scanning.scan import Scan
from facehull.store import boxes, erasure, faces, files, guesses, labels, mentions, tombstones
from facehull.store.files import Content, File
from facehull.store.migrations.remains import gather_frames
from facehull.store.schema import Connection
from facehull.vision.population import Population

SAMPLES_A_TRACK = 8
_LIKELY_COPIES = 50
_LONGEST_LIVE_PHOTO = 4.0


@dataclass(frozen=True, eq=False)
class Arrival:
    """A file that has been read, but not yet searched."""

    item: Item
    content: Content
    stamp: str | None

    @classmethod
    def of(cls, item: Item) -> "Arrival":
        """Raises, before reading it all, if it is no photo or clip."""
        stamp, taken = item.stamp(), item.taken()
        size, changed = map(int, stamp.split()[:2]) if stamp else (None, None)
        dated = Dating.FILE if taken else Dating.LAST_CHANGE
        return cls(item, Content(item.digest(), size, taken or time_of_change(changed), dated), stamp)

    @classmethod
    def if_readable(cls, item: Item) -> "Arrival":
        """For a caller whose scan will name the cause if it is not."""
        with suppress(UnreadableError):
            return cls.of(item)
        return cls(item, Content(None), None)

    @property
    def path(self) -> bytes:
        return os.fsencode(self.item.absolute_label)

    @property
    def source(self) -> str:
        return self.item.absolute_label if self.stamp else self.item.label


@dataclass
class Intake:
    """For one transaction, which `finish` completes."""

    connection: Connection
    population: Population
    aligned: bool = False
    lost_boxes: list[tuple[str, int]] = field(default_factory=list)
    """Edited files, each with a drawn face for which it has no place."""
    _known_before: list[int] = field(default_factory=list)

    def open_file(self, arrival: Arrival, scan: Scan) -> int:
        file = files.ensure_file(self.connection, arrival.content, arrival.source)
        tone = scan.miniature and miniature.key_of(scan.miniature)
        kind = "video" if scan.is_video else "photo"
        width, height = scan.size or (None, None)
        files.write_columns(self.connection, file, kind=kind, width=width, height=height, error=scan.error)
        files.write_columns(self.connection, file, miniature=scan.miniature, tone=tone or None)
        return file

    def locate(self, file: int, arrival: Arrival) -> None:
        """Unless the index knows other content at that path: it must see the change itself, to carry the faces over."""
        if arrival.stamp and not files.read_locations(self.connection, [arrival.path]):
            files.put_location(self.connection, arrival.path, arrival.stamp, file)

    def store_all(self, file: int, scan: Scan, earlier: int | None = None, arrival: Arrival | None = None) -> None:
        """The file's faces are now these. `earlier` is the file that lay at its path before."""
        found = [face.thinned(SAMPLES_A_TRACK) for face in scan.faces]
        kept = self._store(file, found, scan.size, earlier, arrival)
        staying = {*kept, *(face.id for face in faces.faces_of_file(self.connection, file, drawn=True))}
        if scan.is_video:
            gather_frames(self.connection, file, dict(zip(kept, found, strict=True)), self.population)
        lost = [face for face in faces.faces_of_file(self.connection, file) if face.id not in staying]
        # The picture is the same, so a face that the user named is still there, whatever the detector makes of it.
        stills = [face.id or 0 for face in lost if face.time is None]
        named = {label.face for label in labels.labels_on(self.connection, stills) if label.kind == "is"}
        if gone := {face.id or 0 for face in lost} - named:
            erasure.retire_faces(self.connection, gone)
        self._mark_searched(file)

    def store_some(self, file: int, scan: Scan, chosen: Sequence[Face]) -> list[int]:
        """The numbers of the `chosen` faces. Bystanders are not stored, unless they are already."""
        numbers = self._store(file, chosen, scan.size)
        is_whole = len(chosen) == len(scan.faces) and files.is_located(self.connection, file)
        if is_whole and not files.read_files(self.connection, [file])[file].searched:
            self._mark_searched(file)
        return numbers

    def finish(self) -> None:
        """Faces that were known before have new samples, and some have inherited labels."""
        concerned = {label.person for label in labels.labels_on(self.connection, self._known_before) if label.person}
        follow_labels(self.connection, self._known_before, concerned, self.population)

    def _mark_searched(self, file: int) -> None:
        files.write_columns(self.connection, file, searched="crop" if self.aligned else "faces")

    def _store(
        self, file: int, found: Sequence[Face], size: Size, earlier: int | None = None, arrival: Arrival | None = None
    ) -> list[int]:
        connection = self.connection
        described = files.read_files(connection, [file, earlier or file])
        own = faces.faces_of_file(connection, file)
        numbers = pair_faces(found, size, own, size, self.population, same_file=True)
        if arrival and earlier in described and earlier != file:
            self._inherit(described[file], found, described[earlier], numbers, arrival)
        for row, number in numbers.items():
            faces.place_face(connection, number, file, found[row])
            if len(found[row].samples) >= len(faces.read_samples(connection, number, with_pictures=False)):
                faces.write_samples(connection, number, found[row].samples)
        self._known_before += numbers.values()
        new = {row: faces.insert_face(connection, file, face) for row, face in enumerate(found) if row not in numbers}
        if new:
            self._link_copies(described[file], found, new, arrival.path if arrival else None)
            if earlier in described and earlier != file:
                self._copy_labels(described[file], found, described[earlier], new)
        return [(numbers | new)[row] for row in range(len(found))]

    def _inherit(
        self, file: File, found: Sequence[Face], earlier: File, numbers: dict[int, int], arrival: Arrival
    ) -> None:
        """A file that was edited in place takes over the earlier one's faces, unless a copy still holds them."""
        mentions.copy_withdrawn(self.connection, file.id, earlier.id)
        boxes.note_lost(self.connection, file.id, boxes.lost_in(self.connection, earlier.id))
        is_copied = files.is_located(self.connection, earlier.id)
        if not is_copied:
            files.write_columns(self.connection, earlier.id, searched=None)
            if earlier.erased:
                tombstones.note_edit(self.connection, earlier.id, file.id)
            numbers |= {row: number for row, number in self._pairs(file, found, earlier).items() if row not in numbers}
        for face in faces.faces_of_file(self.connection, earlier.id, drawn=True):
            if (number := face.id or 0) in numbers.values() or not face.samples:
                continue
            before, now = Version(earlier.size, earlier.miniature), Version(file.size, file.miniature)
            moved = after_the_edit(face, before, now, partial(pixels_with, face, arrival.item))
            if moved is None:
                self.lost_boxes.append((arrival.item.label, number))
                boxes.note_lost(self.connection, file.id, [number])
            elif is_copied:
                self._copy_labels_of(faces.insert_face(self.connection, file.id, moved, drawn=True), number)
            else:
                faces.place_face(self.connection, number, file.id, moved, drawn=True)

    def _copy_labels(self, file: File, found: Sequence[Face], earlier: File, new: dict[int, int]) -> None:
        for row, original in self._pairs(file, found, earlier).items():
            if row in new and new[row] not in self._known_before:
                self._copy_labels_of(new[row], original)

    def _copy_labels_of(self, face: int, original: int) -> None:
        labels.copy_labels(self.connection, face, original)
        guesses.copy_guess(self.connection, face, original)
        self._known_before.append(face)

    def _link_copies(self, file: File, found: Sequence[Face], new: dict[int, int], path: bytes | None) -> None:
        """Faces in a resized or re-saved picture, or in a Live Photo's clip, are the sightings of its original."""
        waiting = dict(new)
        for original in self._originals_of(file, found, path):
            for row, number in self._pairs(file, found, original).items():
                if row in waiting:
                    faces.mark_as_copy(self.connection, waiting[row], number)
                    self._copy_labels_of(waiting.pop(row), number)
            if not waiting:
                return

    def _originals_of(self, file: File, found: Sequence[Face], path: bytes | None) -> list[File]:
        if file.kind == "video" and path and max(face.end or 0 for face in found) <= _LONGEST_LIVE_PHOTO:
            return files.photos_with_stem(self.connection, os.path.splitext(path)[0])  # noqa: PTH122
        if not file.miniature:
            return []
        toned = files.files_toned(self.connection, miniature.keys_near(file.miniature), _LIKELY_COPIES)
        others = (other for other in toned if other.id != file.id)
        alike = [other for other in others if miniature.is_same_picture(file.miniature, other.miniature or b"")]
        dated = [other for other in alike if other.dated == Dating.FILE]
        if file.dated == Dating.FILE and dated:  # The shots of a burst differ in little but their times.
            alike = [other for other in dated if _is_one_moment(file.taken or "", other.taken or "")]
        return [other for other in alike if self._shows_the_same_people(file, found, other, path is not None)]

    def _shows_the_same_people(self, file: File, found: Sequence[Face], other: File, is_whole: bool) -> bool:
        """Shots from a tripod differ in little but who is in them. A small copy may have lost its least clear faces."""
        stored = [face for face in faces.faces_of_file(self.connection, other.id) if face.samples]
        pairs = pair_faces(found, file.size, stored, other.size, self.population)
        width = min(file.width or 1, other.width or 1)
        new = [(face, file) for row, face in enumerate(found) if row not in pairs and other.searched]
        lost = [(face, other) for face in stored if face.id not in pairs.values() and is_whole]
        return all(
            is_poor((face.box[2] - face.box[0]) * width / (of.width or 1), face.score, None, self.population)
            for face, of in new + lost
        )

    def _pairs(self, file: File, found: Sequence[Face], other: File) -> dict[int, int]:
        return pair_faces(found, file.size, faces.faces_of_file(self.connection, other.id), other.size, self.population)


def _is_one_moment(first: str, second: str) -> bool:
    """A copy may have lost the second's fraction."""
    return first.startswith(second) or second.startswith(first)
