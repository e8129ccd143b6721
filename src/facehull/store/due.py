"""The one list of work that is due. Whatever puts a guess out of date adds to it, in the same transaction."""

from collections.abc import Iterable
from typing import Literal

from facehull.store.schema import AMONG, Connection, among, token

Task = Literal["labels", "exemplars", "groups", "threshold", "names", "person", "face", "mentions"]
"""docs/development.md says what each stands for."""
BEFORE_JUDGING: tuple[Task, ...] = ("labels", "exemplars")
NAMING: tuple[Task, ...] = ("threshold", "names", "person", "face")
Entries = dict[int, int]
"""Subjects, each with a token that changes when it is added again."""


def add(connection: Connection, task: Task, subjects: Iterable[int] = (0,)) -> None:
    query = "INSERT OR REPLACE INTO due SELECT ?, value, ? FROM json_each(?)"
    connection.execute(query, (task, token(), among(subjects)))


def read(connection: Connection, task: Task) -> Entries:
    return dict(connection.execute("SELECT subject, token FROM due WHERE task = ?", (task,)))


def is_empty(connection: Connection) -> bool:
    """But for the mentions, which wait for an index."""
    return connection.execute("SELECT 1 FROM due WHERE task != 'mentions'").fetchone() is None


def clear(connection: Connection, task: Task, done: Entries) -> None:
    """What was added again while the work went on stays due."""
    connection.execute(f"DELETE FROM due WHERE task = ? AND token {AMONG}", (task, among(set(done.values()))))
