"""A gallery in memory that knows another's named people, for grouping files without remembering them."""

from facehull.store.database import Database
from facehull.store.schema import AMONG, Connection, among, column


def scratch_copy(original: Database) -> Database:
    scratch = Database(original.path, in_memory=True)
    if original.exists():
        with original.reading() as source, scratch.writing() as target:
            _copy_named_people(source, target)
    return scratch


def _copy_named_people(source: Connection, target: Connection) -> None:
    query = "SELECT id FROM people WHERE root IN (SELECT id FROM people WHERE name IS NOT NULL)"
    people = among(column(source, query))
    theirs = f"FROM labels WHERE person {AMONG} AND revoked IS NULL"
    faces = among(column(source, f"SELECT face {theirs} UNION SELECT face FROM companions", people))
    for table, rows, values in (
        ("settings", "* FROM settings WHERE key IN ('choices', 'revision')", ()),
        ("due", "* FROM due WHERE task IN ('labels', 'exemplars')", ()),
        ("people", f"* FROM people WHERE id {AMONG}", (people,)),
        ("files", f"* FROM files WHERE id IN (SELECT file FROM faces WHERE id {AMONG})", (faces,)),
        ("faces", f"* FROM faces WHERE id {AMONG}", (faces,)),
        ("samples", f"* FROM samples WHERE face {AMONG}", (faces,)),
        ("labels", f"id, face, kind, person, trust, set_aside, NULL, NULL {theirs}", (people,)),
        ("companions", f"* FROM companions WHERE person {AMONG}", (people,)),
        *((table, f"* FROM {table}", ()) for table in ("means", "templates", "learned", "erased_names")),
    ):
        found = source.execute(f"SELECT {rows}", values)
        target.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(found.description))})", found)
    target.execute("INSERT INTO guesses (face) SELECT id FROM faces")
    target.execute("UPDATE files SET searched = NULL")
    target.execute("UPDATE people SET listed = 0")
