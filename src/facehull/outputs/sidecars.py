"""Writing the library's names into XMP sidecars."""

import numpy as np

from facehull.errors import FacehullError
from facehull.library.gallery import Gallery
from facehull.media.regions import Region
from facehull.media.sidecar_files import Sidecars
from facehull.media.sources import Sources
from facehull.media.xmp_writer import write_regions
from facehull.names import name_key
from facehull.options import Progress
from facehull.results import Grouping, MediaFile, Problem, SidecarsWritten


def write_sidecars(
    gallery: Gallery, sources: Sources | None = None, *, progress: Progress | None = None
) -> SidecarsWritten:
    """Index these files, or the whole library, and bring the names in their sidecars up to date."""
    if sources is None:
        gallery.index(progress=progress)
    return write_names(gallery.group(sources, progress=progress))


def write_names(grouping: Grouping, only: str | None = None) -> SidecarsWritten:
    """With `only`, nobody else is newly tagged. Names that facehull wrote before follow the library regardless."""
    sidecars, keys, written, problems = Sidecars(), None if only is None else {name_key(only)}, [], []
    for file in grouping.files:
        try:
            if not (file.is_video or file.error) and (path := write_regions(file.source, _faces(file), sidecars, keys)):
                written.append(str(path))
        except FacehullError as error:
            problems.append(Problem(file.source, str(error)))
    return SidecarsWritten(tuple(written), tuple(problems))


def _faces(file: MediaFile) -> list[Region]:
    size = file.size
    return [Region(seen.name or "", np.array(seen.face.box) / (size * 2)) for seen in file.appearances] if size else []
