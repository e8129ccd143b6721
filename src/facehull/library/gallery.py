"""The library's one public face, for commands, Python and pages alike. docs/python.md describes its calls."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, Self

from facehull.arrays import Matrix
from facehull.core.likeness import looks_of
from facehull.errors import ModelError, NoFaceError, UnreadableError, UsageError, check_choice
from facehull.face import Face
from facehull.library.decisions import actions, corrections, erasing
from facehull.library.guesses import due
from facehull.library.guesses.exemplars import read_labelled
from facehull.library.intake import face_in_file, roots
from facehull.library.intake.enrolment import Enrolment
from facehull.library.intake.indexing import Indexing
from facehull.library.intake.name_sources import NAMES_FROM, Named, name_files
from facehull.library.intake.open_file import GivenFile, OpenFile, StoredFile
from facehull.library.intake.survey import Changes, path_of, paths_among
from facehull.library.intake.watching import Watcher
from facehull.library.queries import by_face, by_person, checks, questions
from facehull.library.queries.dates import Date, period
from facehull.library.queries.export import export
from facehull.library.queries.scope import Scope, asking
from facehull.library.queries.suggestions import suggestions_for
from facehull.library.recognition import identify
from facehull.library.recognition.consent import Consent
from facehull.library.recognition.descriptors import Descriptors, candidates, compare_in, identify_descriptors
from facehull.library.recognition.verify import Comparison
from facehull.library.session import Session
from facehull.library.snapshot import bring_up_to_date
from facehull.matching.roster import warm_up
from facehull.media.sources import Item, Source, Sources, flatten
from facehull.names import People, Who, clean_name, listed
from facehull.options import Options, PathLike, Progress
from facehull.parallel import single_threaded_blas
from facehull.results import (
    Added,
    Appearance,
    Correction,
    Findings,
    Grouping,
    Indexed,
    Info,
    MediaFile,
    Overview,
    Person,
    Question,
    Suggestion,
    Verdict,
)
from facehull.scanning.detect import Boxes, detect_each, detect_one
from facehull.scanning.photos import scan_photo
from facehull.scanning.scan import Wanted
from facehull.store import faces as stored_faces
from facehull.store import labels, listings, log, people
from facehull.store.backups import back_up
from facehull.store.database import Database, gallery_path
from facehull.store.people import State
from facehull.store.query import Pile, Query
from facehull.store.roots import given_roots
from facehull.store.settings import read_tokens
from facehull.vision.engine import load_engine
from facehull.vision.pacing import LOOK_EVERY

if TYPE_CHECKING:
    from facehull.library.recognition.stream import Stream

__all__ = ["Changes", "Consent", "Gallery", "GivenFile", "OpenFile", "Pile", "Query", "period"]
Numbers = int | Iterable[int]
Patterns = PathLike | Iterable[PathLike]


class Gallery:
    """A library of faces and who they are, in one SQLite file that any number of threads and processes may share.

    The keywords are those of `Options`. A new gallery records its engine, descriptor and method, and an existing one
    supplies them.
    """

    def __init__(self, path: PathLike | None = None, **options: Any) -> None:
        self.path, self._updates = gallery_path(path), True
        self._session = Session(Database(self.path), Options(**options))
        self._database = self._session.database
        self._judges = partial(due.required_judge, self._session)
        self._read = self._database.read
        self._database.open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._database.written &= failure is None
        self.close()

    def __reduce__(self) -> tuple[Callable[[], "Gallery"], tuple[()]]:
        """Another process opens the same file."""
        return partial(Gallery, self.path.absolute(), **vars(self._session.options) | {"progress": None}), ()

    def close(self) -> None:
        """Bring the calibration up to date, if this handle changed the gallery."""
        with closing(self._database), suppress(ModelError):
            if self._database.written and (stored := self._session.stored_settings()):
                due.update_exemplars(self._session)
                bring_up_to_date(self._database, self._session.population(), stored)

    @property
    def stranger_rate(self) -> float:
        return self._session.rate

    @stranger_rate.setter
    def stranger_rate(self, rate: float) -> None:
        self._session.options = replace(self._session.options, stranger_rate=rate)

    @property
    def identity(self) -> str | None:
        return self._database.identity

    def info(self) -> Info:
        with self._database.reading() as connection:
            version, _, erasure = read_tokens(connection)
            chosen = self._session.settings()
            standing = chosen.stranger_rate, log.last_action(connection), bool(given_roots(connection))
            return Info(chosen.engine, chosen.descriptor, chosen.method, version, erasure, *standing)

    # Taking files in

    def create(self, progress: Progress | None = None) -> None:
        """Load the engine, and make the file if it is not there yet. `index` and `add` do both by themselves."""
        self._session.prepare(progress)
        self._session.create()

    def index(
        self,
        paths: Sources | None = None,
        *,
        again: bool = False,
        exclude: Patterns = (),
        include: Patterns = (),
        progress: Progress | None = None,
    ) -> Indexed:
        """Take files and folders into the library, or bring all that it has been given up to date.

        Only new and changed files are searched, unless all are to be searched `again`. What matches a pattern to
        `exclude` stays out from then on, until it is given to `include`.
        """
        paths = self.exclude_from(paths, exclude, include, progress)
        return Indexing(self._session, paths, self._session.workers(progress), again=again).run()

    def watch(
        self,
        paths: Sources | None = None,
        *,
        exclude: Patterns = (),
        include: Patterns = (),
        stop: Event | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Indexed]:
        """`index`, and then again for whatever changes, until `stop` is set. Gives the account of each run."""
        paths = self.exclude_from(paths, exclude, include, progress)
        watcher = self.watcher(paths)
        if not (self.info().has_folders if paths is None else any(map(os.path.isdir, paths_among(paths)))):
            raise UsageError("only folders can be watched; name one")
        watcher.look()
        yield self.index(paths, progress=progress)
        for changes in watcher.changes(stop or Event()):
            yield Indexing(self._session, changes, self._session.workers(progress)).run()

    def add(self, name: str, sources: Sources, *, face: int | None = None, progress: Progress | None = None) -> Added:
        """Enrol one person from photos, clips and folders. `face` picks among several people, by the numbers reported.

        Files that cannot be used are listed in the result. It is an error only if none can.
        """
        name, items = clean_name(name), self._session.items(sources)
        return Enrolment(self._session, face, progress).add([Named(item, name) for item in items])

    def add_people(self, sources: Sources, *, names_from: str = "folders", face: int | None = None) -> Added:
        """Enrol many, named by their sub-"folders", by the "files" themselves, or by the photos' "xmp" face regions."""
        check_choice("names_from", names_from, NAMES_FROM)
        named = list(name_files(self._session.items(sources), names_from, self.identity))
        return Enrolment(self._session, face).add(named)

    # Asking about files, without storing them

    def identify(self, sources: Sources, *, as_set: bool = False, explain: bool = False) -> list[Appearance]:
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
    ) -> Iterator[MediaFile]:
        """The answer for each file, as soon as it is known."""
        workers = self._session.workers(progress)
        return identify.identify_each(self._session, self._judges, sources, workers, as_set=as_set, explain=explain)

    def stream(self, *, interval: float = LOOK_EVERY) -> "Stream":
        """For frames that come one by one. They are searched every `interval` seconds, and after each cut."""
        from facehull.library.recognition.stream import Stream

        return Stream(self._session, self._judges, interval)

    def verify(self, a: Sources, b: Sources) -> Verdict:
        """`facehull.verify` with this gallery's engine and stranger rate."""
        engine = self._session.engine()
        return Comparison(engine.population).of_sources(a, b, engine, self._session.workers(), self.stranger_rate)

    def detect(self, source: Source, *, descriptors: bool = False, boxes: Boxes = None) -> list[Face]:
        """`facehull.detect` with this gallery's engine and descriptor."""
        return detect_one(source, self._session.engine(), self._session.workers(), descriptors, boxes)

    def identify_descriptors(
        self, descriptors: Descriptors, *, space: str | None = None, explain: bool = False
    ) -> list[Appearance]:
        """A match for each descriptor, or for each face that `detect` gave with one. No network is needed."""
        return identify_descriptors(self._session, self._judges, descriptors, space, explain)

    def compare(self, a: Descriptors, b: Descriptors, *, space: str | None = None) -> Verdict:
        """`facehull.compare` in this gallery's space, and with its stranger rate."""
        return compare_in(self._session, a, b, space)

    # Asking the library

    def group(
        self, sources: Sources | None = None, *, remember: bool = True, progress: Progress | None = None
    ) -> Grouping:
        """Index these sources and give their files and groups, or give those of the whole library.

        Unless it is to `remember` them, nothing is stored, and the numbers of groups without a name mean nothing later.
        """
        with self._asking(sources, remember, progress) as scope:
            return scope.grouping()

    def find(
        self,
        name: Who,
        sources: Sources | None = None,
        *,
        with_: People = (),
        without: People = (),
        alone: bool = False,
        from_: Date = None,
        to: Date = None,
        offset: int = 0,
        limit: int | None = None,
        each_copy: bool = False,
        remember: bool = True,
        progress: Progress | None = None,
    ) -> list[MediaFile]:
        """The files in which a person appears, with the faces that were asked for, and those that could not be read.

        `sources` and `remember` are as for `group`. Copies of a picture are one result, unless `each_copy` is wanted.
        """
        query = Query((name,), listed(with_), listed(without), alone, *period(from_, to))
        self._read(query.sql)  # A mistyped name is reported before any file is read.
        with self._asking(sources, remember, progress) as scope:
            return by_person.files_with(scope, query, each_copy=each_copy, offset=offset, limit=limit)

    def find_like(
        self,
        photo: Source | Face,
        sources: Sources | None = None,
        *,
        face: int | None = None,
        top: int | None = None,
        with_: People = (),
        without: People = (),
        from_: Date = None,
        to: Date = None,
        each_copy: bool = False,
        remember: bool = True,
        progress: Progress | None = None,
    ) -> list[MediaFile]:
        """The files that surely show the person in `photo`, or else the `top` most likely; the best first.

        Nothing of the photo is stored. `face` picks among several people in it. The rest is as for `find`.
        """
        if top is not None and not 0 < top <= by_face.MOST_RANKED:
            raise UsageError(f"top must be from 1 to {by_face.MOST_RANKED}, not {top}")
        query = Query((), listed(with_), listed(without), False, *period(from_, to))
        probe = face_in_file.direction_of(self._session, photo, face)
        with self._asking(sources, remember, progress) as scope, single_threaded_blas:  # Its products are small.
            return by_face.files_like(scope, probe, query, top, each_copy=each_copy)

    def suggestions(self, name: Who) -> list[Suggestion]:
        """Faces and groups that are probably this person's, the most useful question first."""
        with self._asking() as scope:
            return suggestions_for(scope, people.person_meant(scope.connection, name))

    def questions(self, skipped: Collection[str] = ()) -> list[Question]:
        """What is worth asking the user, the most useful first. Those whose `key` was `skipped` are left out."""
        with self._asking() as scope:
            return questions.questions(scope, skipped)

    def groups(
        self, *, within: PathLike | None = None, offset: int = 0, limit: int | None = None, faces: int = 1
    ) -> Overview:
        """The groups and people in the library, or `within` a folder, largest first, with a few typical `faces`."""
        with self._asking() as scope:
            return by_person.overview(scope.connection, _folder(within), offset, limit, faces)

    def members(
        self, group: int, *, within: PathLike | None = None, offset: int = 0, limit: int | None = None
    ) -> Person:
        """One group or person, with their faces from the most typical to the least."""
        with self._asking() as scope:
            return by_person.one_person(scope.connection, group, _folder(within), offset, limit)

    def face(self, face_id: int) -> Appearance:
        with self._asking() as scope:
            query = Query(faces=stored_faces.existing(scope.connection, [face_id]), on_disk=False)
            return listings.appearances(scope.connection, query)[0]

    def picture(self, face_id: int, time: float | None = None) -> bytes:
        """A face's crop, as JPEG; of a track, the one nearest to `time`."""
        return self._read(stored_faces.read_picture, face_id, time)

    def has_people(self) -> bool:
        """Whether there is anyone to name a face as."""
        return self._database.exists() and due.current_judge(self._session) is not None

    def people(self) -> list[Person]:
        return self._read(people.list_people) if self._database.exists() else []

    def faces(self, name: str, *, source: PathLike | None = None) -> list[Appearance]:
        """The faces labelled as a person, or those of them from one file: known by its content, or else by its path."""
        if source is None:
            return self._read(listings.labelled_as, name)
        return self._read(by_person.labelled_from, name, source)

    def exemplars(self, name: str) -> list[Appearance]:
        """The face nearest to each of the person's exemplars. A track may stand for several, each at its own `time`."""
        due.update_exemplars(self._session)
        return self._read(by_person.exemplars_of, name)

    def descriptors(self, name: str) -> Matrix:
        """The unit vectors that the person's exemplars are made from, one a row."""
        known = self._read(read_labelled, self._read(people.person_named, name), self._session.population())
        return looks_of(known.directions[known.in_use])

    def merged_into(self, name: Who) -> list[str]:
        """The names that `unmerge` can take out of this person again."""
        return [former for _, former in self._read(people.merged_names, self._read(people.person_meant, name))]

    def check(self) -> Findings:
        return checks.check(self._session)

    # Decisions, all of which `undo` takes back

    def name(self, name: str, *, faces: Numbers = (), groups: Numbers = ()) -> Correction:
        """Say that these faces and groups are that person, who is made if the name is new."""
        return self._decide("name", corrections.give_name, name, *_chosen(faces, groups))

    def name_box(self, name: str, source: Source, box: Sequence[float], *, at: float | None = None) -> Correction:
        """Name a face that the detector missed, by its x1, y1, x2, y2; in a clip, `at` that second."""
        return face_in_file.name_in_box(self._session, name, source, box, at)

    def move(self, faces: Numbers, into: int) -> Correction:
        """Say that these faces belong in that group, which needs no name."""
        return self._decide("move", corrections.move, _chosen(faces)[0], into)

    def answer(self, question: Question, yes: bool) -> Correction:
        """Of an "is" or a "same" question. `name` and `hide` answer the third kind."""
        if question.person is None or question.name is None:
            raise UsageError("this question asks who it is; answer it with a name")
        chosen = _chosen(question.faces, question.groups)
        if not yes:
            return self._decide("reject", corrections.reject, question.person, *chosen)
        if question.kind == "same" and question.groups:
            return self.join(question.groups[0], question.person)
        return self._decide("name", corrections.give_name, question.name, *chosen, labels.Trust.KEPT)

    def reject(
        self,
        name: Who,
        source: Source | None = None,
        *,
        at: float | None = None,
        faces: Numbers = (),
        groups: Numbers = (),
    ) -> Correction:
        """Say "this is not `name`" of these faces and groups, or of the face in `source` that is most like them.

        In a clip, `at` is a second of the mistaken track. A group's number may stand for the name.
        """
        if source is None:
            return self._decide("reject", corrections.reject, name, *_chosen(faces, groups))
        if listed(faces) or listed(groups):
            raise UsageError("give either a file, or the numbers of faces and groups")
        return face_in_file.reject_in_file(self._session, name, source, at)

    def restore(self, faces: Numbers, name: Who | None = None) -> Correction:
        """Take back that these faces are not that person, or all their rejections."""
        return self._decide("restore", corrections.restore, _chosen(faces)[0], name)

    def undo_rejections(self, name: str) -> int:
        """Take back every `reject` of this person. Gives the number of faces that had been recorded."""
        return len(self._decide("take back rejections", corrections.lift_rejections, name).faces)

    def keep(self, face_id: int) -> Correction:
        """Confirm that a labelled face is the person's, so that it is used and never suspected again."""
        return self._decide("keep", corrections.keep, face_id)

    def hide(self, *, faces: Numbers = (), groups: Numbers = ()) -> Correction:
        """Say that these are of no interest."""
        return self._decide("hide", corrections.hide, *_chosen(faces, groups))

    def unhide(self, *, faces: Numbers = (), groups: Numbers = ()) -> Correction:
        return self._decide("unhide", corrections.unhide, *_chosen(faces, groups))

    def split(self, faces: Numbers) -> Correction:
        """Take these faces out of their groups for good. Two or more make a new group: the result's last person."""
        return self._decide("split", corrections.split, _chosen(faces)[0])

    def join(self, group: int, into: int) -> Correction:
        """Say that two groups are one person. Both numbers go on working."""
        return self._decide("join", corrections.join, group, into, corrections.judge_for(self._session, group, into))

    def merge(self, name: str, into: str) -> Correction:
        """Make `name`'s faces `into`'s. `unmerge` undoes it at any later time."""
        return self._decide("merge", corrections.merge, name, into, corrections.judge_for(self._session, name, into))

    def unmerge(self, name: str, into: str, *, new_name: str | None = None) -> Correction:
        """A `new_name` is needed if someone else has taken `name` since."""
        return self._decide("unmerge", corrections.unmerge, name, into, new_name)

    def rename(self, old: str, new: str) -> Correction:
        """No face is touched, so this works even while a plugged-in network is away."""
        with actions.acting(self._session, "rename") as action:
            corrections.rename(action, old, new)
            return action.report()

    def unname(self, name: str) -> Correction:
        """Take the name off a person, who stays as a group."""
        due.update_guesses(self._session, self._session.workers())
        return self._decide("unname", corrections.unname, name)

    def undo(self, number: int | None = None) -> Correction:
        """Take back the last decision that still holds, if it has that `number`. Gives what it was."""
        return actions.undo(self._session, number)

    # Erasing, which cannot be undone, and upkeep

    def remove(self, name: str, *, dry_run: bool = False) -> int:
        """Erase a person: their name, every face that is or may be theirs, and all that was derived from them.

        Gives the number of faces, which a `dry_run` only counts.
        """
        return self._erase(clean_name(name), (), dry_run=dry_run)

    def remove_group(self, group: int, *, dry_run: bool = False) -> int:
        """`remove`, by number."""
        return self._erase(self._read(people.person_numbered, group), (), dry_run=dry_run)

    def remove_faces(self, face_ids: Numbers, *, dry_run: bool = False, keep_people: bool = False) -> int:
        """Erase faces, with their copies. A person left with no labelled face goes too, but for `keep_people`."""
        return self._erase(None, _numbers(face_ids), dry_run=dry_run, keep_people=keep_people)

    def forget_scans(self, paths: PathLike | Iterable[PathLike] | None = None) -> int:
        """Take these files and folders, or all, out of the library, and give their number. Named faces stay."""
        return erasing.forget_files(self._session, None if paths is None else list(map(path_of, _patterns(paths))))

    def rebuild(self, **options: Any) -> None:
        """Describe the stored crops again, for another `engine`, `descriptor` or `network`; or store another `method`,
        `model` or `stranger_rate`."""
        asked = Options(**options).without("models", "aligned", "jobs", "scheduler", "progress")
        self._session.rebuild(replace(asked, models=self._session.options.models))
        due.update_exemplars(self._session)

    def backup(self, target: PathLike) -> None:
        """A consistent copy, even while others write. Of a damaged gallery none is made."""
        back_up(self._database, Path(target))

    def export(self, folder: PathLike, names: Iterable[str] | None = None) -> int:
        """Write a folder of crops for each person, which `add_people` reads back. Gives the number of crops."""
        return export(self._database, Path(folder), names)

    # For the pages, the REST API and the outputs

    def as_it_stands(self) -> Self:
        """A view that answers at once, from the guesses that are stored, and leaves the due work to others."""
        view = object.__new__(type(self))
        vars(view).update(vars(self), _updates=False)
        return view

    def exclude_from(
        self, paths: Sources | None, exclude: Patterns, include: Patterns, progress: Progress | None = None
    ) -> list[Source] | None:
        """Only store that. Gives the paths, which may be gone through again."""
        given = None if paths is None else list(flatten(paths))
        if given is not None:
            self._session.create(progress)
        folders = None if given is None else paths_among(given)
        roots.exclude(self._session, folders, _patterns(exclude), _patterns(include))
        return given

    def watcher(self, paths: Sources | None) -> Watcher:
        return Watcher(self._session, None if paths is None else paths_among(flatten(paths)))

    def index_in_stages(self, paths: Sources | Changes | None, progress: Progress) -> Indexed:
        """`index`, which groups the faces from time to time, so that there are people to see early."""
        return Indexing(self._session, paths, self._session.workers(progress)).run(in_stages=True)

    def catch_up(self, skipped: Collection[str], progress: Progress) -> tuple[Info, list[Question]]:
        """Do all the work that is due. Gives how the library stands then, and its questions."""
        due.update_guesses(self._session, self._session.workers(progress))
        return self.info(), self.as_it_stands().questions(skipped)

    def next_question(self, waiting: Iterable[Question], skipped: Collection[str]) -> Question | None:
        return self._read(questions.first_open, waiting, skipped)

    def illustrate(self, question: Question) -> list[list[Appearance]]:
        return self._read(questions.illustrate, question)

    def everyone(self) -> list[tuple[int, str | None, bool, int]]:
        return self._read(listings.everyone)

    def number_of(self, name: str) -> int | None:
        return self._read(people.find_person, name)

    def look_up(self, number: int) -> tuple[int, State]:
        """Whom a number stands for by now."""
        person = self._read(people.person_numbered, number)
        return person, self._read(people.state_of, person)

    def portraits(self, who: Who) -> list[int]:
        return self._read(listings.portraits, who)

    def tiles(self, query: Query, limit: int = -1, *, by_file: bool = False) -> listings.Tiles:
        return self._read(listings.tiles, query, limit, by_file=by_file)

    def named_faces(self, name: str | None, only: Iterable[int] | None = None) -> list[tuple[int, str]]:
        """The numbers of one person's or everyone's labelled faces, each with the name."""
        person = None if name is None else self.number_of(name) or -1
        return self._read(labels.named_faces, person, only)

    def introduce(self, name: str) -> Correction:
        """A person whose faces are yet to come."""
        return self._decide("name", corrections.give_name, name, (), ())

    def file(self, number: int) -> OpenFile:
        return StoredFile(self._session, number)

    def files(self, numbers: Iterable[int]) -> Iterator[OpenFile]:
        """They share one transaction while they are gone through."""
        with self._database.reading():
            yield from map(self.file, numbers)

    def examine(self, items: Sequence[Item], progress: Progress, *, every_pose: bool) -> Iterator[GivenFile]:
        wanted = Wanted(crops=True, every_pose=every_pose)
        return GivenFile.each_of(self._session, items, self._session.workers(progress), wanted)

    def examine_photo(self, item: Item, wanted: Wanted, *, aligned: bool, least_score: float) -> GivenFile:
        engine, settings = self._session.prepare()
        engine = replace(engine, setup=replace(engine.setup, aligned=True)) if aligned else engine
        scan = scan_photo(item, engine, wanted)
        faces = tuple(face for face in scan.faces if face.score >= least_score)
        return GivenFile(self._session, settings, item, replace(scan, faces=faces))

    def add_examined(self, name: str, given: Iterable[GivenFile]) -> Added:
        return Enrolment(self._session).add_scanned(name, [(each.arrival, each.scan) for each in given])

    def detect_each(
        self, items: Sequence[Item], descriptor: str | None, *, descriptors: bool, boxes: Boxes
    ) -> Iterator[MediaFile]:
        """With the gallery's own `descriptor`, or another."""
        engine = self._session.engine()
        if descriptor not in (None, engine.setup.descriptor):
            engine = load_engine(replace(engine.setup, descriptor=descriptor, network=None))
        return detect_each(items, engine, self._session.workers(), descriptors, boxes)

    def candidates(self, faces: Descriptors) -> list[dict[str, Verdict]]:
        return candidates(self._session, due.current_judge(self._session), faces)

    def consent(self, keep: People = (), only: People = ()) -> Consent:
        """Whose faces `facehull.redact` may show."""
        return Consent(self._session, self._judges, keep, only)

    def warm_up(self) -> None:
        """Load what the first decision and the first explanation would otherwise wait for."""
        warm_up()
        due.current_judge(self._session)

    def _asking(
        self, sources: Sources | None = None, remember: bool = True, progress: Progress | None = None
    ) -> AbstractContextManager[Scope]:
        return asking(self._session, sources, remember, progress, update=self._updates)

    def _decide(self, verb: str, say: Callable[..., None], *arguments: Any) -> Correction:
        return actions.decide(self._session, verb, say, *arguments)

    def _erase(self, who: Who | None, faces: Sequence[int], **options: bool) -> int:
        with self._database.kept_open():
            return erasing.erase(self._session, who, faces, **options)


def _folder(within: PathLike | None) -> bytes | None:
    return None if within is None else path_of(within)


def _patterns(given: Patterns) -> list[str]:
    return [os.fspath(each) for each in ([given] if isinstance(given, str | os.PathLike) else given)]


def _numbers(given: Numbers) -> list[int]:
    return list(given) if isinstance(given, Iterable) else [given]


def _chosen(faces: Numbers, groups: Numbers = ()) -> tuple[list[int], list[int]]:
    chosen = _numbers(faces), _numbers(groups)
    if not any(chosen):
        raise UsageError("give the number of a face or of a group; `facehull faces` and `facehull group` list them")
    return chosen
