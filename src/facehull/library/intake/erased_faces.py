"""Keeping those who were erased from coming back with a file that returns, moves or is edited."""

from collections.abc import Iterator
from dataclasses import replace

from facehull.library.intake.storing import Arrival
from facehull.matching.same_faces import pair_faces
from facehull.media.miniature import is_same_outline, outline_of
from facehull.scanning.scan import Scan
from facehull.store import faces, files, tombstones
from facehull.store.files import File
from facehull.store.schema import Connection
from facehull.vision.population import Population

_METADATA_BYTES = 2**16
"""By how much a change of tags may change a clip's size."""


def survivors_of(
    connection: Connection, arrival: Arrival, scan: Scan, earlier: tuple[str, int] | None, population: Population
) -> Scan | None:
    """With only the faces that were left in this picture; None unless someone was erased from it.

    `earlier` is the stamp and the number of the file that lay at its path.
    """
    rows, was_erased = set[int](), False
    for file, is_same_picture in _erased_versions(connection, arrival, scan, earlier):
        left = faces.faces_of_file(connection, file.id)
        pairs = pair_faces(scan.faces, scan.size, left, file.size, population, same_file=is_same_picture)
        rows |= pairs.keys()
        was_erased |= is_same_picture or bool(pairs)
    return replace(scan, faces=tuple(scan.faces[row] for row in sorted(rows))) if was_erased else None


def _erased_versions(
    connection: Connection, arrival: Arrival, scan: Scan, earlier: tuple[str, int] | None
) -> Iterator[tuple[File, bool]]:
    """Each with whether everything lies in it where it lies in this one."""
    if (own := files.find_file(connection, arrival.content.digest)) and own.erased:
        yield own, True
        for file in files.read_files(connection, tombstones.edited_as(connection, own.id)).values():
            yield file, False
    same = tombstones.files_with_picture(connection, scan.miniature) if scan.miniature else []
    for file in files.read_files(connection, same).values():
        yield file, True
    if earlier and (before := files.read_files(connection, [earlier[1]]).get(earlier[1])) and before.erased:
        if scan.miniature:
            outline = tombstones.outline_kept(connection, before.id)
            yield before, bool(outline and is_same_outline(outline, outline_of(scan.miniature)))
        else:
            yield before, abs(int(earlier[0].split()[0]) - (arrival.content.bytes or 0)) < _METADATA_BYTES
