"""What redaction must know of drawn boxes that are no faces of their file any more."""

from collections.abc import Iterable

from facehull.face import Face
from facehull.store.schema import AMONG, Connection, among, column


def note_lost(connection: Connection, file: int, faces: Iterable[int]) -> None:
    """These were drawn on an earlier version of the file, and have no place in this one."""
    connection.executemany("INSERT OR IGNORE INTO lost_boxes VALUES (?, ?)", ((file, face) for face in faces))


def lost_in(connection: Connection, file: int) -> list[int]:
    query = "SELECT face FROM lost_boxes JOIN faces ON faces.id = face WHERE lost_boxes.file = ?1 AND faces.file != ?1"
    return column(connection, query, file)


def replace_one_lost(connection: Connection, file: int) -> None:
    """By a box that has just been drawn."""
    connection.executemany(
        "DELETE FROM lost_boxes WHERE file = ? AND face = ?", [(file, face) for face in lost_in(connection, file)[:1]]
    )


def keep_places(connection: Connection, faces: Iterable[int]) -> None:
    """Of the drawn ones among these, which are about to be erased. Whoever was erased is no less to be hidden."""
    query = f"SELECT file, x1, y1, x2, y2, time FROM faces WHERE id {AMONG} AND drawn AND x1 NOTNULL"
    connection.execute(f"INSERT INTO erased_boxes {query}", (among(faces),))


def places_kept(connection: Connection, file: int) -> list[Face]:
    rows = connection.execute("SELECT x1, y1, x2, y2, time FROM erased_boxes WHERE file = ?", (file,))
    return [Face((x1, y1, x2, y2), 0.0, time=time) for x1, y1, x2, y2, time in rows]
