"""Taking faces out of the store: those of files that have gone, and those that the user erases."""

from collections.abc import Collection, Iterable

from facehull.store import due, tombstones
from facehull.store.derived.templates import drop_centres, drop_learned
from facehull.store.files import count_locations, is_within, locations_of
from facehull.store.guesses import DECIDED_GROUPS, clusters_of, faces_of, files_of, resolve
from facehull.store.log import drop_if_empty
from facehull.store.mentions import drop_mentions, drop_unknown
from facehull.store.people import mark_due, roots_of
from facehull.store.roots import drop_roots, read_roots
from facehull.store.schema import AMONG, FAMILY, Connection, among, column, token
from facehull.store.settings import write_value

_CARRIES_A_NAME = (
    "EXISTS (SELECT 1 FROM labels JOIN people ON people.id = person JOIN people AS root ON root.id = people.root"
    " WHERE face = faces.id AND (root.name IS NOT NULL OR root.name_removed))"
)
_IS_LABELLED = "EXISTS (SELECT 1 FROM labels WHERE face = faces.id)"
_BLANK = "(kind, bytes, width, height, taken, dated, error, source) = (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)"
_IS_FACELESS = "NOT EXISTS (SELECT 1 FROM faces WHERE file = files.id)"
_IS_AWAITED = (
    "((SELECT erased FROM files WHERE id = faces.file)"
    " OR EXISTS (SELECT 1 FROM faces AS other JOIN absent ON face = other.id WHERE other.file = faces.file))"
)
_IS_GONE = "NOT EXISTS (SELECT 1 FROM locations WHERE file = files.id)"


def retire_faces(connection: Connection, faces: Iterable[int]) -> None:
    """These are no longer found in their files. Those with a name from the user stay, for recognition."""
    listed = among(faces)
    _unsort(connection, column(connection, f"SELECT id FROM faces WHERE id {AMONG}", listed))
    connection.execute(f"DELETE FROM faces WHERE id {AMONG} AND NOT {_CARRIES_A_NAME}", (listed,))
    connection.execute(f"UPDATE faces SET (x1, y1, x2, y2) = (NULL, NULL, NULL, NULL) WHERE id {AMONG}", (listed,))


def note_unlabelled(connection: Connection, faces: Iterable[int]) -> None:
    """A face that is there only for a label's sake goes with its last label, at the next `sweep`."""
    listed = among(faces)
    connection.execute(f"INSERT OR IGNORE INTO departed SELECT file FROM faces WHERE id {AMONG}", (listed,))
    needless = f"(drawn OR x1 IS NULL) AND NOT {_IS_LABELLED}"
    connection.execute(f"DELETE FROM faces WHERE id {AMONG} AND {needless}", (listed,))


def sweep(connection: Connection, only: Iterable[int] | None = None) -> None:
    """Drop what is left of the files that have no location any more, or of `only` these.

    A face with a name from the user stays whole. Where a decision bears on a file, its faces' boxes and groups stay in
    case it comes back, but nothing of what they look like.
    """
    departed = among(column(connection, "SELECT file FROM departed") if only is None else only)
    gone = among(column(connection, f"SELECT id FROM files WHERE id {AMONG} AND kind NOTNULL AND {_IS_GONE}", departed))
    if only is None:
        connection.execute(
            "INSERT OR IGNORE INTO absent SELECT face, cluster, person FROM faces JOIN guesses ON face = faces.id"
            f" WHERE file {AMONG} AND (cluster IN ({DECIDED_GROUPS}) OR person IN ({DECIDED_GROUPS}))",
            (gone,),
        )
    _unsort(connection, column(connection, f"SELECT id FROM faces WHERE file {AMONG}", gone))
    nameless = f"FROM faces WHERE file {AMONG} AND NOT {_CARRIES_A_NAME}"
    for statement in (
        f"UPDATE files SET searched = NULL WHERE id IN (SELECT file {nameless})",
        f"DELETE FROM samples WHERE face IN (SELECT id {nameless})",
        f"DELETE {nameless} AND NOT {_IS_LABELLED} AND NOT {_IS_AWAITED}",
        f"DELETE FROM mentions WHERE file {AMONG} AND NOT is_withdrawn",
        f"UPDATE mentions SET name = NULL WHERE file {AMONG}",
        f"DELETE FROM files WHERE id {AMONG} AND NOT erased AND {_IS_FACELESS}"
        " AND NOT EXISTS (SELECT 1 FROM mentions WHERE file = files.id)",
        f"UPDATE files SET (source, miniature, tone) = ('', NULL, NULL) WHERE id {AMONG}"
        f" AND NOT EXISTS (SELECT 1 FROM faces WHERE file = files.id AND {_CARRIES_A_NAME})",
    ):
        connection.execute(statement, (gone,))
    connection.execute(f"DELETE FROM departed WHERE file {AMONG}", (departed,))


def returned_faces(connection: Connection) -> list[int]:
    """Those that were absent, and whose files are back."""
    return column(
        connection,
        "SELECT face FROM absent CROSS JOIN faces ON faces.id = face WHERE EXISTS (SELECT 1 FROM locations"
        " WHERE file = faces.file) AND EXISTS (SELECT 1 FROM samples WHERE samples.face = faces.id)",
    )


