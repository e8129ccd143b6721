"""Gallery format 3. docs/gallery.md says what each table holds."""

import hashlib
import json
import secrets
import sqlite3
from collections.abc import Iterable
from numbers import Integral

APPLICATION_ID = 0x46484C4C
FORMAT_VERSION = 3
FACES_A_PACK = 4096
Connection = sqlite3.Connection

AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes `among(numbers)`, of any length."""
FAMILY = "IN (SELECT id FROM people WHERE root = ?)"
"""A person, and everyone who was merged into them."""
FAMILIES = f"IN (SELECT id FROM people WHERE root {AMONG})"
LIVE = "labels.revoked IS NULL"

NEW_IN_FORMAT_3 = """
CREATE TABLE guesses (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE, cluster INTEGER, fit REAL, named INTEGER, score REAL,
    adrift INTEGER NOT NULL DEFAULT 0, person INTEGER);
CREATE INDEX guesses_by_cluster ON guesses (cluster);
CREATE INDEX guesses_by_person ON guesses (person) WHERE person IS NOT NULL;
CREATE INDEX guesses_by_name ON guesses (named) WHERE named IS NOT NULL;
CREATE TABLE companions (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE, score REAL NOT NULL);
CREATE TABLE due (
    task TEXT NOT NULL, subject INTEGER NOT NULL, token INTEGER NOT NULL, PRIMARY KEY (task, subject)) WITHOUT ROWID;
CREATE TABLE roots (path BLOB PRIMARY KEY, relative BLOB, mark TEXT, is_given INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE exclusions (path BLOB NOT NULL, pattern TEXT NOT NULL, UNIQUE (path, pattern));
CREATE TABLE absent (face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE, cluster INTEGER, person INTEGER);
CREATE TABLE mentions (
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE, key INTEGER NOT NULL, name TEXT, origin INTEGER NOT NULL,
    action INTEGER, is_withdrawn INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (file, key)) WITHOUT ROWID;
CREATE INDEX mentions_by_action ON mentions (action);
CREATE TABLE placed_names (
    key INTEGER PRIMARY KEY, person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE, action INTEGER);
CREATE TABLE lost_boxes (
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE, face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    PRIMARY KEY (face, file)) WITHOUT ROWID;
CREATE INDEX lost_boxes_by_file ON lost_boxes (file);
CREATE TABLE erased_boxes (file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE, x1, y1, x2, y2, time REAL);
CREATE INDEX erased_boxes_by_file ON erased_boxes (file);
CREATE TABLE next_samples (
    sample INTEGER PRIMARY KEY REFERENCES samples ON DELETE CASCADE, space INTEGER NOT NULL, strength REAL,
    descriptor BLOB NOT NULL);
CREATE TABLE former_groups (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    cluster INTEGER NOT NULL REFERENCES people ON DELETE CASCADE);
CREATE INDEX former_groups_by_cluster ON former_groups (cluster);
CREATE TABLE erased_names (key INTEGER PRIMARY KEY);
CREATE TABLE erased_paths (
    key INTEGER PRIMARY KEY, stamp TEXT NOT NULL, file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE);
CREATE INDEX erased_paths_by_file ON erased_paths (file);
CREATE TABLE erased_pictures (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, key INTEGER NOT NULL, outline BLOB NOT NULL,
    edited_as INTEGER);
CREATE INDEX erased_pictures_by_key ON erased_pictures (key)
"""
_TABLES = f"""
CREATE TABLE settings (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, digest BLOB UNIQUE, searched TEXT, kind TEXT, bytes INTEGER,
    width INTEGER, height INTEGER, taken TEXT, dated INTEGER, error TEXT, source TEXT,
    erased INTEGER NOT NULL DEFAULT 0, tone INTEGER, miniature BLOB);
CREATE INDEX files_by_tone ON files (tone) WHERE tone IS NOT NULL;
CREATE INDEX files_cut_short ON files (error) WHERE error IS NOT NULL;
CREATE TABLE locations (
    path BLOB PRIMARY KEY, stamp TEXT NOT NULL, file INTEGER REFERENCES files ON DELETE CASCADE,
    tags_read TEXT, is_trusted INTEGER NOT NULL DEFAULT 0, is_offline INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
CREATE INDEX locations_by_file ON locations (file);
CREATE INDEX locations_by_stamp ON locations (stamp);
CREATE TABLE departed (file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE);

CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE, sighting INTEGER,
    drawn INTEGER NOT NULL DEFAULT 0, x1 INTEGER, y1 INTEGER, x2 INTEGER, y2 INTEGER, score REAL,
    start REAL, end REAL, time REAL, landmarks TEXT, path TEXT, tag INTEGER);
CREATE INDEX faces_by_file ON faces (file);
CREATE INDEX faces_by_sighting ON faces (sighting);
CREATE TABLE samples (
    id INTEGER PRIMARY KEY AUTOINCREMENT, face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    time REAL, strength REAL, descriptor BLOB NOT NULL);
CREATE INDEX samples_by_face ON samples (face);
CREATE TABLE crops (
    sample INTEGER PRIMARY KEY REFERENCES samples ON DELETE CASCADE, geometry BLOB NOT NULL, jpeg BLOB NOT NULL);

CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, key TEXT, merged_into INTEGER, root INTEGER,
    hidden INTEGER NOT NULL DEFAULT 0, listed INTEGER NOT NULL DEFAULT 0, name_removed INTEGER NOT NULL DEFAULT 0);
