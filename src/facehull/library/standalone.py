"""The calls that need no gallery."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facehull.errors import GalleryError, UsageError
from facehull.library.gallery import Gallery
from facehull.library.guesses.due import update_exemplars
from facehull.library.queries.scope import asking
from facehull.library.recognition.verify import Comparison
from facehull.library.session import Session, model_of, setup_of
from facehull.media.sources import Sources
from facehull.options import Options, PathLike, Progress
from facehull.results import Grouping, Verdict
from facehull.scanning.scanner import Workers
from facehull.store import backups
from facehull.store.database import Database, gallery_path
from facehull.vision.engine import Engine, load_engine_asked

if TYPE_CHECKING:
    from facehull.matching.trained_model import TrainedModel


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
    nothing = Database(Path("<memory>"), in_memory=True)
    with closing(nothing), asking(Session(nothing, Options(**options)), sources, False, progress) as scope:
        return scope.grouping()


def verify(a: Sources, b: Sources, *, gallery: PathLike | None = None, **options: Any) -> Verdict:
    """Compare the dominant face of each side. `stranger_rate` is the share of pairs of strangers that may pass.

    The keywords are those of `Options`. The ranking method needs a `model`, or learns one from the `gallery`; the
    other methods use neither.
    """
    chosen = Options(**options).without("scheduler")
    engine, trained = _engine_and_model(chosen, gallery)
    comparison = Comparison(engine.population, chosen.method or "hull", trained)
    return comparison.of_sources(a, b, engine, Workers.of(chosen), chosen.rate_or())


def restore(backup: PathLike, gallery: PathLike | None = None) -> Path | None:
    """Put a backup in the place of the gallery, whatever state that is in, and even while it is in use.

    A file there that cannot be read as a gallery is kept under another name, which is then given back.
    """
    with closing(Database(gallery_path(gallery))) as database:
        return backups.restore(Path(backup).expanduser(), database)


def _engine_and_model(options: Options, gallery: PathLike | None) -> "tuple[Engine, TrainedModel | None]":
    if options.method != "ranking" or options.model:
        engine = load_engine_asked(setup_of(options), options.progress)
        return engine, model_of(options, engine.descriptor.identity)[0] if options.model else None
    session = Session(Database(gallery_path(gallery)), options)
    try:
        update_exemplars(session)
        snapshot = session.snapshot(session.settings())
    except GalleryError as error:
        raise UsageError(f"the ranking method needs --model FILE, or a gallery to learn from: {error}") from error
    if snapshot.model is None or len(snapshot.names) < 3:
        raise UsageError("the ranking method needs --model FILE, or a gallery of three or more people to learn from")
    return session.engine(), session.snapshot(session.settings()).model
