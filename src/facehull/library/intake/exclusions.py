"""What the user keeps out of the library for good: patterns as in .gitignore, and paths that they have forgotten."""

import os
import re
from collections.abc import Callable, Sequence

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
        self._patterns = [(each, _matcher(each.pattern)) for each in listed if each.pattern]
        self._matched: set[Exclusion] = set()

    def covers(self, path: bytes, is_folder: bool = False) -> bool:
        return path in self._forgotten or self.by_pattern(path, is_folder)

    def by_pattern(self, path: bytes, is_folder: bool = False) -> bool:
        near = ((each, matches) for each, matches in self._patterns if is_within(path, each.path))
        found = {each for each, matches in near if matches(folded(_below(path, each.path)) + "/" * is_folder)}
        self._matched |= found
        return bool(found)

    def in_words(self, folders: Sequence[bytes]) -> tuple[str, ...]:
        """Those that bear on these folders."""
        near = (each for each in self.listed if any(_are_nested(each.path, folder) for folder in folders))
        return tuple(dict.fromkeys(each.pattern or source_text(each.path) for each in near))

    def unmatched(self, folders: Sequence[bytes]) -> tuple[str, ...]:
        """The patterns that nothing has matched, though all that they bear on lies in these folders."""
        there = (each for each, _ in self._patterns if any(is_within(each.path, folder) for folder in folders))
        matched = {each.pattern for each in self._matched}
        return tuple(dict.fromkeys(each.pattern for each in there if each.pattern not in matched))

    def after_renaming(self, folder: bytes, to: bytes) -> dict[Exclusion, Exclusion]:
        """Those that name a path in that folder, each as it has to be now."""
        moved = {}
        for each in self.listed:
            if is_within(each.path, folder):
                moved[each] = each._replace(path=to + each.path[len(folder) :])
            elif each.pattern and is_within(folder, each.path) and is_within(to, each.path):
                above, parts = _below(folder, each.path).split("/"), each.pattern.lstrip("/").split("/")
                start, rest = folded("/".join(parts[: len(above)])), "/".join(parts[len(above) :])
                if rest and start in {folded(spelled("/".join(above))) for spelled in (str, _literal)}:
                    moved[each] = each._replace(pattern=f"/{_literal(_below(to, each.path))}/{rest}")
        return moved


def change_exclusions(
    connection: Connection, folders: Sequence[bytes], add: Sequence[str], drop: Sequence[str]
) -> None:
    if add and not folders:
        raise UsageError("there is no folder to exclude that from; name the folder to index")
    known = [*folders, *roots.given_roots(connection)]
    for text in drop:
        meant = {text.strip(), _as_path(text, known).pattern, _as_pattern(text)}
        near = (each for each in roots.read_exclusions(connection) if any(_are_nested(each.path, f) for f in folders))
        found = [each for each in near if (each.pattern in meant if each.pattern else each.path == _absolute(text))]
        if not found:
            raise UsageError(f"{text!r} is not excluded; `facehull index` lists what is")
        roots.drop_exclusions(connection, found)
    for text in add:
        pattern = _as_pattern(text)
        is_in_folders = any(os.path.lexists(folder + os.fsencode(f"/{text}")) for folder in folders)
        path = _as_path(text, folders if is_in_folders else known)
        if not path.pattern and (not pattern.strip("/") or _absolute(text) in folders):
            raise UsageError(
                f"--exclude takes a pattern for what is in a folder, such as Screenshots or '*.gif', not {text!r}"
            )
        _matcher(path.pattern or pattern)
        roots.add_exclusions(connection, [path] if path.pattern else [Exclusion(each, pattern) for each in folders])


def _as_path(text: str, folders: Sequence[bytes]) -> Exclusion:
    """The path of something in one of the folders stands for just that, whatever characters it has. Else no pattern."""
    path, has_folder = _absolute(text), "/" in text.replace(os.sep, "/").rstrip("/")
    holding = next((folder for folder in folders if is_within(path, folder) and path != folder), b"")
    if holding and has_folder and os.path.lexists(path):
        return Exclusion(holding, f"/{_literal(_below(path, holding))}")
    if holding and (os.path.isabs(text) or (has_folder and os.path.isdir(text.replace(os.sep, "/").split("/")[0]))):  # noqa: PTH112, PTH117
        return Exclusion(holding, f"/{_below(path, holding)}" + "/" * text.endswith("/"))
    return Exclusion(holding)


def _as_pattern(text: str) -> str:
    return re.sub(r"^\./", "/", re.sub(r"^([#!])", r"\\\1", storable(text).strip().replace(os.sep, "/")))


def _literal(path: str) -> str:
    return re.sub(r"([][*?\\])", r"\\\1", path)


def _matcher(pattern: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        as_it_is = re.sub(r"(?<!\\)([][])", r"\\\1", pattern)  # Brackets may be part of a name.
        return GitIgnoreSpec.from_lines({folded(pattern), folded(as_it_is)}).match_file
    except (ValueError, re.error) as error:
        raise UsageError(f"{pattern!r} is not a pattern such as Screenshots or '*.gif'") from error


def _absolute(text: str) -> bytes:
    return os.fsencode(os.path.abspath(os.path.expanduser(text)))  # noqa: PTH100, PTH111


def _below(path: bytes, folder: bytes) -> str:
    return storable(os.fsdecode(path[len(folder) :]).replace(os.sep, "/").lstrip("/"))


def _are_nested(one: bytes, other: bytes) -> bool:
    return is_within(one, other) or is_within(other, one)