CREATE UNIQUE INDEX people_by_key ON people (key) WHERE key IS NOT NULL AND merged_into IS NULL;
CREATE INDEX people_by_root ON people (root);
CREATE INDEX hidden_people ON people (id) WHERE hidden;

CREATE TABLE actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, verb TEXT NOT NULL,
    person INTEGER REFERENCES people ON DELETE CASCADE, other INTEGER REFERENCES people ON DELETE CASCADE);
CREATE TABLE changes (
    action INTEGER REFERENCES actions ON DELETE CASCADE, person INTEGER REFERENCES people ON DELETE CASCADE,
    name TEXT, merged_into INTEGER REFERENCES people ON DELETE CASCADE, hidden INTEGER, listed INTEGER,
    name_removed INTEGER, PRIMARY KEY (action, person)) WITHOUT ROWID;
CREATE TABLE labels (
    id INTEGER PRIMARY KEY, face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE, kind TEXT NOT NULL,
    person INTEGER REFERENCES people ON DELETE CASCADE, trust INTEGER NOT NULL DEFAULT 0, set_aside TEXT,
    action INTEGER REFERENCES actions ON DELETE SET NULL, revoked INTEGER);
CREATE INDEX labels_by_face ON labels (face);
CREATE INDEX labels_by_person ON labels (person, kind);
CREATE INDEX labels_by_action ON labels (action) WHERE action IS NOT NULL;
CREATE INDEX labels_by_revoker ON labels (revoked) WHERE revoked IS NOT NULL;
CREATE INDEX rejections ON labels (person) WHERE kind = 'not';
CREATE INDEX labels_set_aside ON labels (set_aside) WHERE set_aside IS NOT NULL;

{NEW_IN_FORMAT_3};

CREATE TABLE centres (
    person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE, size INTEGER NOT NULL, vector BLOB NOT NULL);
CREATE TABLE means (person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE, vector BLOB NOT NULL);
CREATE TABLE templates (
    person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE, shown BLOB NOT NULL, sameness REAL NOT NULL,
    exemplars BLOB NOT NULL);
CREATE TABLE packs (
    block INTEGER PRIMARY KEY, token INTEGER NOT NULL, faces BLOB NOT NULL, scales BLOB NOT NULL, codes BLOB NOT NULL);
CREATE TABLE learned (
    part TEXT NOT NULL, name TEXT NOT NULL, revision INTEGER NOT NULL, array BLOB NOT NULL, PRIMARY KEY (part, name))
"""


def create_tables(connection: Connection) -> None:
    for statement in _TABLES.split(";"):
        connection.execute(statement)
    for event, faces in (("INSERT", ["NEW"]), ("DELETE", ["OLD"]), ("UPDATE", ["OLD", "NEW"])):
        drops = "".join(f"DELETE FROM packs WHERE block = {face}.face / {FACES_A_PACK};" for face in faces)
        connection.execute(f"CREATE TRIGGER unpack_on_{event.lower()} AFTER {event} ON samples BEGIN {drops} END")
    for key, value in (("revision", token()), ("erasures", token()), ("version", 0)):
        insert(connection, "settings", key=key, value=value)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def token() -> int:
    """Stands for one state of something. A counter would come round again once a backup has been put back."""
    return secrets.randbits(52)


def hashed(secret: str | bytes) -> int:
    """Stands for a name, a path or a picture, which cannot be read from it."""
    return int.from_bytes(hashlib.sha256(secret.encode() if isinstance(secret, str) else secret).digest()[:7])


def among(numbers: Iterable[int]) -> str:
    return json.dumps(list(map(int, numbers)))


def column(connection: Connection, query: str, *values: object) -> list[int]:
    return [row[0] for row in connection.execute(query, values)]


def insert(connection: Connection, table: str, **values: object) -> int:
    """Gives the new row's number."""
    query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
    return connection.execute(query, tuple(values.values())).lastrowid or 0


def is_number(number: object) -> bool:
    """Whether it could be the number of a row."""
    return isinstance(number, Integral) and 0 < int(number) < 2**63
