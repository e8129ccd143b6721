"""What grouping writes on request: contact sheets and XMP sidecars."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from facehull.arrays import Pixels
from facehull.core.samples import evenly_spaced
from facehull.errors import FacehullError
from facehull.files import escape_name, write_file
from facehull.media.photo import encode_jpeg
from facehull.media.xmp import Region, write_regions
from facehull.results import GroupedFile, Problem
from facehull.tasks.drawing import sheet
from facehull.tasks.group import Collection

FACES_A_SHEET = 96


def write_sheets(collection: Collection, folder: Path) -> None:
    """One for each group, from its most typical face to its least, so that a wrong one is found at the end."""
    for group in collection.grouping.groups:
        rows = collection.members[group.number]
        tiles: list[tuple[bytes | Pixels, str]] = []
        for row in (rows[index] for index in evenly_spaced(len(rows), FACES_A_SHEET)):
            seen = collection.appearances[row]
            moment = "" if seen.face.start is None else f"\n{seen.face.start:.1f} s"
            if picture := collection.picture(row):
                tiles.append((picture, Path(seen.source).name.encode(errors="replace").decode() + moment))
        title = f"Group {group.number}{f': {group.name}' if group.name else ''} ({len(rows)} faces)"
        label = f"-{escape_name(group.name)}" if group.name else ""
        write_file(folder / f"group-{group.number:04}{label}.jpg", encode_jpeg(sheet(tiles, title)))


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
