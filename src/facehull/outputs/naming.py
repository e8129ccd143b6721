"""Names for output files, in the layout of the given folders."""

import os
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from facehull.media.sources import Item

_LONGEST_STEM = 200
_HEADER = 2**17
"""A colour profile may come before the mark."""


def mark_of(verb: str, item: Item) -> str:
    """It tells the output of one `IMG_1.jpg` from that of another, without giving the path away."""
    return f"{verb} by facehull {zlib.crc32(os.fsencode(os.path.realpath(item.label))):08x}"


class OutputNames:
    """None is another's, or an input's. A file that is there is replaced only if its header has the item's `mark`."""

    def __init__(self, folder: Path, items: Sequence[Item], mark: Callable[[Item], str]) -> None:
        self._folder, self._mark = folder, mark
        self._inputs = {os.path.realpath(item.label) for item in items}
        self._taken: set[str] = set()

    def free(self, item: Item, suffix: str, tag: str = "", *, companion: str | None = None) -> Path:
        """`companion` is the suffix of a second file that will be written beside it."""
        target = self.find(item, suffix, tag, companion=companion)
        self._taken.add(str(target).casefold())
        return target

    def find(self, item: Item, suffix: str, tag: str = "", *, companion: str | None = None) -> Path:
        """The name that `free` would take."""
        *parents, name = item.below or (Path(item.label).name,)
        stem = Path(name).stem.encode(errors="replace")[:_LONGEST_STEM].decode(errors="ignore") + tag
        target, copy = self._folder.joinpath(*parents, stem + suffix), 1
        while not self._is_free(target, self._mark(item), companion):
            copy += 1
            target = target.with_name(f"{stem}-{copy}{suffix}")
        return target

    def _is_free(self, target: Path, mark: str, companion: str | None) -> bool:
        if str(target).casefold() in self._taken or os.path.realpath(target) in self._inputs:
            return False
        if not target.exists():
            return not (companion and target.with_suffix(companion).exists())
        if not target.is_file():
            return False
        with target.open("rb") as file:
            return mark.encode() in file.read(_HEADER)
