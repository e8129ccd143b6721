"""The mark in a redacted copy, and what it tells of the copies that a folder holds from earlier runs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from facehull.errors import UnreadableError
from facehull.media.sources import Item
from facehull.outputs.naming import OutputNames, ends_of, mark_of

SUFFIXES = (".jpg", ".png", ".tif", ".mp4")
_MARK = re.compile(rb"Redacted by facehull \w{8}(?: of \w{12} hiding (\w+))?")


class Copies:
    """A copy is known by its original's path, and also by that one's content, since folders get renamed.

    `hiding` is a word that stands for whom this run hides, or "all".
    """

    def __init__(self, out: Path, items: Sequence[Item], hiding: str) -> None:
        self._out, self._hiding, self._has_folders = out, hiding, any(item.below for item in items)
        self.digest_of = cache(Item.digest)
        self.names = OutputNames(out, items, self._by_path, self._by_content)

    def mark(self, item: Item) -> str:
        return f"{mark_of('Redacted', item)} {self._by_content(item)} hiding {self._hiding}"

    def stale(self) -> Iterator[str]:
        """After the run: the copies that it has left as they were, and that may show whom it hides."""
        for path in sorted(self._out.glob("**/*" if self._has_folders else "*")):
            with suppress(OSError):
                is_other = path.suffix in SUFFIXES and not self.names.is_taken(path) and path.is_file()
                if (
                    is_other
                    and (mark := _MARK.search(ends_of(path)))
                    and mark[1] not in (b"all", self._hiding.encode())
                ):
                    yield str(path)

    def _by_path(self, item: Item) -> str:
        return mark_of("Redacted", item) if item.path else self._by_content(item)

    def _by_content(self, item: Item) -> str:
        with suppress(UnreadableError):
            return f"of {self.digest_of(item).hex()[:12]}"
        return mark_of("Redacted", item)
