"""The one place that does the work on the list of what is due.

A decision only notes whom it concerns, so that it takes a moment. The next index or question does the rest.
"""

from contextlib import suppress

from facehull.errors import GalleryError
from facehull.library.guesses.exemplars import choose_exemplars
from facehull.library.guesses.grouping import centres_of, sort_new_faces
from facehull.library.guesses.naming import faces_in_doubt, name_faces
from facehull.library.session import Session
from facehull.matching.judge import Judge
from facehull.scanning.scanner import Workers
from facehull.store import due, guesses, people
from facehull.store.database import LOCK_TIMEOUT, MOMENT, Overlay
from facehull.store.derived import templates
from facehull.store.settings import Settings, read_tokens, read_value, write_settings, write_value

THRESHOLD_DRIFT = 0.01
"""Once the gallery's threshold has moved this far, every face is named again."""
_ROUNDS = 3
"""Naming may find look-alikes beside a person, whose faces are then due once more."""


def current_judge(session: Session, *, as_stored: bool = False) -> Judge | None:
    update_exemplars(session)
    return session.judge(as_stored=as_stored)


def required_judge(session: Session) -> Judge:
    if judge := current_judge(session):
        return judge
    raise GalleryError(f"nobody is enrolled in {session.database.path}; add people with `facehull add`")


def update_exemplars(session: Session) -> None:
    if session.state().exemplars_are_due:
        with session.database.deriving(LOCK_TIMEOUT) as connection:
            named = people.read_names(connection)
            for task in due.BEFORE_JUDGING:
                entries = due.read(connection, task)
                for person in named.keys() & entries:
                    choose_exemplars(connection, person, session.population(), weigh=task == "labels")
                due.clear(connection, task, entries)


def update_guesses(
    session: Session, workers: Workers, *, sort: bool = False, patience: float = LOCK_TIMEOUT
) -> list[int]:
    """With `sort`, the faces that an index has stored so far are grouped too. Gives the faces that were sorted."""
    with session.database.reading() as connection:
        if due.is_empty(connection) and not (sort and guesses.unsorted_faces(connection)):
            return []
    update_exemplars(session)
    with session.database.reading() as connection:
        concerned = people.roots_of(connection, due.read(connection, "person"))
        groups = due.read(connection, "groups")
        centres = centres_of(connection, concerned, session.population())
    if concerned:
        with session.database.deriving(patience) as connection:
            templates.drop_centres(connection, concerned)
            templates.write_centres(connection, centres)
    new = sort_new_faces(session, workers, patience) if sort or groups else []
    if groups:
        with session.database.deriving(patience) as connection:
            due.clear(connection, "groups", groups)
    for _ in range(_ROUNDS):
        _update_names(session, workers, patience)
    return new


def for_asking(session: Session, *, update: bool = True) -> Session:
    """The session to ask. If the caller has a rate or a method of their own, its guesses are made in memory.

    It does not wait for a writer. Labels show at once regardless, and the guesses follow at the next question.
    """
    asked, stored = session.asked(), session.stored_settings()
    if update:
        with suppress(GalleryError):
            update_guesses(session, session.workers(), patience=MOMENT)
    return in_memory(session, asked) if update and stored and not stored.judges_as(asked) else session


def in_memory(session: Session, settings: Settings, *, sort: bool = False) -> Session:
    """The library as it would be with these settings and with nothing due. The file stays as it is."""
    update_exemplars(session)
    state = settings, sort, session.database.read(read_tokens)
    if (known := session.overlay) is None or known[0] != state:
        overlay = Session(Overlay(session.database), session.options)
        overlay.packs = session.packs
        with overlay.database.deriving() as connection:
            write_settings(connection, settings)
        update_guesses(overlay, session.workers(), sort=sort)
        known = session.overlay = state, overlay
    return known[1]


def _update_names(session: Session, workers: Workers, patience: float) -> None:
    with session.database.reading() as connection:
        entries = {task: due.read(connection, task) for task in due.NAMING}
    if not any(entries.values()):
        return
    judge = session.judge(as_stored=True)
    bar = max(judge.scale.bar(), -1.0) if judge else 2.0
    with session.database.reading() as connection:
        named_at = read_value(connection, "threshold")
        holds = not entries["names"] and named_at is not None and abs(named_at - bar) <= THRESHOLD_DRIFT
        faces = faces_in_doubt(connection, [*entries["person"]], judge) if holds else guesses.sorted_faces(connection)
        files = guesses.files_of(connection, [*faces, *entries["face"]])
    name_faces(session, judge, files, workers, patience)
    with session.database.deriving(patience) as connection:
        for task, done in entries.items():
            due.clear(connection, task, done)
        write_value(connection, "threshold", named_at if holds else bar)
