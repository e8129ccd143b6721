"""Decisions on a face that the user points out in a file, which need not be in the library."""

from collections.abc import Sequence

from facehull.errors import NoFaceError, UnreadableError, UsageError
from facehull.library.actions import acting
from facehull.library.intake import Arrival, Intake
from facehull.library.session import Session
from facehull.media.sources import Item, Source
from facehull.names import clean_name
from facehull.results import Correction
from facehull.scanning.drawn import scan_box
from facehull.scanning.scan import Wanted
from facehull.scanning.scanner import scan_files
from facehull.store import people
from facehull.store.settings import check_unchanged

_SAMPLES_OF_A_REJECTION = 12


def reject_in_file(session: Session, name: str, source: Source, at: float | None) -> Correction:
    """Of the face that is most like that person. Nothing else of the file is stored."""
    with session.database.reading() as connection:
        person = people.person_named(connection, name)
    (engine, settings), item = session.prepare(), _one_file(session, source)
    arrival, matcher = Arrival.if_readable(item), session.snapshot().matcher
    (scan,) = scan_files([item], engine, Wanted(crops=True), session.workers())
    seen = [face for face in scan.faces if at is None or (face.start or 0) <= at <= (face.end or at)]
    if not seen:
        raise (UnreadableError if scan.error else NoFaceError)(f"{scan.source}: {scan.error or 'no face found'}")
    if matcher is None or person not in matcher.directory.people:
        raise UsageError(f"{name} has no face in use, so nobody is taken for them")
    mistaken = max(seen, key=lambda face: matcher.likeness(face.descriptors, person))
    with acting(session, "reject") as action:
        check_unchanged(action.connection, settings)
        person, intake = people.person_named(action.connection, name), Intake(action.connection, engine.population)
        faces = intake.store_some(intake.open_file(arrival, scan), scan, [mistaken.thinned(_SAMPLES_OF_A_REJECTION)])
        intake.finish()
        action.concerns(person)
        action.say_not(faces, person)
        action.follow(session)
        return action.report()


def name_in_box(session: Session, name: str, source: Source, box: Sequence[float], at: float | None) -> Correction:
    """The stored face that is in that box, or else a new one."""
    name, item = clean_name(name), _one_file(session, source)
    engine, settings = session.prepare()
    try:
        arrival, scan = Arrival.of(item), scan_box(item, engine, box, at)
    except UnreadableError as error:
        raise UnreadableError(f"{item.label}: {error}") from error
    session.create()
    with acting(session, "name") as action:
        check_unchanged(action.connection, settings)
        face, is_new = Intake(action.connection, engine.population).store_drawn(arrival, scan)
        person = action.person_called(name)
        action.concerns(person)
        action.say_is([face], person, confirmed=scan.faces[0].score > 0 or not is_new)
        action.follow(session)
        return action.report()


def _one_file(session: Session, source: Source) -> Item:
    items = session.items(source)
    if len(items) != 1 or items[0].below:
        raise UsageError("name one photo or clip, not a folder")
    return items[0]
