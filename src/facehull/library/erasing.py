"""Erasing people and faces, and forgetting files. None of it can be undone, and no byte of it stays in the gallery."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from facehull.errors import GalleryError, ModelError, UnreadableError
from facehull.library.directions import read_directions
from facehull.library.exemplars import follow_labels
from facehull.library.guessing import settle
from facehull.library.session import Session
from facehull.library.survey import path_of
from facehull.matching.roster import Roster, template_of
from facehull.matching.strangers import cautious_pairs
from facehull.media.sources import Item
from facehull.options import STRANGER_RATE, PathLike
from facehull.store import erasure, faces, files, guesses, labels, people
from facehull.store.schema import Connection
from facehull.vision.population import Population


def erase(
    session: Session,
    *,
    person: Callable[[Connection], int] | None = None,
    numbers: Sequence[int] = (),
    dry_run: bool = False,
    keeping_people: bool = False,
) -> int:
    """A person, or faces with their copies. Counts the faces.

    A named person who is left with no labelled face goes too, unless it is `keeping_people`.
    """

    def people_to_go(connection: Connection) -> set[int]:
        return set() if keeping_people else _people_to_go(connection, person, numbers)

    with session.database.reading() as connection:
        has_person = bool(people_to_go(connection))
    population = _population_if_there(session) if person else session.population()
    if has_person:
        with suppress(GalleryError, ModelError):  # Whatever is wrong with the guesses, the person must still go.
            settle(session, session.workers(), sort=True)
    with session.database.reading() if dry_run else session.database.changing() as connection:
        gone, doomed = people_to_go(connection), set(numbers)
        for each in gone:
            doomed |= _faces_of(connection, each, population)
        doomed = set(faces.with_copies(connection, doomed))
        if dry_run:
            return len(doomed)
        concerned = {label.person for label in labels.labels_on(connection, doomed) if label.person} - gone
        _hash_remembered_files(connection, guesses.files_of(connection, doomed))
        erasure.erase_faces(connection, doomed)
        for each in gone:
            erasure.erase_person(connection, each)
        if population is not None:
            follow_labels(connection, [], concerned, population)
    _finish(session)
    return len(doomed)


def forget_files(session: Session, paths: Sequence[PathLike] | None) -> int:
    """Take these files and folders, or all, out of the library, as if they had gone. Gives the number of files."""
    roots = None if paths is None else [path_of(path) for path in paths]
    with session.database.changing() as connection:
        known = files.read_locations(connection, roots)
        files.drop_locations(connection, known)
        files.drop_folders(connection, files.read_folders(connection) if roots is None else roots)
        erasure.sweep(connection)
        erasure.leave_no_trace(connection)
    _finish(session)
    return sum(location.file is not None for location in known.values())


def _people_to_go(
    connection: Connection, person: Callable[[Connection], int] | None, numbers: Sequence[int]
) -> set[int]:
    doomed = set(faces.with_copies(connection, faces.existing(connection, numbers)))
    owners = {label.person for label in labels.labels_on(connection, doomed) if label.kind == "is" and label.person}
    return ({person(connection)} if person else set()) | {
        owner
        for owner in owners
        if people.state_of(connection, owner).name
        and {label.face for label in labels.labels_about(connection, owner, "is")} <= doomed
    }


def _faces_of(connection: Connection, person: int, population: Population | None) -> set[int]:
    theirs = set(erasure.faces_linked_to(connection, person))
    if population is not None:
        theirs |= _lookalikes(connection, person, theirs, population)
    return theirs - set(erasure.faces_of_others(connection, theirs, person))


def _lookalikes(connection: Connection, person: int, linked: set[int], population: Population) -> set[int]:
    """The faces in nobody's group, and the hidden ones, that `verify` would take for this person."""
    own = [label.face for label in labels.labels_about(connection, person, "is") if not label.set_aside]
    numbers, directions = read_directions(connection, own or list(linked), population)
    if not len(numbers):
        return set()
    roster = Roster({person: template_of(directions, numbers)})
    others, directions = read_directions(connection, erasure.faces_of_nobody(connection), population)
    return set(others[roster.reached_by(directions, cautious_pairs(population).threshold(STRANGER_RATE))].tolist())


def _hash_remembered_files(connection: Connection, numbers: Sequence[int]) -> None:
    """One from format 1 has no hash until the next index, and would then be searched again."""
    unhashed = [file.id for file in files.read_files(connection, numbers).values() if file.digest is None]
    for path, location in files.locations_of(connection, unhashed).items():
        with suppress(UnreadableError):
            digest = Item("", Path(os.fsdecode(path))).digest()
            if location.file and files.find_file(connection, digest) is None:
                files.write_content(connection, location.file, files.Content(digest))


def _population_if_there(session: Session) -> Population | None:
    with suppress(ModelError):  # A plugged-in network has gone.
        return session.population()
    return None


def _finish(session: Session) -> None:
    try:
        session.database.finish_erasing()
    except GalleryError as error:
        raise GalleryError(
            f"it is erased, but traces may remain in the file until the next command finishes the work: {error}"
        ) from error
