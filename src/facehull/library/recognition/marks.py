"""What the library knows of a file's faces, also if it is an edited version or a resized copy of the file it knows."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from facehull.errors import UnreadableError
from facehull.face import Face
from facehull.media.miniature import is_same_picture, keys_near, miniature_of
from facehull.media.photo import Photo
from facehull.media.sources import Item
from facehull.results import Appearance
from facehull.scanning.relocating import Version, after_the_edit, pixels_with
from facehull.store import boxes, faces, files, listings
from facehull.store.files import File
from facehull.store.query import Query
from facehull.store.schema import Connection

Chooser = Callable[[Appearance, bool], bool]
"""Of a stored face, and whether it is a box that the user drew."""
_LIKELY_COPIES = 50


def marks_on(
    connection: Connection, item: Item, digest: bytes, now: Photo | tuple[int, int], choose: Chooser
) -> list[Face]:
    """The chosen faces at their places in that photo, or in a clip of that size, and the boxes of anyone erased."""
    own = files.find_file(connection, digest)
    marks = (
        [*(face for face, _ in _chosen(connection, own, choose)), *boxes.places_kept(connection, own.id)] if own else []
    )
    version = Version(now.size, miniature_of(now.pixels)) if isinstance(now, Photo) else Version(now)
    lost = boxes.lost_in(connection, own.id) if own else []
    for other, is_earlier in _other_versions(connection, item, own, version.miniature):
        lost += boxes.lost_in(connection, other.id)
        for face, is_drawn in _chosen(connection, other, choose):
            pixels = (lambda: now.pixels) if isinstance(now, Photo) else partial(pixels_with, face, item)
            moved = after_the_edit(face, Version(other.size, other.miniature), version, pixels)
            marks += [moved] if moved and (is_drawn or is_earlier) else []
            lost += [face.id or 0] if is_drawn and not moved else []
    for seen in listings.appearances(connection, Query(faces=lost, on_disk=False)) if lost else ():
        if choose(seen, True):
            raise UnreadableError(
                "a box that was drawn on it cannot be found since it was edited, so it was not copied; index it and"
                f" draw the box again, or drop the box with `facehull remove --face {seen.id}`"
            )
    return marks


def _other_versions(
    connection: Connection, item: Item, own: File | None, miniature: bytes | None
) -> Iterator[tuple[File, bool]]:
    """Each with whether it lay at this path. The others may be mere shots from the same tripod."""
    if item.path and not own:
        there = files.read_locations(
            connection, {*map(os.fsencode, (item.absolute_label, os.path.realpath(item.label)))}
        ).values()
        yield from ((file, True) for file in files.read_files(connection, (at.file or 0 for at in there)).values())
    for file in files.files_toned(connection, keys_near(miniature), _LIKELY_COPIES) if miniature else ():
        if file != own and is_same_picture(miniature or b"", file.miniature or b""):
            yield file, False


def _chosen(connection: Connection, file: File, choose: Chooser) -> Iterator[tuple[Face, bool]]:
    stored = {face.id: face for face in faces.faces_of_file(connection, file.id, drawn=True)}
    paths = faces.paths_in(connection, file.id)
    for seen in listings.appearances(connection, Query(files=[file.id], on_disk=False)):
        if any(seen.face.box) and choose(seen, seen.id in stored):
            samples = stored[seen.id].samples if seen.id in stored else ()
            yield replace(seen.face, id=seen.id, path=paths.get(seen.id or 0, ()), samples=samples), seen.id in stored
