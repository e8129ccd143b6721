"""The one way to ask for faces of the library, and the SQL that it compiles to."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from facehull.errors import UsageError
from facehull.names import Who
from facehull.store.files import span_below
from facehull.store.people import person_meant
from facehull.store.schema import AMONG, FAMILIES, FAMILY, LIVE, Connection, among

Pile = Literal["ungrouped", "hidden", "rejected"]
Clause = tuple[str, list[Any]]

_IN_ITS_FILE = "SELECT 1 FROM faces AS other JOIN guesses AS its ON its.face = other.id WHERE other.file = faces.file"
_LABELLED = f"guesses.face IN (SELECT face FROM labels WHERE {LIVE} AND kind = '{{}}' AND person {{}})"
_PILES = {
    "ungrouped": "guesses.person ISNULL",
    "hidden": _LABELLED.format("hidden", "ISNULL"),
    "rejected": f"guesses.face IN (SELECT face FROM labels INDEXED BY rejections WHERE {LIVE} AND kind = 'not')",
}


@dataclass(frozen=True)
class Query:
    """Faces that pass all of these tests."""

    whose: tuple[Who, ...] = ()
    """Any of these people's."""
    with_: tuple[Who, ...] = ()
    without: tuple[Who, ...] = ()
    alone: bool = False
    """In a file that shows all of these, none of those, and nobody who was not asked for but hidden ones."""
    first: str | None = None
    last: str | None = None
    """Beginnings of ISO times, such as "2019-07". Both count."""
    folder: bytes | None = None
    files: Collection[int] | None = None
    faces: Collection[int] | None = None
    pile: Pile | None = None
    labelled: tuple[Literal["is", "not"], Who] | None = None
    on_disk: bool = True
    """Leaves out faces that are kept only for their labels, from uploads or from files that have gone."""
    with_hidden: bool = True

    def sql(self, connection: Connection) -> Clause:
        """The FROM and the WHERE, in which `faces` and `guesses` are joined."""
        whose, present, absent = (
            [person_meant(connection, who) for who in some] for some in (self.whose, self.with_, self.without)
        )
        if both := [who for who, person in zip(self.without, absent, strict=True) if person in whose + present]:
            raise UsageError(f"no file can be both with and without {both[0]}")
        # The few that are asked for by number are found first, and a + keeps SQLite from using a wider index.
        by_number = self.faces is not None or self.files is not None
        tests: list[Clause] = [(f"{'+' * by_number}guesses.person {FAMILIES}", [among(whose)])] if whose else []
        tests += [(f"EXISTS ({_IN_ITS_FILE} AND its.person {FAMILY})", [person]) for person in present]
        tests += [(f"NOT EXISTS ({_IN_ITS_FILE} AND its.person {FAMILY})", [person]) for person in absent]
        if self.alone:
            someone_else = f"other.x1 NOTNULL AND {_is_shown('its')} AND coalesce(its.person, 0) NOT {FAMILIES}"
            tests.append((f"NOT EXISTS ({_IN_ITS_FILE} AND {someone_else})", [among(whose + present)]))
        if self.labelled:
            tests.append((_LABELLED.format(self.labelled[0], FAMILY), [person_meant(connection, self.labelled[1])]))
        if self.on_disk:
            located = "EXISTS (SELECT 1 FROM locations WHERE file = faces.file AND path > ? AND path < ?)"
            tests.append((f"x1 NOTNULL AND {located}", [*span_below(self.folder)]))
        tests += [(_PILES[self.pile], [])] if self.pile else []
        tests += [] if self.with_hidden else [(_is_shown("guesses"), [])]
        tests += [] if self.faces is None else [(f"faces.id {AMONG}", [among(self.faces)])]
        tests += [] if self.files is None else [(f"{'+' * bool(self.faces)}faces.file {AMONG}", [among(self.files)])]
        tests += self.dates("(SELECT taken FROM files WHERE id = faces.file)")
        tables = "faces CROSS JOIN guesses" if by_number else "guesses CROSS JOIN faces"
        return joined(f"FROM {tables} ON guesses.face = faces.id", tests)

    def dates(self, taken: str) -> list[Clause]:
        bounds = ((">=", self.first), ("<", self.last and f"{self.last}~"))
        return [(f"{taken} {test} ?", [moment]) for test, moment in bounds if moment]


def joined(source: str, tests: list[Clause]) -> Clause:
    condition = " AND ".join(test for test, _ in tests) or "1"
    return f"{source} WHERE {condition}", [value for _, values in tests for value in values]


def _is_shown(guess: str) -> str:
    hidden_faces = f"SELECT face FROM labels WHERE {LIVE} AND kind = 'hidden' AND person ISNULL"
    hidden_people = "SELECT id FROM people WHERE root IN (SELECT id FROM people WHERE hidden)"
    return f"{guess}.face NOT IN ({hidden_faces}) AND coalesce({guess}.person, 0) NOT IN ({hidden_people})"
