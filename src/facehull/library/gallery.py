"""The gallery as programs use it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from facehull.arrays import Matrix
from facehull.core.likeness import looks_of
from facehull.errors import ModelError, NoFaceError, UnknownPersonError, UnreadableError, UsageError
from facehull.library import actions, checking, corrections, erasing, pointing, resembling, views
from facehull.library.consent import Consent
from facehull.library.dates import Date
from facehull.library.enrolment import Enrolment
from facehull.library.exemplars import read_labelled
from facehull.library.export import export
from facehull.library.finding import Names, Wish, files_with
from facehull.library.guessing import settle_for_view
from facehull.library.identification import Namer, identify_each
from facehull.library.indexing import Indexing
from facehull.library.name_sources import NAMES_FROM, Named, name_files
from facehull.library.session import Session
from facehull.library.snapshot import bring_up_to_date
from facehull.library.suggesting import suggestions_for
from facehull.library.survey import path_of
from facehull.library.verify import Comparison
from facehull.media.sources import Item, Source, Sources, flatten
from facehull.names import clean_name
from facehull.options import Options, PathLike, Progress, check_choice
from facehull.parallel import single_threaded_blas
from facehull.results import (
    Added,
    Appearance,
    Correction,
    EnrolledFace,
    Findings,
    Group,
    GroupedFile,
    Grouping,
    Identified,
    Indexed,
    Info,
    Match,
    Overview,
    Person,
    Suggestion,
    Verdict,
)
from facehull.store import faces as stored_faces
from facehull.store import files, labels, people, templates
from facehull.store.database import Database, gallery_path
from facehull.store.schema import Connection
from facehull.store.scratch import scratch_copy
from facehull.store.settings import read_value
from facehull.vision.pacing import LOOK_EVERY

if TYPE_CHECKING:
    from facehull.library.stream import Stream

Numbers = int | Iterable[int]


class Gallery:
    """A library of faces and who they are, in one SQLite file that any number of threads and processes may share.

    The keywords are those of `Options`. A new gallery records its engine, descriptor and method, and an existing one
    supplies them.
    """

    def __init__(self, path: PathLike | None = None, **options: Any) -> None:
        self.path = gallery_path(path)
        self._session = Session(Database(self.path), Options(**options))
        self._database = self._session.database
        self._database.open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._database.written &= failure is None
        self.close()

    def close(self) -> None:
        """Bring the calibration up to date, if this handle changed the gallery."""
        with closing(self._database), suppress(ModelError):
            if self._database.written and (stored := self._session.stored_settings()):
                self._session.follow_scoring()
                bring_up_to_date(self._database, self._session.population(), stored)

    @property
    def stranger_rate(self) -> float:
        return self._session.options.stranger_rate

    @stranger_rate.setter
    def stranger_rate(self, rate: float) -> None:
        self._session.options = replace(self._session.options, stranger_rate=rate)

    # Taking files in

    def create(self, progress: Progress | None = None) -> None:
        """Load the engine, and make the file if it is not there yet. `index` and `add` do both by themselves."""
        self._session.prepare(progress)
        self._session.create()

    def index(self, paths: Sources | None = None, *, again: bool = False, progress: Progress | None = None) -> Indexed:
        """Take files and folders into the library, or bring all that it has been given up to date.

        Only new and changed files are searched, unless all are to be searched `again`.
        """
        return Indexing(self._session, paths, self._session.workers(progress), again=again).run()

    def add(self, name: str, sources: Sources, *, face: int | None = None, progress: Progress | None = None) -> Added:
        """Enrol one person from photos, clips and folders. `face` picks among several people, by the numbers reported.

        Files that cannot be used are listed in the result. It is an error only if none can.
        """
        name = clean_name(name)
        return Enrolment(self._session, face, progress).add(
            [Named(item, name) for item in self._session.items(sources)]
        )

    def add_people(self, sources: Sources, *, names_from: str = "folders", face: int | None = None) -> Added:
        """Enrol many, named by their sub-"folders", by the "files" themselves, or by the photos' "xmp" face regions."""
        check_choice("names_from", names_from, NAMES_FROM)
        named = list(name_files(self._session.items(sources), names_from))
        return Enrolment(self._session, face).add(named)

    # Asking about files, without storing them

    def identify(self, sources: Sources, *, as_set: bool = False, explain: bool = False) -> list[Match]:
        """A match for each face of a photo and each track of a clip; with `as_set`, one for all the files together.

        Raises at the first file that cannot be read to its end; `identify_each` goes on instead.
        """
        results = []
        for result in self.identify_each(sources, as_set=as_set, explain=explain):
            if result.error:
                raise UnreadableError(f"{result.source}: {result.error}")
            results.append(result)
        if 2 * sum(result.apart for result in results) >= max(sum(bool(result.matches) for result in results), 1):
            raise NoFaceError("these files do not show one person; identify them without as_set")
        matches = [match for result in results if not result.apart for match in result.matches]
        return matches[:1] if as_set else matches

    def identify_each(
        self, sources: Sources, *, as_set: bool = False, explain: bool = False, progress: Progress | None = None
    ) -> Iterator[Identified]:
        """The answer for each file, as soon as it is known."""
        return identify_each(self._session, sources, self._session.workers(progress), as_set=as_set, explain=explain)

    def stream(self, *, interval: float = LOOK_EVERY) -> "Stream":
        """For frames that come one by one. They are searched every `interval` seconds, and after each cut."""
        from facehull.library.stream import Stream

        engine = Namer.engine_for(self._session)
        return Stream(engine, lambda: Namer.of(self._session), interval)

    def verify(self, a: Sources, b: Sources) -> Verdict:
        """`facehull.verify` with this gallery's engine and stranger rate."""
        engine = self._session.engine()
        return Comparison(engine.population).of_sources(a, b, engine, self._session.workers(), self.stranger_rate)

    def consent(self, keep: Names = (), only: Names = ()) -> Consent:
        """Whose faces `facehull.redact` may show."""
        return Consent(self._session, keep, only)

    # Asking the library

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
        probe = resembling.direction_of(self._session, photo, face)

        def search(view: views.View) -> list[GroupedFile]:
            with single_threaded_blas:  # Its threads cost more than they gain on such small products.
                return resembling.files_like(view, probe, wish.as_filter(view.connection), top, each_copy=each_copy)

        return self._ask(sources, remember, progress, search)

    def suggestions(self, name: str) -> list[Suggestion]:
        """Faces and groups that are probably this person's, the most useful question first."""
        with self._settled() as connection:
            view = views.View(self._session, connection)
            return suggestions_for(view, people.person_named(connection, name))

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

    def info(self) -> Info:
        with self._database.reading() as connection:
            chosen, counts = self._session.settings(), (read_value(connection, key) for key in ("version", "erasures"))
            return Info(chosen.engine, chosen.descriptor, chosen.method, *counts)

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

    # Decisions, all of which `undo` takes back

    def name(self, name: str, *, faces: Numbers = (), groups: Numbers = ()) -> Correction:
        """Say that these faces and groups are that person, who is made if the name is new."""
        return corrections.give_name(self._session, name, _numbers(faces), _numbers(groups))

    def name_box(self, name: str, source: Source, box: Sequence[float], *, at: float | None = None) -> Correction:
        """Name a face that the detector missed, by its x1, y1, x2, y2; in a clip, `at` that second."""
        return pointing.name_in_box(self._session, name, source, box, at)

    def reject(
        self,
        name: str,
        source: Source | None = None,
        *,
        at: float | None = None,
        faces: Numbers = (),
        groups: Numbers = (),
    ) -> Correction:
        """Say "this is not `name`" of these faces and groups, or of the face in `source` that is most like them.

        In a clip, `at` is a second of the mistaken track.
        """
        faces, groups = _numbers(faces), _numbers(groups)
        if source is None:
            return corrections.reject(self._session, name, faces, groups)
        if faces or groups:
            raise UsageError("give either a file, or the numbers of faces and groups")
        return pointing.reject_in_file(self._session, name, source, at)

    def undo_rejections(self, name: str) -> int:
        """Take back every `reject` of this person. Gives the number of faces that had been recorded."""
        return len(corrections.lift_rejections(self._session, name).faces)

    def keep(self, face_id: int) -> Correction:
        """Confirm that an enrolled face is the person's, so that it is used and never suspected again."""
        return corrections.keep(self._session, face_id)

    def hide(self, *, faces: Numbers = (), groups: Numbers = ()) -> Correction:
        """Say that these are of no interest."""
        return corrections.hide(self._session, _numbers(faces), _numbers(groups))

    def unhide(self, *, faces: Numbers = (), groups: Numbers = ()) -> Correction:
        return corrections.unhide(self._session, _numbers(faces), _numbers(groups))

    def split(self, faces: Numbers) -> Correction:
        """Take these faces out of their groups for good. Two or more make a new group: the result's last person."""
        return corrections.split(self._session, _numbers(faces))

    def join(self, group: int, into: int) -> Correction:
        """Say that two groups are one person. Both numbers go on working."""
        return corrections.join(self._session, group, into, corrections.OwnerOf(self._session))

    def merge(self, name: str, into: str) -> Correction:
        """Make `name`'s faces `into`'s. `unmerge` undoes it at any later time."""
        return corrections.merge(self._session, name, into, corrections.OwnerOf(self._session))

    def unmerge(self, name: str, into: str, *, new_name: str | None = None) -> Correction:
        """A `new_name` is needed if someone else has taken `name` since."""
        return corrections.unmerge(self._session, name, into, new_name)

    def rename(self, old: str, new: str) -> Correction:
        return corrections.rename(self._session, old, new)

    def unname(self, name: str) -> Correction:
        """Take the name off a person, who stays as a group."""
        settle_for_view(self._session, self._session.workers())
        return corrections.unname(self._session, name)

    def undo(self) -> Correction:
        """Take back the last decision that still holds. Gives what it was."""
        return actions.undo(self._session)

    # Erasing, which cannot be undone

    def remove(self, name: str, *, dry_run: bool = False) -> int:
        """Erase a person: their name, every face that is or may be theirs, and all that was derived from them.

        Gives the number of faces, which a `dry_run` only counts.
        """
        return erasing.erase(self._session, person=partial(people.person_named, name=name), dry_run=dry_run)

    def remove_group(self, group: int, *, dry_run: bool = False) -> int:
        """`remove`, by number."""
        return erasing.erase(self._session, person=partial(people.person_numbered, number=group), dry_run=dry_run)

    def remove_faces(self, face_ids: Numbers, *, dry_run: bool = False) -> int:
        """Erase faces, with their copies. A named person who is left with no labelled face is removed."""
        return erasing.erase(self._session, numbers=_numbers(face_ids), dry_run=dry_run)

    def forget_scans(self, paths: PathLike | Iterable[PathLike] | None = None) -> int:
        """Take these files and folders, or all, out of the library, and give their number. Named faces stay."""
        chosen = [paths] if isinstance(paths, str | os.PathLike) else None if paths is None else list(paths)
        return erasing.forget_files(self._session, chosen)

    # Upkeep

    def rebuild(self, **options: Any) -> None:
        """Describe the stored crops again, for another `engine`, `descriptor` or `network`; or take another `method`
        or `model`."""
        asked = Options(**options).without("models", "stranger_rate", "aligned", "jobs", "scheduler", "progress")
        self._session.rebuild(replace(asked, models=self._session.options.models))

    def backup(self, target: PathLike) -> None:
        """A consistent copy, even while others write."""
        self._database.backup(Path(target))

    def export(self, folder: PathLike, names: Iterable[str] | None = None) -> int:
        """Write a folder of crops for each person, which `add_people` reads back. Gives the number of crops."""
        return export(self._database, Path(folder), names)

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


def group(
    sources: Sources,
    *,
    gallery: Gallery | None = None,
    remember: bool = True,
    progress: Progress | None = None,
    **options: Any,
) -> Grouping:
    """Sort the faces and tracks of photos, clips and folders into people.

    With a `gallery` this is `Gallery.group`. Without one nothing is stored, and the keywords are those of `Options`.
    """
    if gallery is not None:
        if any(options.values()):
            raise UsageError(f"with a gallery, give {', '.join(options)} to the Gallery")
        return gallery.group(sources, remember=remember, progress=progress)
    with closing(Database(Path("<memory>"), in_memory=True)) as scratch:
        return views.index_and_ask(Session(scratch, Options(**options)), sources, progress, views.View.grouping)


def _numbers(given: Numbers) -> list[int]:
    return list(given) if isinstance(given, Iterable) else [given]


def _folder(within: PathLike | None) -> bytes | None:
    return None if within is None else path_of(within)