def put_back(connection: Connection, faces: list[int]) -> None:
    """Into the groups that they were in."""
    former = "SELECT people.id FROM absent JOIN people ON people.id = absent.cluster WHERE absent.face = guesses.face"
    connection.execute(f"UPDATE guesses SET cluster = ({former}) WHERE face {AMONG}", (among(faces),))
    connection.execute(f"DELETE FROM absent WHERE face {AMONG}", (among(faces),))
    mark_due(connection, clusters_of(connection, faces))
    due.add(connection, "face", faces)
    resolve(connection, faces)


def faces_linked_to(connection: Connection, person: int, share: float = 0.5) -> set[int]:
    """By a label, now or once, by a guess, or by a group that is theirs, or of which that `share` is guessed to be."""
    mostly = (
        f"SELECT cluster FROM guesses WHERE cluster IN (SELECT cluster FROM guesses WHERE named {FAMILY} AND cluster)"
        f" GROUP BY cluster HAVING total(named {FAMILY}) >= {share} * count(person)"
    )
    labelled = f"SELECT face FROM labels WHERE kind = 'is' AND person {FAMILY}"
    linked = column(connection, f"{labelled} UNION SELECT face FROM guesses WHERE cluster IN ({mostly})", *[person] * 3)
    absent = column(connection, f"SELECT face FROM absent WHERE coalesce(person, cluster) {FAMILY}", person)
    return {*linked, *absent, *faces_of(connection, [person], "cluster", "named", "person")}


def faces_of_nobody(connection: Connection) -> list[int]:
    return column(connection, "SELECT face FROM guesses WHERE person IS NULL")


def erase_faces(connection: Connection, faces: Iterable[int]) -> None:
    doomed = list(faces)
    files = files_of(connection, doomed)
    labelled = column(connection, f"SELECT person FROM labels WHERE face {AMONG} AND person NOTNULL", among(doomed))
    groups = roots_of(connection, [*clusters_of(connection, doomed), *labelled])
    drop_centres(connection, groups)
    mark_due(connection, groups)
    connection.execute(f"DELETE FROM faces WHERE id {AMONG}", (among(doomed),))
    paths = locations_of(connection, files)
    mark_erased_from(connection, files)
    _drop_needless_paths(connection, paths)
    drop_learned(connection)
    leave_no_trace(connection)


def mark_erased_from(connection: Connection, files: list[int]) -> None:
    """These get no new faces. Of one that is left with none, only hashes are kept."""
    empty = column(connection, f"SELECT id FROM files WHERE id {AMONG} AND {_IS_FACELESS}", among(files))
    tombstones.bury_pictures(connection, files)
    tombstones.bury_paths(connection, empty)
    drop_mentions(connection, empty)
    drop_unknown(connection, files)
    marked = "(erased, miniature, tone) = (1, NULL, NULL)"
    connection.execute(f"UPDATE files SET {marked} WHERE id {AMONG}", (among(files),))
    connection.execute(f"DELETE FROM locations WHERE file {AMONG}", (among(empty),))
    never_again = "searched = coalesce(searched, 'faces')"
    connection.execute(f"UPDATE files SET {_BLANK}, {never_again} WHERE id {AMONG}", (among(empty),))


def erase_person(connection: Connection, person: int) -> None:
    """With their names, the labels about them, and their part of the log. Their faces are the caller's to erase."""
    rejected = column(connection, f"SELECT face FROM labels WHERE person {FAMILY}", person)
    layers = ("cluster", "named", "person")
    due.add(connection, "face", faces_of(connection, [person], *layers))
    for layer in layers:
        connection.execute(f"UPDATE guesses SET {layer} = NULL WHERE {layer} {FAMILY}", (person,))
    keys = tombstones.keys_of_names(connection, person)
    connection.execute("DELETE FROM people WHERE root = ?", (person,))
    tombstones.bury_names(connection, keys)
    files = files_of(connection, rejected)
    note_unlabelled(connection, rejected)
    sweep(connection, files)
    due.add(connection, "groups")
    drop_learned(connection)
    leave_no_trace(connection)


def leave_no_trace(connection: Connection) -> None:
    drop_if_empty(connection)
    write_value(connection, "erasures", token())
    ask_for_rewrite(connection)


def ask_for_rewrite(connection: Connection) -> None:
    """Note that the file has to be rewritten, in the transaction that makes it so."""
    write_value(connection, "scrub", token())


def _drop_needless_paths(connection: Connection, erased_at: Collection[bytes]) -> None:
    """A sidecar's path, or that of a root which is left with nothing, may say who was erased."""
    connection.execute("DELETE FROM locations WHERE file IS NULL")
    empty = [root for root in read_roots(connection) if not count_locations(connection, root)]
    drop_roots(connection, [root for root in empty if any(is_within(path, root) for path in erased_at)])


def _unsort(connection: Connection, faces: list[int]) -> None:
    groups = clusters_of(connection, faces)
    drop_centres(connection, groups)
    mark_due(connection, groups)
    connection.execute(f"UPDATE guesses SET cluster = NULL, named = NULL WHERE face {AMONG}", (among(faces),))
    resolve(connection, faces)
