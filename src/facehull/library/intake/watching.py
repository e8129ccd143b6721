"""Noticing changes in the library's folders, and waiting until the files have been written to their end.

The system's events say at once where to look. Network shares send none, so the folders' own times are looked at every
few seconds as well, and now and then every file's. Both are done only as often as their cost allows.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from threading import Event
from typing import NamedTuple

from facehull.errors import GalleryError
from facehull.files import stamp_of
from facehull.library.intake.disks import parent_of
from facehull.library.intake.exclusions import Exclusions
from facehull.library.intake.survey import Changes
from facehull.library.session import Session
from facehull.media.leftovers import is_cache, is_leftover, is_system_name
from facehull.store import roots
from facehull.store.files import is_within

SETTLING = 3.0
"""Seconds for which a file has to stay as it is."""
_TICK = 1.0
_FOLDERS_EVERY, _FILES_EVERY = 2.0, 5.0
_SHARE_OF_A_CORE, _SHARE_OF_THE_TIME = 0.002, 0.1
"""For each of the two kinds of look. On a network share, most of their time is spent waiting."""


class _Folder(NamedTuple):
    stamp: str | None = None
    folders: frozenset[bytes] = frozenset()
    left_out: frozenset[bytes] = frozenset()


class _Routine:
    """Work that is repeated, and rests for longer the more it costs."""

    def __init__(self, work: Callable[[], None], every: float) -> None:
        self._work, self._every, self.due_at = work, every, 0.0

    def run_if_due(self) -> None:
        began, spent = time.monotonic(), time.thread_time()
        if began >= self.due_at:
            self._work()
            costs = (time.thread_time() - spent) / _SHARE_OF_A_CORE, (time.monotonic() - began) / _SHARE_OF_THE_TIME
            self.due_at = time.monotonic() + max(self._every, *costs)


class Watcher:
    """Of these folders, or else of the library's roots, whichever they are by then."""

    def __init__(self, session: Session, folders: Sequence[bytes] | None) -> None:
        self._database, self._given = session.database, folders
        self._own = {os.fsencode(path) for path in session.database.own_files}
        self._roots: Sequence[bytes] = ()
        self._exclusions = Exclusions([])
        self._tree: dict[bytes, _Folder] = {}
        self._real: dict[bytes, bytes] = {}
        self._indexed: dict[bytes, int] = {}
        self._pending: dict[bytes, tuple[float, dict[bytes, str]]] = {}
        self._sweep = _Routine(self._look_at_files, _FILES_EVERY)
        self._began: int | None = time.time_ns()

    def look(self) -> None:
        """Files that have not changed since this watcher was made are left to a run that indexes them all."""
        self._read_settings()
        self._sweep.run_if_due()
        for folder, (_, files) in list(self._pending.items()):
            if all(int(stamp.split()[2]) < (self._began or 0) for stamp in files.values()):
                self._indexed[folder] = _signature(files)
                del self._pending[folder]
        self._began = None

    def changes(self, stop: Event) -> Iterator[Changes]:
        if self._began:
            self.look()
        glance = _Routine(self._look_at_folders, _FOLDERS_EVERY)
        while not stop.is_set():
            online = self._online_roots()
            for paths in _events(online, stop):
                self._read_settings()
                come_or_gone = (root for root in self._roots if (root in online) != bool(stamp_of(root)))
                for folder in {*map(parent_of, paths - self._own), *come_or_gone}:
                    self._look_at(folder)
                glance.run_if_due()
                self._sweep.run_if_due()
                if changes := self._settled():
                    yield changes
                if self._online_roots() != online:
                    break

    def _online_roots(self) -> list[bytes]:
        return [root for root in self._roots if self._tree.get(root, _Folder()).stamp]

    def _read_settings(self) -> None:
        def read() -> tuple[list[bytes], list[roots.Exclusion]]:
            with self._database.reading() as connection:
                return roots.given_roots(connection), roots.read_exclusions(connection)

        with suppress(GalleryError):
            given, listed = self._database.unless_unchanged("roots", read)
            wanted = given if self._given is None else self._given
            if (wanted, listed) != (self._roots, self._exclusions.listed):
                self._forget([root for root in self._roots if not any(is_within(root, top) for top in wanted)])
                self._roots, self._exclusions, self._sweep.due_at = wanted, Exclusions(listed), 0.0

    def _forget(self, folders: Sequence[bytes]) -> None:
        for folder in folders:
            self._forget([*self._tree.pop(folder, _Folder()).folders])
            for known in (self._indexed, self._pending):
                known.pop(folder, None)

    def _look_at_folders(self) -> None:
        for folder, known in list(self._tree.items()):
            if stamp_of(folder) != known.stamp:
                self._look_at(folder)

    def _look_at_files(self) -> None:
        for folder in dict.fromkeys([*self._tree, *self._roots]):
            self._look_at(folder)

    def _look_at(self, folder: bytes) -> None:
        """One that is settling will be listed when its time is up."""
        if (folder in self._tree or folder in self._roots) and folder not in self._pending:
            self._list(folder)

    def _list(self, folder: bytes, *, is_wanted: bool = True) -> dict[bytes, str]:
        """Its files, and likewise those of the sub-folders that have come or gone."""
        before = self._tree.pop(folder, _Folder())
        is_wanted = is_wanted or folder in self._roots
        now, files = self._content_of(folder) if is_wanted else (_Folder(), {})
        if is_wanted:
            self._tree[folder] = now
        if _signature(files) != self._indexed.get(folder, _signature({})):
            self._pending[folder] = time.monotonic(), files
        for inner in before.folders ^ now.folders:
            self._list(inner, is_wanted=inner in now.folders)
        return files

    def _content_of(self, folder: bytes) -> tuple[_Folder, dict[bytes, str]]:
        stamp, name = stamp_of(folder), os.fsdecode(os.path.basename(folder))  # noqa: PTH119
        try:
            with os.scandir(folder) as listing:
                entries = {os.fsdecode(entry.name): (entry.path, _is_folder(entry)) for entry in listing}
        except OSError:
            return _Folder(stamp), {}
        if folder not in self._roots and is_cache(name, entries):
            return _Folder(stamp, left_out=frozenset([folder])), {}
        files, folders, left_out = {}, set(), set()
        for each, (path, is_folder) in entries.items():
            if self._exclusions.listed and self._exclusions.covers(path, is_folder):
                left_out.add(path)
            elif is_leftover(each, name):
                left_out |= {path} if is_folder else set()
            elif is_folder:
                folders |= set() if is_system_name(each) or self._is_watched_elsewhere(path) else {path}
            elif path not in self._own and (seen := stamp_of(path)):
                files[path] = seen
        return _Folder(stamp, frozenset(folders), frozenset(left_out)), files

    def _is_watched_elsewhere(self, folder: bytes) -> bool:
        """Links may loop, or lead to a folder within a root."""
        if not os.path.islink(folder):  # noqa: PTH114
            return False
        real = os.path.realpath(folder)
        is_inside = any(is_within(real, os.path.realpath(root)) for root in self._roots)
        if self._real.get(real) not in self._tree:
            self._real[real] = folder
        return is_inside or self._real[real] != folder

    def _settled(self) -> Changes | None:
        folders, settled, waiting = set[bytes](), dict[bytes, str](), set[bytes]()
        for folder, (since, before) in list(self._pending.items()):
            if time.monotonic() - since < SETTLING or self._pending.get(folder, (None,))[0] != since:
                continue
            files = self._list(folder, is_wanted=folder in self._tree)
            steady = dict(files.items() & before.items())
            if files == before:
                self._pending.pop(folder, None)
            if _signature(steady) != self._indexed.get(folder, _signature({})):
                self._indexed[folder] = _signature(steady)
                folders.add(folder)
                settled |= steady
                waiting |= files.keys() - steady.keys()
            if files != before:
                self._pending[folder] = time.monotonic(), files
        left_out = (path for known in self._tree.values() for path in known.left_out)
        return Changes(frozenset(folders), settled, frozenset(waiting), frozenset(left_out)) if folders else None


def _is_folder(entry: os.DirEntry[bytes]) -> bool:
    return os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112 - A link may loop.


def _signature(files: dict[bytes, str]) -> int:
    return hash(frozenset(files.items()))


def _events(folders: Sequence[bytes], stop: Event) -> Iterator[set[bytes]]:
    """About once a second, the paths that the system has reported."""
    if folders:
        from watchfiles import watch

        reports = watch(
            *map(os.fsdecode, folders),
            watch_filter=None,
            debounce=round(1000 * _TICK),
            step=250,
            rust_timeout=round(1000 * _TICK),
            yield_on_timeout=True,
            stop_event=stop,
            force_polling=False,
            ignore_permission_denied=True,
        )
        with suppress(OSError, RuntimeError, UnicodeError):  # Such as at the system's limit for watched folders.
            for report in reports:
                yield {os.fsencode(path) for _, path in report}
    while not stop.wait(_TICK):
        yield set()
