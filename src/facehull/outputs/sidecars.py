"""Writing the library's names into XMP sidecars."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from facehull.errors import FacehullError
from facehull.media.xmp import Region, write_regions
from facehull.results import GroupedFile, Problem


def write_sidecars(files: Iterable[GroupedFile]) -> Iterator[Path | Problem]:
    """Each sidecar that was written, or why one was not."""
    for file in files:
        if file.size and not file.is_video:
            regions = [
                Region(seen.name, np.array(seen.face.box) / (file.size * 2)) for seen in file.appearances if seen.name
            ]
            try:
                if regions and (written := write_regions(Path(file.source), file.size, regions)):
                    yield written
            except FacehullError as error:
                yield Problem(file.source, str(error))
