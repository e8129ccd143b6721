"""The mark in a redacted copy, and what it tells of the copies that a folder holds from earlier runs."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from facehull.errors import UnreadableError
from facehull.media.sources import Item
from facehull.outputs.naming import OutputNames, ends_of, mark_of

SUFFIXES = (".jpg", ".png", ".tif", ".mp4")
_MARK = re.compile(rb"(Redacted by facehull \w{8})(?: (of \w{12}))?( in full)?")


class Copies:
    """A copy is known by its original's path, and also by that one's content, since folders get renamed."""

    def __init__(self, out: Path, items: Sequence[Item], *, hides_everyone: bool) -> None:
        self._out, self._ending = out, " in full" * hides_everyone
        self.digest_of = cache(Item.digest)
        self.names = OutputNames(out, items, _by_path, self._by_content)
        own, self._stems = set(map(_by_path, items)), set(map(self._stem_of, items))
        self._partial: dict[str | Path, list[Path]] = defaultdict(list)
        for path in out.glob("**/*" if any(item.below for item in items) else "*"):
            with suppress(OSError):
                mark = path.suffix in SUFFIXES and path.is_file() and _MARK.search(ends_of(path))
                if mark and not mark[3] and mark[1].decode() not in own:
                    stem = path.with_suffix("")
                    self._partial[stem if stem in self._stems else (mark[2] or b"").decode()].append(path)

    def mark(self, item: Item) -> str:
        return f"{_by_path(item)} {self._by_content(item)}{self._ending}"

    def stale(self, item: Item) -> tuple[str, ...]:
        """Once its copy is written: the others of its name or content, which left someone in sight."""
        found = (path for key in (self._stem_of(item), self._by_content(item)) for path in self._partial.get(key, ()))
        return tuple(str(path) for path in found if not self.names.is_taken(path))

    def _by_content(self, item: Item) -> str:
        with suppress(UnreadableError):
            return f"of {self.digest_of(item).hex()[:12]}"
        return _by_path(item)

    def _stem_of(self, item: Item) -> Path:
        *parents, name = item.below or (Path(item.label).name,)
        return self._out.joinpath(*parents, Path(name).stem)


def _by_path(item: Item) -> str:
    return mark_of("Redacted", item)
