"""A face that the user points out in a file, which need not be in the library."""

from collections.abc import Sequence

import numpy as np

from facehull.arrays import Matrix
from facehull.errors import NoFaceError, UnreadableError, UsageError
from facehull.face import Face, at_once
from facehull.library.decisions.actions import Action, decide
from facehull.library.guesses.due import current_judge
from facehull.library.intake.open_file import GivenFile
from facehull.library.intake.storing import Arrival, Intake
from facehull.library.recognition.identify import pooled_descriptors
from facehull.library.session import Session
from facehull.matching.candidates import candidates_in, describe_crowd
from facehull.media.sources import Item, Source
from facehull.names import Who, clean_name
from facehull.results import Correction
from facehull.scanning.drawn import scan_box
from facehull.scanning.scan import Wanted
from facehull.store import boxes, faces, files, labels, people
from facehull.store.labels import Trust
from facehull.store.schema import Connection
from facehull.store.settings import check_unchanged
from facehull.vision.detection import is_drawn_around, overlap

_SAME_BOX = 0.6


def reject_in_file(session: Session, who: Who, source: Source, at: float | None) -> Correction:
    """Of the face that is most like that person. Nothing else of the file is stored."""
    person = session.database.read(people.person_meant, who)
    given, judge = _with_faces(session, source), current_judge(session)
    found = given.scan.faces
    seen = [key for key, face in enumerate(found) if at is None or (face.start or 0) <= at <= (face.end or at)]
    if not seen:
        raise NoFaceError(f"{given.scan.source}: no face found at {at} s")
    if judge is None or person not in judge.known:
        raise UsageError(f"{who} has no face in use, so nobody is taken for them")
    return given.reject(who, [max(seen, key=lambda key: judge.matcher.likeness(found[key].descriptors, person))])


def direction_of(session: Session, source: Source | Face, number: int | None) -> Matrix:
    """Of the one person in a photo or clip, or of the one with that number."""
    if isinstance(source, Face):
        return session.population().directions(source.descriptors).mean(0)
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

    def say(action: Action) -> None:
        connection = action.connection
        check_unchanged(connection, settings)
        intake = Intake(connection, engine.population)
        known = files.find_file(connection, arrival.content.digest)
        file = known.id if known and known.size else intake.open_file(arrival, scan)
        intake.locate(file, arrival)
        person, (drawn,) = action.concerns(action.person_called(name)), scan.faces
        stored = _stored_in_box(connection, file, drawn, person)
        boxes.replace_one_lost(connection, file)
        face = stored or faces.insert_face(connection, file, drawn, drawn=True)
        action.say_is([face], person, Trust.NAMED if stored or drawn.score > 0 else Trust.ADDED)

    session.create()
    return decide(session, "name", say)


def _stored_in_box(connection: Connection, file: int, drawn: Face, person: int) -> int | None:
    """A face that the user has said is someone else is meant only by its very own box."""
    paths = faces.paths_in(connection, file)
    box = np.array(drawn.box, float)
    shares = dict[int, float]()
    for face in faces.faces_of_file(connection, file):
        number = face.id or 0
        _, place = min(paths.get(number) or [(0, face.box)], key=lambda step: abs(step[0] - (drawn.time or 0)))
        if face.samples and at_once(face.span, drawn.span) and is_drawn_around(box, np.array(place, float)):
            shares[number] = overlap(box, np.array(place, float)).item()
    others = {face for face, said in labels.labels_of(connection, shares).items() if said.person not in (None, person)}
    meant = [face for face, share in shares.items() if face not in others or share >= _SAME_BOX]
    return max(meant, key=shares.__getitem__, default=None)


def _with_faces(session: Session, source: Source) -> GivenFile:
    (given,) = GivenFile.each_of(session, [_one_file(session, source)], session.workers(), Wanted(crops=True))
    if not (scan := given.scan).faces:
        raise (UnreadableError if scan.error else NoFaceError)(f"{scan.source}: {scan.error or 'no face found'}")
    return given


def _one_file(session: Session, source: Source) -> Item:
    items = session.items(source)
    if len(items) != 1 or items[0].below:
        raise UsageError("name one photo or clip, not a folder")
    return items[0]
