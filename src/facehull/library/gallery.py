"""The gallery as programs use it."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from facehull.errors import ModelError, NoFaceError, UnreadableError, UsageError
from facehull.face import Face
from facehull.library import views
from facehull.library.consent import Consent
from facehull.library.enrolment import Enrolment
from facehull.library.export import export
from facehull.library.finding import Names
from facehull.library.gallery_asking import Asking
from facehull.library.gallery_deciding import Deciding
from facehull.library.identification import Namer, identify_each
from facehull.library.indexing import Indexing
from facehull.library.kept import Kept, compare_in, identify_kept
from facehull.library.name_sources import NAMES_FROM, Named, name_files
from facehull.library.session import Session
from facehull.library.snapshot import bring_up_to_date
from facehull.library.verify import Comparison
from facehull.media.sources import Source, Sources
from facehull.names import clean_name
from facehull.options import Options, PathLike, Progress, check_choice
from facehull.results import (
    Added,
    Grouping,
    Identified,
    Indexed,
    Info,
    Match,
    Verdict,
)
from facehull.scanning.detect import Boxes, detect_one
from facehull.store.database import Database, gallery_path
from facehull.store.settings import read_value
from facehull.vision.pacing import LOOK_EVERY

if TYPE_CHECKING:
    from facehull.library.stream import Stream


class Gallery(Asking, Deciding):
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

    def detect(self, source: Source, *, descriptors: bool = False, boxes: Boxes = None) -> list[Face]:
        """`facehull.detect` with this gallery's engine and descriptor."""
        return detect_one(source, self._session.engine(), self._session.workers(), descriptors, boxes)

    def identify_descriptors(
        self, descriptors: Kept, *, space: str | None = None, explain: bool = False
    ) -> list[Match]:
        """A match for each descriptor, or for each face that `detect` gave with one. No network is needed."""
        return identify_kept(self._session, descriptors, space, explain)

    def compare(self, a: Kept, b: Kept, *, space: str | None = None) -> Verdict:
        """`facehull.compare` in this gallery's space, and with its stranger rate."""
        return compare_in(self._session, a, b, space)

    def consent(self, keep: Names = (), only: Names = ()) -> Consent:
        """Whose faces `facehull.redact` may show."""
        return Consent(self._session, keep, only)

    def info(self) -> Info:
        with self._database.reading() as connection:
            chosen, counts = self._session.settings(), (read_value(connection, key) for key in ("version", "erasures"))
            return Info(chosen.engine, chosen.descriptor, chosen.method, *counts)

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
