"""The methods of `Gallery` that ask the library."""

import os
from collections.abc import Collection
from contextlib import AbstractContextManager, closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from facehull.arrays import Matrix
from facehull.core.likeness import looks_of
from facehull.errors import UnknownPersonError, UnreadableError, UsageError
from facehull.library import checking, pointing, resembling, reviewing, views
from facehull.library.dates import Date
from facehull.library.exemplars import read_labelled
from facehull.library.finding import Names, Wish, files_with
from facehull.library.guessing import settle_for_view
from facehull.library.session import Session
from facehull.library.suggesting import suggestions_for
from facehull.library.survey import path_of
from facehull.media.sources import Item, Source, Sources, flatten
from facehull.names import clean_name
from facehull.options import PathLike, Progress
from facehull.parallel import single_threaded_blas
from facehull.results import (
    Appearance,
    EnrolledFace,
    Findings,
    Group,
    GroupedFile,
    Grouping,
    Overview,
    Person,
    Question,
    Suggestion,
)
from facehull.store import faces as stored_faces
from facehull.store import files, labels, people, templates
from facehull.store.database import Database
from facehull.store.schema import Connection
from facehull.store.scratch import scratch_copy

if TYPE_CHECKING:
    from facehull.library.browsing import Browser


class Asking:
    _session: Session
    _database: Database

    def group(
        self, sources: Sources | None = None, *, remember: bool = True, progress: Progress | None = None
    ) -> Grouping:
        """Index these sources and give their files and groups, or give those of the whole library.

        Unless it is to `remember` them, nothing is stored, and the numbers of groups without a name mean nothing later.
        """
        return self._ask(sources, remember, progress, views.View.grouping)

    def find(
        self,
        name: str,
        sources: Sources | None = None,
        *,
        with_: Names = (),
        without: Names = (),
        alone: bool = False,
        from_: Date = None,
        to: Date = None,
        offset: int = 0,
        limit: int | None = None,
        each_copy: bool = False,
        remember: bool = True,
        progress: Progress | None = None,
    ) -> list[GroupedFile]:
        """The files in which a person appears, with the faces that were asked for, and those that could not be read.

        `sources` and `remember` are as for `group`. Copies of a picture are one result, unless `each_copy` is wanted.
        """
        wish = Wish.of([name], with_, without, alone, from_, to)
        with self._database.reading() as connection:
            wish.as_filter(connection)
        search = partial(files_with, wish=wish, each_copy=each_copy, offset=offset, limit=limit)
        return self._ask(sources, remember, progress, search)

    def find_like(
        self,
        photo: Source,
        sources: Sources | None = None,
        *,
        face: int | None = None,
        top: int | None = None,
        with_: Names = (),
        without: Names = (),
        from_: Date = None,
        to: Date = None,
        each_copy: bool = False,
        remember: bool = True,
        progress: Progress | None = None,
    ) -> list[GroupedFile]:
        """The files that surely show the person in `photo`, or else the `top` most likely; the best first.

        Nothing of the photo is stored. `face` picks among several people in it. The rest is as for `find`.
        """
        if top is not None and not 0 < top <= resembling.MOST_RANKED:
            raise UsageError(f"top must be from 1 to {resembling.MOST_RANKED}, not {top}")
        wish = Wish.of((), with_, without, False, from_, to)
        probe = pointing.direction_of(self._session, photo, face)

        def search(view: views.View) -> list[GroupedFile]:
            with single_threaded_blas:  # Its threads cost more than they gain on such small products.
                return resembling.files_like(view, probe, wish.as_filter(view.connection), top, each_copy=each_copy)

        return self._ask(sources, remember, progress, search)

    def suggestions(self, name: str) -> list[Suggestion]:
        """Faces and groups that are probably this person's, the most useful question first."""
        with self._settled() as connection:
            view = views.View(self._session, connection)
            return suggestions_for(view, people.person_named(connection, name))

    def questions(self, skipped: Collection[str] = ()) -> list[Question]:
        """What is worth asking the user, the most useful first. Those whose `key` was `skipped` are left out."""
        settle_for_view(self._session, self._session.workers())
        return reviewing.questions(self._session, skipped)

    def browser(self) -> "Browser":
        """What the web app reads the library through."""
        from facehull.library.browsing import Browser

        return Browser(self._session)

    def groups(
        self, *, within: PathLike | None = None, offset: int = 0, limit: int | None = None, faces: int = 1
    ) -> Overview:
        """The groups and people in the library, or `within` a folder, largest first, with a few typical `faces`."""
        with self._settled() as connection:
            return views.overview(connection, _folder(within), offset, limit, faces)

    def members(
        self, group: int, *, within: PathLike | None = None, offset: int = 0, limit: int | None = None
    ) -> Group:
        """One group or person, with their faces from the most typical to the least."""
        with self._settled() as connection:
            return views.one_group(connection, group, _folder(within), offset, limit)

    def face(self, face_id: int) -> Appearance:
        with self._settled() as connection:
            return views.appearance_of(connection, face_id)

    def picture(self, face_id: int, time: float | None = None) -> bytes:
        """A face's crop, as JPEG; of a track, the one nearest to `time`."""
        with self._database.reading() as connection:
            return stored_faces.read_picture(connection, face_id, time)

    # Named people

    def has_people(self) -> bool:
        """Whether there is anyone to name a face as."""
        return self._database.exists() and self._session.snapshot().matcher is not None

    def people(self) -> list[Person]:
        if not self._database.exists():
            return []
        with self._database.reading() as connection:
            return people.list_people(connection)

    def faces(self, name: str, *, source: PathLike | None = None) -> list[EnrolledFace]:
        """The faces labelled as a person, or those of them from one file: known by its content, or else by its path."""
        digest, label = None, os.fspath(source or "")
        with suppress(UnreadableError):  # The original may be long gone.
            digest = Item(label, Path(label)).digest() if label else None
        with self._database.reading() as connection:
            person, file = people.person_named(connection, name), files.find_file(connection, digest)
            enrolled = labels.enrolled_faces(connection, person)
            by_content = labels.enrolled_faces(connection, person, file.id) if file else []
        if source is None:
            return enrolled
        if found := by_content or [face for face in enrolled if path_of(face.source) == path_of(label)]:
            return found
        raise UnknownPersonError(f"no face of {clean_name(name)} came from {label}; see `facehull show`")

    def exemplars(self, name: str) -> list[EnrolledFace]:
        """The face nearest to each of the person's exemplars. A track may stand for several, each at its own `time`."""
        self._session.follow_scoring()
        with self._database.reading() as connection:
            shown = templates.shown_samples(connection, people.person_named(connection, name))
            return [face for sample in shown if (face := labels.enrolled_face_of(connection, sample))]

    def descriptors(self, name: str) -> Matrix:
        """The unit vectors that the person's exemplars are made from, one a row."""
        with self._database.reading() as connection:
            known = read_labelled(connection, people.person_named(connection, name), self._session.population())
        return looks_of(known.directions[known.in_use])

    def merged_into(self, name: str) -> list[str]:
        """The names that `unmerge` can take out of this person again."""
        with self._database.reading() as connection:
            return [former for _, former in people.merged_names(connection, people.person_named(connection, name))]

    def check(self) -> Findings:
        return checking.check(self._session)

    def _settled(self) -> AbstractContextManager[Connection]:
        settle_for_view(self._session, self._session.workers())
        return self._database.reading()

    def _ask(
        self,
        sources: Sources | None,
        remember: bool,
        progress: Progress | None,
        question: "views.Question[views.Reply]",
    ) -> views.Reply:
        if sources is None:
            with self._settled() as connection:
                return question(views.View(self._session, connection))
        sources = list(flatten(sources))
        if remember and all(isinstance(source, str | os.PathLike) for source in sources):
            return views.index_and_ask(self._session, sources, progress, question)
        with closing(scratch_copy(self._database)) as scratch:
            return views.index_and_ask(Session(scratch, self._session.options), sources, progress, question)


def _folder(within: PathLike | None) -> bytes | None:
    return None if within is None else path_of(within)
