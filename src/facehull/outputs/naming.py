"""Names for output files, in the layout of the given folders."""

import os
from collections.abc import Sequence
from pathlib import Path

from facehull.media.sources import Item

_LONGEST_STEM = 200
_HEADER = 2**17
"""A colour profile may come before the mark."""


class OutputNames:
    """None is another's, or an input's. A file that is there is replaced only if its header has the `mark`."""

    def __init__(self, folder: Path, items: Sequence[Item], mark: str) -> None:
        self._folder, self._mark = folder, mark.encode()
        self._inputs = {os.path.realpath(item.label) for item in items}
        self._taken: set[str] = set()

    def free(self, item: Item, suffix: str, tag: str = "", *, companion: str | None = None) -> Path:
        """`companion` is the suffix of a second file that will be written beside it."""
        *parents, name = item.below or (Path(item.label).name,)
        stem = Path(name).stem.encode(errors="replace")[:_LONGEST_STEM].decode(errors="ignore") + tag
        target, copy = self._folder.joinpath(*parents, stem + suffix), 1
        while not self._is_free(target, companion):
            copy += 1
            target = target.with_name(f"{stem}-{copy}{suffix}")
        self._taken.add(str(target).casefold())
        return target

    def _is_free(self, target: Path, companion: str | None) -> bool:
        if str(target).casefold() in self._taken or os.path.realpath(target) in self._inputs:
            return False
        if not target.exists():
            return not (companion and target.with_suffix(companion).exists())
        if not target.is_file():
            return False
        with target.open("rb") as file:
            return self._mark in file.read(_HEADER)
