"""Taking other programs' face tags as labels. Each is taken once, so what the user then says here stands."""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from facehull.face import Face
from facehull.library.decisions.actions import Action
from facehull.media.metadata.regions import Region, face_in, is_around_a_head
from facehull.names import name_key
from facehull.store import faces, labels, mentions, people
from facehull.store.labels import Trust
from facehull.store.schema import Connection


class Tag(NamedTuple):
    file: int
    region: Region
    face: Face
    """One of the file's, or one that is still to be stored as a drawn box."""


def on_faces(
    regions: Sequence[Region], found: Sequence[Face], size: tuple[int, int]
) -> Iterator[tuple[Region, Face | None, bool]]:
    """Each with the face that it means; if there is none, with whether it marks a head where no face was found.

    A face with two names gets neither.
    """
    boxes = [np.array(face.box) / (size * 2) for face in found]
    rows = [face_in(region.box, boxes) for region in regions]
    for region, row in zip(regions, rows, strict=True):
        names = {name_key(other.name) for other, its in zip(regions, rows, strict=True) if its == row}
        face = found[row] if row is not None and len(names) == 1 else None
        yield region, face, row is None and is_around_a_head(region.box, boxes)


def label(action: Action, tags: Sequence[Tag], *, again: bool) -> int:
    """A tag that is seen for the first time does not overrule a label, but one that the user has changed does.

    With `again`, one that was taken before counts as seen for the first time. Gives the number of faces labelled.
    """
    connection, labelled, known = action.connection, 0, mentions.people_by_key(action.connection)
    for file, region, face in tags:
        number = face.id or _draw(connection, file, face)
        mark = zlib.crc32(name_key(region.name).encode())  # The name itself must not outlive its person's erasure.
        taken = faces.tags_taken(connection, [number]).get(number, mark)
        if taken == mark and not again:
            continue
        key = mentions.key_of(region.name)
        is_decided = any(
            each.kind == "hidden"
            or (each.kind == "not" and key in known and each.person == known[key])
            or (each.kind == "is" and _is_spoken_for(people.state_of(connection, each.person or 0)))
            for each in labels.labels_on(connection, [number])
        )
        is_changed = taken != mark and (region.corrected or taken is not None)
        if is_changed or not is_decided:
            if key not in known or not people.state_of(connection, known[key]).name:
                known[key] = action.person_called(region.name)
            mentions.place_name(connection, action.id, key, known[key])
            action.say_is([number], known[key], Trust.NAMED if face.score > 0 else Trust.ADDED)
            labelled += 1
        faces.mark_tag_taken(connection, number, mark)
    return labelled


def _is_spoken_for(person: people.State) -> bool:
    return bool(person.name or person.name_removed)


def _draw(connection: Connection, file: int, face: Face) -> int:
    """A file that lies in two places is read twice."""
    same = (drawn.id for drawn in faces.faces_of_file(connection, file, drawn=True) if drawn.box == face.box)
    return next(same, None) or faces.insert_face(connection, file, face, drawn=True)
