"""Keeping the library's roots in step with the disks: as folders are given, move, go offline or are forgotten."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from facehull.library.intake import disks
from facehull.library.intake.exclusions import Exclusions, change_exclusions
from facehull.library.intake.survey import Survey, is_in_memory
from facehull.library.session import Session
from facehull.store import erasure, files, roots
from facehull.store.roots import Exclusion, Root


def follow_given(session: Session, paths: Sequence[bytes]) -> list[bytes]:
    """Remember the folders among these, and take back that any was forgotten. Gives those that a root has moved to."""
    with session.database.reading() as connection:
        given, forgotten = set(roots.given_roots(connection)), set(roots.read_exclusions(connection))
        new = [path for path in dict.fromkeys(paths) if path not in given and os.path.isdir(path)]  # noqa: PTH112
        lifted = forgotten & set(map(Exclusion, paths))
    if not (new or lifted):
        return []
    moved = []
    with session.database.writing() as connection:
        roots.drop_exclusions(connection, lifted)
        for folder in new:
            for root, place in disks.moved_into(connection, folder):
                roots.move_root(connection, root, place)
                moved.append(place)
            known = roots.read_roots(connection).get(folder, Root(folder))
            roots.put_roots(
                connection, [known._replace(relative=roots.way_to(folder, session.database.folder), is_given=True)]
            )
    return moved


def exclude(session: Session, paths: Sequence[bytes] | None, add: Sequence[str], drop: Sequence[str]) -> None:
    """In the folders among these paths, or in all roots."""
    if add or drop:
        with session.database.changing() as connection:
            given = roots.given_roots(connection)
            folders = given if paths is None else [path for path in paths if path in given or os.path.isdir(path)]  # noqa: PTH112
            change_exclusions(connection, folders, add, drop)


def follow_renamed(session: Session, survey: Survey) -> None:
    """What was excluded stays so when a folder above it is renamed, which leaves its other files' stamps alone."""
    if not (survey.exclusions.listed and survey.missing):
        return
    new = {entry.stamp: path for path, entry in survey.entries.items() if not entry.known}
    pairs = ((path, new[at.stamp]) for path, at in survey.missing.items() if at.stamp in new)
    renamings = {_without_common_end(*pair) for pair in {tuple(map(disks.parent_of, pair)) for pair in pairs}}
    moved: dict[Exclusion, Exclusion] = {}
    for folder, to in renamings:
        moved |= {} if os.path.lexists(folder) else survey.exclusions.after_renaming(folder, to)
    if moved:
        with session.database.writing() as connection:
            roots.add_exclusions(connection, moved.values())
            given = roots.given_roots(connection)  # A root's patterns stay, in case it is only offline.
            roots.drop_exclusions(
                connection, (old for old, now in moved.items() if old.path == now.path or old.path not in given)
            )
            survey.exclude(Exclusions(roots.read_exclusions(connection)))


def note_new_disks(session: Session, survey: Survey) -> None:
    """Before any of their files is stored, which would else count as gone once they are unplugged."""
    if new := [path for path, entry in survey.entries.items() if not entry.known]:
        known = session.database.read(roots.read_roots)
        _put_roots(session, [root for root in _marked(session, survey, new, ()) if root.path not in known])


def drop_what_has_gone(session: Session, survey: Survey, counts: Counter[str]) -> dict[bytes, list[bytes]]:
    """And what is excluded, and note which disks are there. Gives the files that are offline, by their folders."""
    offline = {
        top: still
        for top, paths in survey.offline.items()
        if (still := [path for path in paths if path in survey.missing and disks.parent_of(path) not in survey.renamed])
    }
    away = {path for paths in offline.values() for path in paths}
    gone = survey.missing.keys() - away
    newly_away = [path for path in away if not survey.missing[path].is_offline]
    back = [path for path, entry in survey.entries.items() if entry.known and entry.known.is_offline]
    counts["gone"] = sum(survey.missing[path].file is not None for path in gone)
    counts["excluded"] = sum(location.file is not None for location in survey.excluded.values())
    if gone or newly_away or back or survey.excluded or session.database.read(files.departed_files):
        with session.database.writing() as connection:
            files.mark_offline(connection, newly_away, True)
            files.mark_offline(connection, back, False)
            files.drop_locations(connection, [*gone, *survey.excluded])
            erasure.sweep(connection)
            if counts["excluded"]:
                erasure.ask_for_rewrite(connection)
    if counts["excluded"]:
        session.database.finish_erasing()
    _put_roots(session, _marked(session, survey, survey.entries, offline))
    return offline


def _marked(session: Session, survey: Survey, paths: Iterable[bytes], offline: Collection[bytes]) -> list[Root]:
    seen = {disks.parent_of(path) for path in paths if not is_in_memory(path)}
    return session.database.read(disks.marked_roots, seen, offline, survey.folders, session.database.folder)


def _put_roots(session: Session, changed: list[Root]) -> None:
    if changed and not session.database.is_read_only():
        with session.database.writing() as connection:
            roots.put_roots(connection, changed)


def _without_common_end(one: bytes, other: bytes) -> tuple[bytes, bytes]:
    while one != other and os.path.basename(one) == os.path.basename(other):  # noqa: PTH119
        one, other = disks.parent_of(one), disks.parent_of(other)
    return one, other
