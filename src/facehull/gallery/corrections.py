"""Taking things back: removing people and faces, and recording that a face is not someone."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facehull.choices import PathLike
from facehull.errors import ModelError, NoFaceError, UnknownPersonError, UnreadableError, UsageError
from facehull.gallery import faces, memory, people
from facehull.gallery.database import Connection, increment
from facehull.gallery.opening import OpenGallery
from facehull.gallery.settings import check_unchanged
from facehull.matching.matcher import pooled
from facehull.matching.roster import Roster
from facehull.media.sources import Item, Source, items_of
from facehull.results import EnrolledFace
from facehull.scanning.records import Wanted
from facehull.scanning.scanner import scan_files

_REFUSALS_FROM_A_TRACK = 12


def faces_from(connection: Connection, person: int, source: PathLike) -> list[EnrolledFace]:
    label, enrolled = os.fspath(source), people.faces_of(connection, person)
    try:
        rows = connection.execute(
            "SELECT id FROM faces WHERE person = ? AND digest = ?", (person, Item(label, Path(label)).digest())
        )
        by_content = {row[0] for row in rows}
    except UnreadableError:  # The original may be long gone.
        by_content = set()
    found = [face for face in enrolled if face.id in by_content] or [
        face for face in enrolled if Path(face.source) == Path(label)
    ]
    if not found:
        raise UnknownPersonError(
            f"no face of {people.name_of(connection, person)} came from {label}; see `facehull show`"
        )
    return found


def remove_person(opened: OpenGallery, name: str) -> None:
    with opened.database.changing() as connection:
        person = people.person_id(connection, name)
        try:
            memory.forget_person(connection, person, opened.population())
        except ModelError:  # A plugged-in network has gone. Nothing can be told apart, and the person must still go.
            connection.execute("DELETE FROM scans")
        people.remove_person(connection, person)
    opened.database.scrub()


def remove_faces(opened: OpenGallery, face_ids: Sequence[int]) -> None:
    with opened.database.changing() as connection:
        population = opened.population()
        doomed: dict[int, set[int]] = {}
        for face in face_ids:
            doomed.setdefault(people.person_id(connection, people.face_by_id(connection, face).name), set()).add(face)
        for person, ids in doomed.items():
            if len(ids) == len(people.faces_of(connection, person)):
                memory.forget_person(connection, person, population)
                people.remove_person(connection, person)
            else:
                people.remove_faces(connection, sorted(ids))
                faces.refresh_person(connection, person, population)
    opened.database.scrub()


def reject(opened: OpenGallery, name: str, source: Source, at: float | None) -> None:
    with opened.database.reading() as connection:
        person = people.person_id(connection, name)
    engine, settings = opened.prepare()
    matcher, items = opened.snapshot().matcher, list(items_of(source))
    if len(items) != 1:
        raise UsageError("name one photo or clip, not a folder")
    (scan,) = scan_files(items, engine, Wanted(crops=True), opened.workers)
    seen = [each for each in scan.sightings if at is None or (each.face.start or 0) <= at <= (each.face.end or at)]
    if not seen:
        raise (
            UnreadableError(f"{scan.source}: {scan.error}")
            if scan.error
            else NoFaceError(f"{scan.source}: no face found")
        )
    with opened.database.changing() as connection:
        check_unchanged(connection, settings)
        templates = faces.read_templates(connection, np.array([person]), len(engine.population.mean))
        if matcher is None or not templates:
            raise UsageError(f"{name} has no face in use, so nobody is taken for them")
        space = matcher.directory.space
        roster = Roster(templates, space)
        mistaken = max(
            seen,
            key=lambda each: pooled(roster.likeness(space(engine.population.directions(each.descriptors))))[0],
        )
        mistaken = mistaken.thinned(_REFUSALS_FROM_A_TRACK)
        for descriptor, crop in zip(mistaken.descriptors, mistaken.crops, strict=True):
            row = connection.execute("INSERT INTO refusals (person) VALUES (?)", (person,)).lastrowid
            faces.insert_face_data(connection, "refusal_data", row or 0, descriptor, crop)
        increment(connection, "revision")
