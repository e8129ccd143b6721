"""Contact sheets: a picture of each group's faces, with their numbers."""

from collections.abc import Iterable
from pathlib import Path

from facehull.arrays import Pixels
from facehull.core.samples import evenly_spaced
from facehull.files import escape_name, write_file
from facehull.library.gallery import Gallery
from facehull.media.photo import encode_jpeg
from facehull.outputs.drawing import sheet
from facehull.results import Appearance, Person

FACES_A_SHEET = 96


def write_sheets(gallery: Gallery, groups: Iterable[Person], folder: Path) -> None:
    """Each runs from the most typical face to the least, so that a wrong one is found at the end."""
    for group in groups:
        shown = (group.appearances[row] for row in evenly_spaced(len(group.appearances), FACES_A_SHEET))
        tiles: list[tuple[bytes | Pixels, str]] = [(_picture(gallery, seen), _caption(seen)) for seen in shown]
        title = f"Group {group.number}{f': {group.name}' if group.name else ''} ({group.faces} faces)"
        label = f"-{escape_name(group.name)}" if group.name else ""
        write_file(folder / f"group-{group.number:04}{label}.jpg", encode_jpeg(sheet(tiles, title)))


def _picture(gallery: Gallery, seen: Appearance) -> bytes:
    carried = [sample.crop.jpeg for sample in seen.face.samples if sample.crop]
    return carried[0] if carried else gallery.picture(seen.id or 0)


def _caption(seen: Appearance) -> str:
    details = (seen.id and f"face {seen.id}", seen.face.start is not None and f"{seen.face.start:.1f} s")
    return f"{Path(seen.source).name.encode(errors='replace').decode()}\n{', '.join(map(str, filter(None, details)))}"
