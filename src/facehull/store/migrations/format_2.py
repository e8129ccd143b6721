"""From gallery format 2. Labels get degrees of trust, and all that was guessed from them is worked out again.

So is all that rests on the shipped calibration, which has changed. The next index reads each file's time and
notes again.
"""

from facehull.store.labels import Trust
from facehull.store.schema import NEW_IN_FORMAT_3, Connection

_CHANGES = f"""
ALTER TABLE labels RENAME COLUMN confirmed TO trust;
UPDATE labels SET trust = {Trust.IN_A_GROUP} WHERE trust AND action IN (SELECT action FROM changes WHERE listed !=
    (SELECT listed FROM people WHERE id = changes.person));
UPDATE labels SET trust = {Trust.KEPT} WHERE trust
    AND (action IS NULL OR action IN (SELECT id FROM actions WHERE verb = 'keep'));
CREATE INDEX labels_set_aside ON labels (set_aside) WHERE set_aside IS NOT NULL;
CREATE INDEX hidden_people ON people (id) WHERE hidden;
CREATE TEMP TABLE guessed AS SELECT face, cluster, fit, named, score, adrift, person FROM guesses;
DROP TABLE guesses;
{NEW_IN_FORMAT_3};
INSERT INTO guesses SELECT * FROM guessed;
DROP TABLE guessed;
INSERT INTO due SELECT 'person', person, token FROM stale;
INSERT OR IGNORE INTO due SELECT 'person', person, 0 FROM centres;
INSERT INTO due SELECT 'exemplars', id, 0 FROM people WHERE name NOTNULL;
DELETE FROM centres;
DELETE FROM packs;
DELETE FROM learned;
INSERT INTO due SELECT DISTINCT 'labels', root, 0 FROM labels JOIN people ON people.id = person
    WHERE trust = {Trust.NAMED};
INSERT INTO due VALUES ('groups', 0, 0), ('names', 0, 0);
DROP TABLE stale;
INSERT INTO roots SELECT path, NULL, NULL, 1 FROM folders;
DROP TABLE folders;
ALTER TABLE locations ADD COLUMN is_trusted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE locations ADD COLUMN is_offline INTEGER NOT NULL DEFAULT 0;
UPDATE locations SET tags_read = NULL;
UPDATE files SET dated = NULL;
UPDATE files SET source = '' WHERE source IS NULL AND id NOT IN (SELECT file FROM locations WHERE file NOTNULL);
DELETE FROM settings WHERE key IN ('rescore', 'unsorted', 'guessed');
PRAGMA user_version = 3
"""


def migrate(connection: Connection) -> None:
    for statement in _CHANGES.split(";"):
        connection.execute(statement)
