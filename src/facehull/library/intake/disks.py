"""Which disks are there. A file that is missing from one that is has gone, and any other is only offline."""

import glob
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import chain
from pathlib import Path

from facehull.store import files, roots
from facehull.store.files import Location
from facehull.store.roots import Root
from facehull.store.schema import Connection

_OWN_DISK = ""
"""The mark of a mount point, or of a link to a folder. Another disk may take its place, so only its files show it."""
_NEARLY_ALL = 0.9


def offline_folders(connection: Connection, missing: Mapping[bytes, Location]) -> dict[bytes, list[bytes]]:
    """Of these missing photos and clips, those that may only be out of reach, by the folder that is."""
    known, is_there = roots.read_roots(connection), cache(partial(_is_there, connection))
    by_folder: dict[bytes, list[bytes]] = defaultdict(list)
    for path in missing:
        by_folder[parent_of(path)].append(path)
    offline: dict[bytes, list[bytes]] = defaultdict(list)
    for folder, paths in by_folder.items():
        disk = _disk_of(folder, known)
        for path in paths:
            if disk and not is_there(disk, missing[path].is_offline):
                offline[disk.path].append(path)
        if not (disk and disk.path in offline) and (top := _out_of_reach(folder, len(paths), disk, known)):
            offline[top] += paths
    return offline


def marked_roots(
    connection: Connection, seen: Iterable[bytes], offline: Collection[bytes], whole: Collection[bytes], home: bytes
) -> list[Root]:
    """The roots that are new or have changed, after a survey that has `seen` files in these folders.

    A first mark says that the disks within are known, so only what was surveyed `whole` gets one.
    """
    known = roots.read_roots(connection)
    folders = {above for folder in seen for above in upwards_from(folder)} | {*offline}
    now = {}
    for folder in folders:
        outermost = _outermost(folder, known)
        if not outermost or (outermost.mark is None and not any(files.is_within(folder, top) for top in whole)):
            continue
        root = known.get(folder, Root(folder, is_given=False))
        if folder in offline:
            now[folder] = root._replace(mark=root.mark or _OWN_DISK)
        elif (mark := _mark_of(folder)) == _OWN_DISK or (mark and folder in known):
            is_shared = next(iter(roots.stamps_within(connection, folder, True)), None) and root.mark is not None
            now[folder] = root._replace(relative=roots.way_to(folder, home), mark=root.mark if is_shared else mark)
    return [root for path, root in now.items() if root != known.get(path)]


def moved_into(connection: Connection, folder: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The roots that have gone from their places, and are this new folder now, or lie in it under their old names."""
    known, top = roots.read_roots(connection), Path(os.fsdecode(folder))
    for root in known.values():
        if _is_there(connection, root, None):
            continue
        name = glob.escape(Path(os.fsdecode(root.path)).name) or "*"
        places = map(bytes, chain([top], top.glob(name), top.glob(f"*/{name}")))
        for place in (each for each in places if each not in known and not files.count_locations(connection, each)):
            if roots.share_found_at(connection, root.path, place) >= _NEARLY_ALL:
                yield root.path, place
                break


def parent_of(path: bytes) -> bytes:
    return os.path.dirname(path)  # noqa: PTH120 - Paths are bytes, and may be no text at all.


def upwards_from(path: bytes) -> Iterator[bytes]:
    """It, and each folder above it."""
    yield path
    while (above := parent_of(path)) != path:
        yield (path := above)


def _outermost(folder: bytes, known: Mapping[bytes, Root]) -> Root | None:
    return next((known[above] for above in reversed([*upwards_from(folder)]) if above in known), None)


def _disk_of(folder: bytes, known: Mapping[bytes, Root]) -> Root | None:
    """None unless it is known which disks lie within its root."""
    mounted = (known[above] for above in upwards_from(folder) if above in known and known[above].mark == _OWN_DISK)
    root = next(mounted, None) or _outermost(folder, known)
    return root if root and root.mark is not None else None


def _is_there(connection: Connection, root: Root, was_offline: bool | None) -> bool:
    """Files that were offline are not vouched for by those that have come to the same place since."""
    if not _has_entries(root.path):
        return False
    if root.mark and root.mark == _mark_of(root.path):
        return True
    return any(roots.is_still(*each) for each in roots.stamps_within(connection, root.path, was_offline))


def _out_of_reach(folder: bytes, lost: int, disk: Root | None, known: Collection[bytes]) -> bytes | None:
    """The folder that cannot be read. Where the disks are not known, also the topmost that is missing or empty."""
    nearest = next((above for above in upwards_from(folder) if os.path.lexists(above)), folder)
    if not _is_readable(nearest):
        return nearest
    if disk or _has_entries(folder):
        return None
    top = next((each for each in upwards_from(folder) if each in known or _has_entries(parent_of(each))), folder)
    return top if lost > 1 or top in known or nearest != folder else None


def _mark_of(folder: bytes) -> str | None:
    try:
        status = os.stat(folder)  # noqa: PTH116
    except OSError:
        return None
    is_own_disk = os.path.ismount(folder) or os.path.islink(folder)  # noqa: PTH114
    return _OWN_DISK if is_own_disk else f"{status.st_dev} {status.st_ino}"


def _has_entries(folder: bytes) -> bool:
    try:
        with os.scandir(folder) as listing:
            return any(not entry.name.startswith(b".") for entry in listing)
    except OSError:
        return False


def _is_readable(folder: bytes) -> bool:
    try:
        with os.scandir(folder):
            return os.access(folder, os.X_OK)
    except OSError as error:
        return isinstance(error, NotADirectoryError)
