"""A library on its way to another network. The new descriptors gather beside those in use, until all are there."""

from collections import Counter
from collections.abc import Iterable

from facehull.face import Crop, Sample
from facehull.store.encoding import pack, unpack_crop
from facehull.store.guesses import DECIDED_GROUPS, LOOSE
from facehull.store.schema import AMONG, Connection, among, column
from facehull.store.settings import Settings, read_settings, write_choices

_NEXT = "next choices"
_WAITING = "FROM crops WHERE NOT EXISTS (SELECT 1 FROM next_samples WHERE sample = crops.sample AND space = ?)"


def unfinished(connection: Connection) -> Settings | None:
    """What a rebuild that was interrupted was heading for."""
    return read_settings(connection, _NEXT)


def begin(connection: Connection, settings: Settings) -> None:
    write_choices(connection, settings, _NEXT)


def count_crops(connection: Connection, space: int) -> tuple[int, int]:
    """Those that have yet to be described in this space, and all."""
    return connection.execute(f"SELECT (SELECT count(*) {_WAITING}), count(*) FROM crops", (space,)).fetchone()


def waiting_crops(connection: Connection, space: int, after: int, most: int) -> dict[int, Crop]:
    query = f"SELECT sample, geometry, jpeg {_WAITING} AND sample > ? ORDER BY sample LIMIT ?"
    return {sample: unpack_crop(*crop) for sample, *crop in connection.execute(query, (space, after, most))}


def write_next(connection: Connection, space: int, described: Iterable[tuple[int, Sample]]) -> None:
    """But for those that have been erased meanwhile."""
    rows = ((space, sample.strength, pack(sample.descriptor), number) for number, sample in described)
    connection.executemany("INSERT OR REPLACE INTO next_samples SELECT id, ?, ?, ? FROM samples WHERE id = ?", rows)


def switch_to_next(connection: Connection) -> None:
    """A sample without a crop cannot be described again, and goes."""
    connection.execute("DELETE FROM samples WHERE id NOT IN (SELECT sample FROM crops)")
    described = "SELECT descriptor, strength FROM next_samples WHERE sample = id"
    connection.execute(f"UPDATE samples SET (descriptor, strength) = ({described})")
    connection.execute("DELETE FROM next_samples")
    connection.execute("DELETE FROM settings WHERE key = ?", (_NEXT,))


def dissolve_undecided_groups(connection: Connection) -> None:
    """Those that the user has said nothing about are sorted afresh."""
    undecided = f"cluster NOT IN ({DECIDED_GROUPS})"
    were_in = f"SELECT face, cluster FROM guesses WHERE cluster != {LOOSE} AND {undecided}"
    connection.execute(f"INSERT OR REPLACE INTO former_groups {were_in}")
    connection.execute(f"UPDATE guesses SET cluster = NULL WHERE {undecided}")


def heir_number(connection: Connection, faces: list[int]) -> int | None:
    """That of a dissolved group, if most of these faces were most of it."""
    were_in = Counter(column(connection, f"SELECT cluster FROM former_groups WHERE face {AMONG}", among(faces)))
    for group, count in were_in.most_common(1):
        size = column(connection, "SELECT count(*) FROM former_groups WHERE cluster = ?", group)[0]
        if 2 * count > max(size, len(faces)) and not column(connection, f"{DECIDED_GROUPS} AND id = ?", group):
            return group
    return None


def forget_former_groups(connection: Connection) -> None:
    connection.execute("DELETE FROM former_groups")


def faces_to_calibrate_on(connection: Connection) -> list[tuple[int, int, int, bool]]:
    """Each face once: a sample of it, its person or group, its picture, and whether it has a name.

    A loose face is its own person, and a track its own picture, by the negative of its number.
    """
    return connection.execute(
        "SELECT min(sample), coalesce(root.id, -faces.id), iif(start IS NULL, file, -faces.id), root.name NOTNULL"
        " FROM faces JOIN samples ON samples.face = faces.id JOIN crops ON sample = samples.id"
        " JOIN guesses ON guesses.face = faces.id LEFT JOIN people ON people.id = person"
        " LEFT JOIN people AS root ON root.id = people.root WHERE NOT drawn GROUP BY sighting"
    ).fetchall()
