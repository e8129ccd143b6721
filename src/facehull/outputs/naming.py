"""Names for output files, in the layout of the given folders."""

import os
import re
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from facehull.media.sources import Item

_LONGEST_STEM = 200
_HEADER = 2**17
"""A colour profile may come before the mark, and a TIFF has it at its end."""
_TEXT_SUFFIXES, _LARGEST_TEXT = (".vtt", ".otio"), 2**28


def mark_of(verb: str, item: Item) -> str:
    """It tells the output of one `IMG_1.jpg` from that of another, without giving the path away."""
    return f"{verb} by facehull {zlib.crc32(os.fsencode(os.path.realpath(item.label))):08x}"


def sealed(text: str, mark: str) -> bytes:
    """The mark in this text gets the text's checksum, which shows later whether someone has edited it."""
    return text.replace(mark, f"{mark} {zlib.crc32(text.encode()):08x}", 1).encode()


def is_own(path: Path, mark: str) -> bool:
    """Whether facehull wrote it with this mark, and, if it is text, nobody has changed it since."""
    if not path.is_file():
        return False
    if path.suffix not in _TEXT_SUFFIXES:
        return mark.encode() in ends_of(path)
    with path.open("rb") as file:
        content = file.read(_LARGEST_TEXT)
    text = re.sub(rf"(?<={mark}) \w{{8}}", "", content.decode(errors="replace"), count=1)
    return mark in text and content == sealed(text, mark)


def ends_of(path: Path) -> bytes:
    """Where a mark may be."""
    with path.open("rb") as file:
        head = file.read(_HEADER)
        file.seek(max(path.stat().st_size - _HEADER, len(head)))
        return head + file.read()


class OutputNames:
    """None is another's, or an input's. A file that is there is replaced only if it has one of the item's `marks`."""

    def __init__(self, folder: Path, items: Sequence[Item], *marks: Callable[[Item], str]) -> None:
        self._folder, self._marks = folder, marks
        self._inputs = {os.path.realpath(item.label) for item in items}
        self._taken: set[str] = set()

    def free(self, item: Item, suffix: str, tag: str = "", *, companion: str | None = None) -> Path:
        """`companion` is the suffix of a second file that will be written beside it."""
        target = self.find(item, suffix, tag, companion=companion)
        self._taken.add(str(target).casefold())
        return target

    def find(self, item: Item, suffix: str, tag: str = "", *, companion: str | None = None) -> Path:
        """The name that `free` would take."""
        *parents, name = item.below or (
            Path(item.label).name if item.path else item.label.strip("<>").rpartition("/")[2],
        )
        stem = Path(name).stem.encode(errors="replace")[:_LONGEST_STEM].decode(errors="ignore") + tag
        target, copy = self._folder.joinpath(*parents, stem + suffix), 1
        while not self._is_free(target, item, companion):
            copy += 1
            target = target.with_name(f"{stem}-{copy}{suffix}")
        return target

    def is_taken(self, target: Path) -> bool:
        return str(target).casefold() in self._taken

    def _is_free(self, target: Path, item: Item, companion: str | None) -> bool:
        if self.is_taken(target) or os.path.realpath(target) in self._inputs:
            return False
        paths = (target, target.with_suffix(companion)) if companion else (target,)
        return all(not os.path.lexists(path) or any(is_own(path, mark(item)) for mark in self._marks) for path in paths)
