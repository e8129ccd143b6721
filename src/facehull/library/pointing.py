"""Decisions on a face that the user points out in a file, which need not be in the library."""

from collections.abc import Sequence

from facehull.arrays import Matrix
from facehull.errors import NoFaceError, UnreadableError, UsageError
from facehull.library.actions import acting
from facehull.library.identification import pooled_descriptors
from facehull.library.intake import Arrival, Intake
from facehull.library.scenes import GivenFile
from facehull.library.session import Session
from facehull.matching.candidates import candidates_in, describe_crowd
from facehull.media.sources import Item, Source
from facehull.names import clean_name
from facehull.results import Correction
from facehull.scanning.drawn import scan_box
from facehull.store import people
from facehull.store.settings import check_unchanged


def reject_in_file(session: Session, name: str | int, source: Source, at: float | None) -> Correction:
    """Of the face that is most like that person. Nothing else of the file is stored."""
    with session.database.reading() as connection:
        person = people.person_meant(connection, name)
    given, matcher = _with_faces(session, source), session.snapshot().matcher
    faces = given.scan.faces
    seen = [key for key, face in enumerate(faces) if at is None or (face.start or 0) <= at <= (face.end or at)]
    if not seen:
        raise NoFaceError(f"{given.scan.source}: no face found at {at} s")
    if matcher is None or person not in matcher.directory.people:
        raise UsageError(f"{name} has no face in use, so nobody is taken for them")
    return given.reject(name, [max(seen, key=lambda key: matcher.likeness(faces[key].descriptors, person))])


def direction_of(session: Session, source: Source, number: int | None) -> Matrix:
    """Of the one person in a photo or clip, or of the one with that number."""
    scan, population = _with_faces(session, source).scan, session.engine().population
    crowd = candidates_in(scan.faces, scan.size, population)
    if (number is None and crowd[1:]) or not 0 < (1 if number is None else number) <= len(crowd):
        raise NoFaceError(f"{scan.source} shows {describe_crowd(crowd)}; choose one with --face NUMBER")
    return population.directions(pooled_descriptors([crowd[(number or 1) - 1].faces])).mean(0)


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


def _with_faces(session: Session, source: Source) -> GivenFile:
    (given,) = GivenFile.each_of(session, [_one_file(session, source)], session.workers())
    if not (scan := given.scan).faces:
        raise (UnreadableError if scan.error else NoFaceError)(f"{scan.source}: {scan.error or 'no face found'}")
    return given


def _one_file(session: Session, source: Source) -> Item:
    items = session.items(source)
    if len(items) != 1 or items[0].below:
        raise UsageError("name one photo or clip, not a folder")
    return items[0]
