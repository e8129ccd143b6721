"""Whose each file is: by a given name, by its folder, by its own name, or by its XMP regions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from facehull.arrays import Matrix
from facehull.errors import NotMediaError, UnreadableError, UsageError
from facehull.media.metadata.sidecar_files import Sidecars
from facehull.media.sources import Item
from facehull.results import Problem

NAMES_FROM = ("folders", "files", "xmp")


@dataclass(frozen=True, eq=False)
class Named:
    item: Item
    name: str | None
    """None if the file has no owner."""
    region: Matrix | None = None
    """Where the person is, as shares of the picture."""


def name_files(items: Sequence[Item], names_from: str, gallery: str | None) -> Iterator[Named | Problem]:
    if not all(item.path for item in items):
        raise UsageError("a picture in memory has no folder or file name; use add(name, picture)")
    loose = sum(len(item.below) < 2 and item.must_be_media and Path(item.label).exists() for item in items)
    if names_from == "folders" and loose > sum(len(item.below) > 1 for item in items):
        raise UsageError(
            "most of these files lie in no sub-folder to take a name from; give a folder with one sub-folder a person,"
            " or use --name NAME or --names-from-files"
        )
    sidecars = Sidecars(gallery)
    for item in items:
        if names_from == "folders":
            yield Named(item, unquote(item.below[0]) if len(item.below) > 1 else None)
        elif names_from == "files":
            # Only a file manager's "(2)" goes: "person_01" and "person_02" may well be two people.
            yield Named(item, re.sub(r"(?<=\S) ?\(\d+\)$", "", Path(item.label).stem))
        else:
            yield from _by_regions(item, sidecars)


def _by_regions(item: Item, sidecars: Sidecars) -> Iterator[Named | Problem]:
    from facehull.media.metadata.xmp import read_regions

    try:
        item.open().close()
        regions = read_regions(item.label, sidecars)
    except NotMediaError:
        regions = []
    except UnreadableError as error:
        yield Problem(item.label, str(error))
        return
    yield from [Named(item, region.name, region.box) for region in regions] or [Named(item, None)]
