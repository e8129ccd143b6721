"""Writing the library's names into XMP sidecars."""

from pathlib import Path

import numpy as np

from facehull.errors import FacehullError
from facehull.library.gallery import Gallery
from facehull.media.metadata.regions import Region
from facehull.media.metadata.sidecar_files import Sidecars
from facehull.media.metadata.xmp_writer import write_people, write_regions
from facehull.media.sources import Sources
from facehull.names import name_key
from facehull.options import Progress
from facehull.results import Grouping, MediaFile, Problem, SidecarsWritten


def write_sidecars(
    gallery: Gallery, sources: Sources | None = None, *, progress: Progress | None = None
) -> SidecarsWritten:
    """Index these files, or the whole library, and bring the names in their sidecars up to date."""
    if sources is None:
        gallery.index(progress=progress)
    return write_names(gallery.group(sources, progress=progress), gallery.identity)


def write_names(grouping: Grouping, gallery: str | None, only: str | None = None) -> SidecarsWritten:
    """With `only`, nobody else is newly tagged. Names that facehull wrote before follow the library regardless."""
    sidecars, keys = Sidecars(gallery), None if only is None else {name_key(only)}
    written, problems = list[str](), list[Problem]()
    for file in (file for file in grouping.files if Path(file.source).exists()):
        try:
            if file.is_video:
                names = [seen.name for seen in file.appearances if seen.name]
                written += map(str, write_people(file.source, names, sidecars, keys))
            elif not file.error:
                written += map(str, write_regions(file.source, _faces(file), sidecars, keys))
        except FacehullError as error:
            problems.append(Problem(file.source, str(error)))
    return SidecarsWritten(tuple(written), tuple(problems))


def _faces(file: MediaFile) -> list[Region]:
    size = file.size
    return [Region(seen.name or "", np.array(seen.face.box) / (size * 2)) for seen in file.appearances] if size else []
