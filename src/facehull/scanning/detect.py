"""Finding faces without naming them."""

from dataclasses import replace

from facehull.errors import UnreadableError, UsageError
from facehull.face import Face
from facehull.media.sources import Source, items_of
from facehull.options import Options, PathLike
from facehull.scanning.scan import Wanted
from facehull.scanning.scanner import Workers, scan_parts
from facehull.vision.engine import load_engine_asked


def detect(
    source: Source, *, engine: str | None = None, models: PathLike | None = None, jobs: int | None = None
) -> list[Face]:
    """The faces in a photo, largest first, or the tracks in a clip, in order of their start."""
    items = list(items_of(source))
    if len(items) != 1 or items[0].below:
        raise UsageError("detect takes one photo or clip, not a folder or a list")
    faces: list[Face] = []
    options = Options(engine=engine, models=models, jobs=jobs)
    for part in scan_parts(items, load_engine_asked(options.setup), Wanted(descriptors=False), Workers.of(options)):
        if part.error:
            raise UnreadableError(f"{part.source}: {part.error}")
        faces += [replace(face, samples=()) for face in part.faces]
    return sorted(faces, key=lambda face: face.start or 0)
