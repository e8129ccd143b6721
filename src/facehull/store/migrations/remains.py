"""What the migration from format 1 could not finish without the photos. It is finished as each of them turns up."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from facehull.core.likeness import looks_of
from facehull.errors import UnreadableError
from facehull.face import Face
from facehull.files import stamp_of
from facehull.media.sources import Item
from facehull.store import faces, files, labels
from facehull.store.derived.directions import read_directions
from facehull.store.schema import FAMILY, Connection
from facehull.vision.population import Population

_SAME_SHOT = 0.9


def recognise_unhashed(connection: Connection, path: bytes, stamp: str, content: files.Content) -> None:
    """Format 1 knew a file by its size and time. One that matches, here or moved from its place, gets its hash."""
    for other, location in files.locations_stamped(connection, " ".join(stamp.split()[:2])).items():
        if other == path or not stamp_of(other):
            _give_content(connection, location.file, content)


def hash_unhashed(connection: Connection, numbers: Iterable[int]) -> None:
    """Before faces are erased from these files, which would otherwise be searched again."""
    unhashed = [file.id for file in files.read_files(connection, numbers).values() if file.digest is None]
    for path, location in files.locations_of(connection, unhashed).items():
        with suppress(UnreadableError):
            _give_content(connection, location.file, files.Content(Item("", Path(os.fsdecode(path))).digest()))


def _give_content(connection: Connection, file: int | None, content: files.Content) -> None:
    if file and not (files.read_files(connection, [file])[file].digest or files.find_file(connection, content.digest)):
        files.write_content(connection, file, content)


def overruled_rejections(
    connection: Connection, person: int, named: Sequence[int], population: Population
) -> list[labels.Label]:
    """Format 1 tied a rejection to no file, so only its looks can show that the user has now `named` that face."""
    unknown = "SELECT digest IS NULL AND x1 IS NULL FROM faces JOIN files ON files.id = file WHERE faces.id = face"
    rejections = labels.where(connection, f"person {FAMILY} AND kind = 'not' AND ({unknown})", person)
    if not (named and rejections):
        return []
    rejected, directions = read_directions(connection, [each.face for each in rejections], population)
    alike = looks_of(directions) @ looks_of(read_directions(connection, named, population)[1]).T
    return [each for each in rejections if each.face in rejected[alike.max(1, initial=0) > _SAME_SHOT]]


def gather_frames(connection: Connection, file: int, tracks: dict[int, Face], population: Population) -> None:
    """Format 1 enrolled a clip's frames one by one. They become samples of their `tracks`, under one label."""
    for frame in (face for face in faces.faces_of_file(connection, file) if face.start is None and face.samples):
        look = population.centred(frame.descriptors)[0]
        time = frame.time or 0
        number = frame.id or 0
        alike = {
            track: float(np.max(population.centred(face.descriptors) @ look))
            for track, face in tracks.items()
            if (face.start or 0) - 2e-3 < time < (face.end or 0) + 2e-3
        }
        track = max(alike, key=alike.__getitem__, default=0)
        said = labels.labels_of(connection, [number, track])
        if number in said and said[number].person and alike.get(track, -1) >= population.beyond_strangers(3):
            if track not in said:
                labels.copy_labels(connection, track, number)
            if said.get(track, said[number]).person == said[number].person:
                connection.execute("UPDATE samples SET face = ? WHERE face = ?", (track, number))
                connection.execute("DELETE FROM faces WHERE id = ?", (number,))
