"""The gallery as programs use it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

from facehull.choices import STRANGER_RATE, PathLike, Setup, check_choice, check_rate, optional_path
from facehull.errors import NoFaceError, UnreadableError, UsageError
from facehull.gallery import corrections, faces, learning, people, upkeep
from facehull.gallery.database import Database, gallery_path, increment
from facehull.gallery.enrolment import Enrolment, NothingEnrolledError
from facehull.gallery.labelling import NAMES_FROM, Labelled, label_files
from facehull.gallery.naming import Namer
from facehull.gallery.opening import OpenGallery, Request
from facehull.gallery.settings import read_settings, write_settings
from facehull.media.sources import Source, Sources, items_of
from facehull.results import Added, EnrolledFace, Findings, Identified, Match, Person, Problem
from facehull.scanning.records import Wanted
from facehull.scanning.scanner import Progress, Workers, scan_files, scan_parts
from facehull.vision.pacing import LOOK_EVERY
from facehull.vision.population import Population

if TYPE_CHECKING:
    from facehull.gallery.stream import Stream


class Gallery:
    """Enrolled people, in one SQLite file that any number of threads and processes may share.

    A new gallery records its `engine`, `descriptor` (or plugged-in `network`) and `method` at the first `add`; an
    existing one supplies them. `model` is a file from `facehull.train`, and `models` a folder with the two networks.
    `stranger_rate` is the share of strangers that may be given a name; 1 forces a choice.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        engine: str | None = None,
        descriptor: str | None = None,
        method: str | None = None,
        model: PathLike | None = None,
        models: PathLike | None = None,
        network: PathLike | None = None,
        stranger_rate: float = STRANGER_RATE,
        aligned: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.path = gallery_path(path)
        self.stranger_rate = check_rate(stranger_rate)
        setup = Setup.of(engine, descriptor, models, network, aligned)
        self._database = Database(self.path)
        self._database.exists()
        self.opened = OpenGallery(
            self._database, Request(setup, method, optional_path(model)), Workers(jobs, scheduler, progress)
        )
        """For facehull's own upper layers."""
        self._changed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._changed &= failure is None
        self.close()

    def close(self) -> None:
        """Bring the calibration up to date, if this handle changed the gallery, and let go of the file."""
        try:
            if self._changed and self._database.exists() and (stored := self.opened.stored_settings()):
                learning.bring_up_to_date(self._database, self.opened.population(), stored)
        finally:
            self._changed = False
            self._database.close()

    def add(self, name: str, sources: Sources, *, face: int | None = None, progress: Progress | None = None) -> Added:
        """Enrol one person from photos, clips and folders. `face` picks among several people, by the numbers reported.

        Files that cannot be used are listed in the result. It is an error only if none can.
        """
        name = people.clean_name(name)
        return self._enrol([Labelled(item, name) for item in items_of(sources)], face, progress)

    def add_people(self, sources: Sources, *, names_from: str = "folders", face: int | None = None) -> Added:
        """Enrol many, named by their sub-"folders", by the "files" themselves, or by the photos' "xmp" face regions."""
        check_choice("names_from", names_from, NAMES_FROM)
        return self._enrol(list(label_files(sources, names_from)), face, None)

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
        self,
        sources: Sources,
        *,
        as_set: bool = False,
        explain: bool = False,
        progress: Progress | None = None,
    ) -> Iterator[Identified]:
        """The answer for each file, as soon as it is known."""
        namer = self.namer(explain)
        namer.matcher  # noqa: B018 - An empty gallery should fail before any file is read.
        items, engine, workers = list(items_of(sources)), self.opened.prepare()[0], self._workers(progress)
        if as_set:
            yield from namer.name_set(
                [scan for scan in scan_files(items, engine, Wanted(), workers) if not scan.passed_over]
            )
            return
        parts = scan_parts(items, engine, Wanted(), workers)
        for first in parts:
            if not first.passed_over:
                yield namer.name_parts(chain([first], parts))

    def stream(self, *, interval: float = LOOK_EVERY) -> "Stream":
        """For frames that come one by one. They are searched every `interval` seconds, and after each cut."""
        from facehull.gallery.stream import Stream

        self.namer().matcher  # noqa: B018
        return Stream(self.opened.prepare()[0], self.namer, interval)

    def namer(self, explain: bool = False) -> Namer:
        """For facehull's own upper layers."""
        return Namer(self._database, self.opened.snapshot(), check_rate(self.stranger_rate), explain)

    def create(self, progress: Progress | None = None) -> None:
        """Load the engine, and make the file if it is not there yet. `add` does both by itself."""
        settings = self.opened.prepare(progress)[1]
        if self.opened.stored_settings() is None:
            with self._database.writing() as connection:
                write_settings(connection, read_settings(connection) or settings)

    def has_people(self) -> bool:
        return self._database.exists() and self.opened.snapshot().matcher is not None

    def people(self) -> list[Person]:
        if not self._database.exists():
            return []
        with self._database.reading() as connection:
            return people.list_people(connection)

    def faces(self, name: str, *, source: PathLike | None = None) -> list[EnrolledFace]:
        """A person's faces, or those of them that came from one file: known by its content, or else by its path."""
        with self._database.reading() as connection:
            person = people.person_id(connection, name)
            return (
                people.faces_of(connection, person)
                if source is None
                else corrections.faces_from(connection, person, source)
            )

    def exemplars(self, name: str) -> list[EnrolledFace]:
        """The enrolled face nearest to each of the person's exemplars."""
        with self._database.reading() as connection:
            return [
                people.face_by_id(connection, face)
                for face in faces.shown_faces(connection, people.person_id(connection, name))
            ]

    def picture(self, face_id: int) -> bytes:
        """An enrolled face's crop, as JPEG."""
        with self._database.reading() as connection:
            crop = faces.read_crop(connection, people.face_by_id(connection, face_id).id)
        assert crop is not None
        return crop.jpeg

    def rename(self, old: str, new: str) -> None:
        self._changed = True
        with self._database.changing() as connection:
            people.rename(connection, old, new)

    def merge(self, name: str, into: str) -> None:
        """Make `name`'s faces `into`'s. `unmerge` undoes it."""
        population = self._about_to_change()
        with self._database.changing() as connection:
            faces.refresh_person(connection, people.merge(connection, name, into), population)

    def unmerge(self, name: str, into: str) -> None:
        population = self._about_to_change()
        with self._database.changing() as connection:
            for person in people.unmerge(connection, name, into):
                faces.refresh_person(connection, person, population)

    def merged_into(self, name: str) -> list[str]:
        """The names that `unmerge` can take out of this person again."""
        with self._database.reading() as connection:
            return people.former_names(connection, people.person_id(connection, name))

    def remove(self, name: str) -> None:
        """Erase a person: name, crops, descriptors, all that was derived from them, and the scans that show them."""
        self._changed = True
        corrections.remove_person(self.opened, name)

    def remove_faces(self, face_ids: Iterable[int]) -> None:
        """Erase enrolled faces. A person left with none is removed."""
        self._changed = True
        corrections.remove_faces(self.opened, list(face_ids))

    def keep(self, face_id: int) -> None:
        """Confirm that a face is the person's, so that it is used and never suspected again."""
        population = self._about_to_change()
        with self._database.changing() as connection:
            person = people.person_id(connection, people.face_by_id(connection, face_id).name)
            connection.execute(
                "UPDATE faces SET confirmed = 1"
                " WHERE (person, digest) = (SELECT person, digest FROM faces WHERE id = ?)",
                (face_id,),
            )
            faces.lift_refusals(connection, person, [face_id], population)
            faces.refresh_person(connection, person, population)

    def reject(self, name: str, source: Source, *, at: float | None = None) -> None:
        """Record "this is not `name`" of the face in `source` that is most like them; in a clip, `at` that second."""
        self._changed = True
        corrections.reject(self.opened, name, source, at)

    def undo_rejections(self, name: str) -> int:
        """Take back every `reject` of this person. Gives the number of faces that had been recorded."""
        self._changed = True
        with self._database.changing() as connection:
            increment(connection, "revision")
            return connection.execute(
                "DELETE FROM refusals WHERE person = ?", (people.person_id(connection, name),)
            ).rowcount

    def check(self) -> Findings:
        snapshot = self.opened.snapshot()
        return upkeep.check(self._database, snapshot.matcher, snapshot.names, self.opened.workers)

    def rebuild(
        self,
        *,
        engine: str | None = None,
        descriptor: str | None = None,
        method: str | None = None,
        model: PathLike | None = None,
        network: PathLike | None = None,
    ) -> None:
        """Describe the stored crops again, for another engine, descriptor or network, or change the method."""
        setup = Setup.of(engine, descriptor, self.opened.request.setup.models, network)
        self.opened.rebuild(Request(setup, method, optional_path(model)))
        self._changed = True

    def backup(self, target: PathLike) -> None:
        """A consistent copy, even while others write."""
        self._database.backup(Path(target))

    def export(self, folder: PathLike, names: Iterable[str] | None = None) -> int:
        """Write a folder of crops for each person, which `add_people` reads back. Gives the number of crops."""
        with self._database.reading() as connection:
            chosen = [person.name for person in people.list_people(connection)] if names is None else list(names)
        return upkeep.export(self._database, Path(folder), chosen)

    def forget_scans(self) -> None:
        """Empty the memory of the files that `facehull.group` has read."""
        with self._database.changing() as connection:
            connection.execute("DELETE FROM scans")
        self._database.scrub()

    def enrolment(self, face: int | None = None) -> Enrolment:
        """For facehull's own upper layers."""
        if face is not None and face < 1:
            raise UsageError(f"faces are numbered from 1, so {face} picks none")
        self._changed = True
        return Enrolment(self._database, *self.opened.prepare(), face)

    def _enrol(self, files: list[Labelled | Problem], face: int | None, progress: Progress | None) -> Added:
        enrolment = self.enrolment(face)
        enrolment.add_files(files, self._workers(progress))
        added = enrolment.report()
        if not (added.enrolled or added.already_there):
            raise NothingEnrolledError(added)
        return added

    def _about_to_change(self) -> Population:
        self._changed = True
        return self.opened.population()

    def _workers(self, progress: Progress | None) -> Workers:
        return replace(self.opened.workers, progress=progress) if progress else self.opened.workers
