"""Keeping the library's roots in step with the disks: as folders are given, move, go offline or are forgotten."""

import os
from collections import Counter
from collections.abc import Sequence

from facehull.library.intake import disks
from facehull.library.intake.exclusions import change_exclusions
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
            if root := disks.moved_to(connection, folder):
                roots.move_root(connection, root, folder)
                moved.append(folder)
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
    seen = {disks.parent_of(path) for path in survey.entries if not is_in_memory(path)}
    changed = session.database.read(disks.marked_roots, seen, offline, session.database.folder)
    if changed and not session.database.is_read_only():
        with session.database.writing() as connection:
            roots.put_roots(connection, changed)
    return offline
