"""The log of the user's decisions. An action owns the labels that it made or revoked, and people's earlier states."""

from facehull.store.mentions import withdraw
from facehull.store.people import State, write_state
from facehull.store.schema import Connection, column, insert

_IS_EMPTY = (
    "NOT EXISTS (SELECT 1 FROM labels WHERE action = actions.id) AND NOT EXISTS (SELECT 1 FROM labels"
    " WHERE revoked = actions.id) AND NOT EXISTS (SELECT 1 FROM changes WHERE action = actions.id)"
)


def begin_action(connection: Connection, verb: str, resumed: int | None = None) -> int:
    """A new action, unless the one `resumed` is still in the log."""
    if resumed and column(connection, "SELECT id FROM actions WHERE id = ?", resumed):
        return resumed
    return insert(connection, "actions", verb=verb)


def concerns(connection: Connection, action: int, person: int, other: int | None = None) -> None:
    """Erasing either of these people takes the action out of the log."""
    connection.execute("UPDATE actions SET person = ?, other = ? WHERE id = ?", (person, other, action))


def change_person(connection: Connection, action: int, person: int, before: State, after: State) -> None:
    connection.execute("INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)", (action, person, *before))
    write_state(connection, person, after)


def effects_of(connection: Connection, action: int) -> tuple[list[int], list[int]]:
    """The faces and the people that it concerned."""
    labels = connection.execute(
        "SELECT face, person FROM labels WHERE action = ?1 UNION SELECT face, person FROM labels WHERE revoked = ?1",
        (action,),
    ).fetchall()
    changed = connection.execute(
        "SELECT person, changes.merged_into, people.merged_into FROM changes JOIN people ON id = person"
        " WHERE action = ?",
        (action,),
    )
    people = {person for _, person in labels} | {person for row in changed for person in row}
    return sorted({face for face, _ in labels}), sorted(people - {None})


def drop_if_empty(connection: Connection, action: int | None = None) -> None:
    """That action, or any, if it has no effect left."""
    one = "" if action is None else f"id = {action:d} AND"
    connection.execute(f"DELETE FROM actions WHERE {one} {_IS_EMPTY}")


def last_action(connection: Connection) -> tuple[int, str] | None:
    return connection.execute(f"SELECT id, verb FROM actions WHERE NOT ({_IS_EMPTY}) ORDER BY id DESC").fetchone()


def take_back(connection: Connection, action: int) -> None:
    connection.execute("DELETE FROM labels WHERE action = ?", (action,))
    connection.execute("UPDATE labels SET revoked = NULL WHERE revoked = ?", (action,))
    query = f"SELECT person, {', '.join(State._fields)} FROM changes WHERE action = ? ORDER BY name IS NOT NULL"
    for person, *state in connection.execute(query, (action,)).fetchall():
        write_state(connection, person, State(*state))
    withdraw(connection, action)
    connection.execute("DELETE FROM actions WHERE id = ?", (action,))
