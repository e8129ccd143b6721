"""Erasing people and faces. None of it can be undone, and no byte of it stays in the gallery."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress

from facehull.errors import GalleryError, ModelError
from facehull.files import stamp_of
from facehull.library.guesses.due import in_memory, update_guesses
from facehull.library.guesses.exemplars import follow_labels
from facehull.library.session import Session
from facehull.matching.levels import Scale
from facehull.matching.roster import Roster, template_of
from facehull.names import Who
from facehull.store import boxes, due, erasure, faces, files, guesses, labels, mentions, people, roots, tombstones
from facehull.store.derived.directions import read_directions
from facehull.store.migrations.remains import hash_unhashed
from facehull.store.schema import Connection
from facehull.vision.population import Population


def erase(
    session: Session, who: Who | None, numbers: Sequence[int], *, dry_run: bool, keep_people: bool = False
) -> int:
    """A person, or faces with their copies. Counts the faces.

    A named person who is left with no labelled face goes too, unless it is to `keep_people`.
    """
    with session.database.reading() as connection:
        has_person = not keep_people and bool(_people_to_go(connection, who, numbers))
        is_due = has_person and (not due.is_empty(connection) or bool(guesses.unsorted_faces(connection)))
    population = None
    with suppress(ModelError) if who else nullcontext():  # A person must go even if their network has gone.
        population = session.population()
    with suppress(GalleryError, ModelError):  # And whatever is wrong with the guesses.
        if is_due and dry_run:
            session = in_memory(session, session.stored_settings() or session.settings(), sort=True)
        elif is_due:
            update_guesses(session, session.workers(), sort=True)
    with session.database.reading() if dry_run else session.database.changing() as connection:
        gone = set() if keep_people else _people_to_go(connection, who, numbers)
        theirs = (face for person in gone for face in _faces_of(connection, person, population))
        doomed = set(faces.with_copies(connection, [*numbers, *theirs]))
        if dry_run:
            return len(doomed)
        concerned = {label.person for label in labels.labels_on(connection, doomed) if label.person} - gone
        hash_unhashed(connection, shown_in := guesses.files_of(connection, doomed))
        if gone:  # Other programs may know them by a name that has not been placed yet.
            tombstones.bury_names(connection, mentions.keys_mostly_in(connection, shown_in))
        boxes.keep_places(connection, doomed.difference(faces.with_copies(connection, numbers)))
        erasure.erase_faces(connection, doomed)
        for person in gone:
            erasure.erase_person(connection, person)
        if population is not None:
            follow_labels(connection, [], concerned, population)
    _finish(session)
    return len(doomed)


def forget_files(session: Session, paths: Sequence[bytes] | None) -> int:
    """Take these files and folders, or all, out of the library, as if they had gone. Gives the number of files.

    What lies within a root stays out, until it is given to `index` again.
    """
    with session.database.changing() as connection:
        known = files.read_locations(connection, paths)
        files.drop_locations(connection, known)
        roots.drop_roots(connection, roots.read_roots(connection) if paths is None else paths)
        left = roots.given_roots(connection)
        inside = (path for path in paths or () if any(files.is_within(path, root) for root in left))
        roots.add_exclusions(connection, (roots.Exclusion(path) for path in inside if stamp_of(path)))
        erasure.sweep(connection)
        erasure.leave_no_trace(connection)
    _finish(session)
    return sum(location.file is not None for location in known.values())


def _people_to_go(connection: Connection, who: Who | None, numbers: Sequence[int]) -> set[int]:
    doomed = set(faces.with_copies(connection, faces.existing(connection, numbers)))
    owners = {label.person for label in labels.labels_on(connection, doomed) if label.kind == "is" and label.person}
    named = (owner for owner in owners if people.state_of(connection, owner).name)
    bare = {owner for owner in named if {each.face for each in labels.labels_about(connection, owner, "is")} <= doomed}
    return bare if who is None else bare | {people.person_meant(connection, who)}


def _faces_of(connection: Connection, person: int, population: Population | None) -> set[int]:
    """Without those that have someone else's name, that the user has set apart, or that stood beside this person."""
    theirs = erasure.faces_linked_to(connection, person)
    if population is not None:
        theirs |= _lookalikes(connection, person, theirs, population)
    answers = guesses.answers_for(connection, theirs)
    others = {
        other
        for other in set(answers.values()) - {person}
        if people.state_of(connection, other).name or labels.is_set_apart(connection, person, other)
    }
    said = labels.labels_of(connection, theirs)
    companions = guesses.read_companions(connection)
    decided = {face for face, each in said.items() if person in each.rejected or each.person not in (None, person)}
    return {face for face in theirs - decided if answers.get(face) not in others and (face, person) not in companions}


def _lookalikes(connection: Connection, person: int, linked: set[int], population: Population) -> set[int]:
    """The faces in nobody's group, and the hidden ones, that `verify` would take for this person."""
    own = [label.face for label in labels.labels_about(connection, person, "is") if not label.set_aside]
    numbers, directions = read_directions(connection, own or list(linked), population)
    if not len(numbers):
        return set()
    roster = Roster({person: template_of(directions, numbers)})
    others, directions = read_directions(connection, erasure.faces_of_nobody(connection), population)
    return set(others[roster.reached_by(directions, Scale.of_pairs(population).bar())].tolist())


def _finish(session: Session) -> None:
    session.overlay = None
    try:
        session.database.finish_erasing()
    except GalleryError as error:
        raise GalleryError(
            f"it is erased, but traces may remain in the file until the next command finishes the work: {error}"
        ) from error
