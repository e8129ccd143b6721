"""What the user keeps out of the library for good: patterns as in .gitignore, and paths that they have forgotten."""

import os
import re
from collections.abc import Callable, Iterable, Sequence

from facehull.errors import UsageError
from facehull.names import folded, storable
from facehull.store import roots
from facehull.store.files import is_within, source_text
from facehull.store.roots import Exclusion
from facehull.store.schema import Connection


class Exclusions:
    """A pattern holds wherever a path is met. A forgotten path is only passed over in its folder."""

    def __init__(self, listed: Sequence[Exclusion]) -> None:
        self.listed = listed
        self._forgotten = {each.path for each in listed if not each.pattern}
        self._patterns = [(each.path, _matcher(each.pattern)) for each in listed if each.pattern]

    def covers(self, path: bytes, is_folder: bool = False) -> bool:
        return path in self._forgotten or self.by_pattern(path, is_folder)

    def by_pattern(self, path: bytes, is_folder: bool = False) -> bool:
        return any(
            is_within(path, folder) and matches(folded(_below(path, folder)) + "/" * is_folder)
            for folder, matches in self._patterns
        )

    def in_words(self, folders: Sequence[bytes]) -> tuple[str, ...]:
        """Those that bear on these folders."""
        near = (each for each in self.listed if any(_are_nested(each.path, folder) for folder in folders))
        return tuple(dict.fromkeys(each.pattern or source_text(each.path) for each in near))


def change_exclusions(
    connection: Connection, folders: Sequence[bytes], add: Sequence[str], drop: Sequence[str]
) -> None:
    if add and not folders:
        raise UsageError("there is no folder to exclude that from; name the folder to index")
    for text in drop:
        meant = {text.strip(), *(each.pattern for each in _as_exclusions(text, folders))}
        near = (each for each in roots.read_exclusions(connection) if any(_are_nested(each.path, f) for f in folders))
        found = [each for each in near if (each.pattern in meant if each.pattern else each.path == _absolute(text))]
        if not found:
            raise UsageError(f"{text!r} is not excluded; `facehull index` lists what is")
        roots.drop_exclusions(connection, found)
    roots.add_exclusions(connection, (each for text in add for each in _as_exclusions(text, folders)))


def _as_exclusions(text: str, folders: Sequence[bytes]) -> Iterable[Exclusion]:
    """The path of something in one of the folders stands for just that, whatever characters it has."""
    pattern, path = storable(text).strip().replace(os.sep, "/"), _absolute(text)
    holding = [folder for folder in folders if is_within(path, folder) and path != folder]
    if holding and "/" in pattern.rstrip("/") and os.path.lexists(path):
        literal = re.sub(r"([][*?\\])", r"\\\1", storable(_below(path, holding[0])))
        return [Exclusion(holding[0], f"/{literal}")]
    if holding and os.path.isabs(text):  # noqa: PTH117
        return [Exclusion(holding[0], f"/{storable(_below(path, holding[0]))}")]
    pattern = re.sub(r"^\./", "/", re.sub(r"^([#!])", r"\\\1", pattern))
    if not pattern.strip("/") or path in folders:
        raise UsageError(
            f"--exclude takes a pattern for what is in a folder, such as Screenshots or '*.gif', not {text!r}"
        )
    _matcher(pattern)
    return [Exclusion(folder, pattern) for folder in folders]


def _matcher(pattern: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines([folded(pattern)]).match_file
    except (ValueError, re.error) as error:
        raise UsageError(f"{pattern!r} is not a pattern such as Screenshots or '*.gif'") from error


def _absolute(text: str) -> bytes:
    return os.fsencode(os.path.abspath(os.path.expanduser(text)))  # noqa: PTH100, PTH111


def _below(path: bytes, folder: bytes) -> str:
    return os.fsdecode(path[len(folder) :]).replace(os.sep, "/").lstrip("/")


def _are_nested(one: bytes, other: bytes) -> bool:
    return is_within(one, other) or is_within(other, one)
