"""Which XMP sidecar is a photo's: digiKam's `a.jpg.xmp`, or Lightroom's `a.xmp` if no other photo can claim that."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from facehull.media.sources import PHOTO_SUFFIXES, RAW_SUFFIXES

_LONGEST_NAME = 255


class _Listing(NamedTuple):
    sidecars: dict[str, str]
    """Their names, by the name without `.xmp`."""
    names: list[str]
    photos: dict[str, list[str]]
    """Their names, by stem in lower case. Filled when first needed."""


class Sidecars:
    """Each folder is listed once, so one of these serves one run."""

    def __init__(self) -> None:
        self._listings: dict[str, _Listing] = {}

    def of(self, photo: str) -> Path | None:
        folder, name = os.path.split(photo)
        sidecars = self._listing(folder).sidecars
        if name in sidecars:
            return Path(folder, sidecars[name])
        shared = self.by_stem(photo) if sidecars else None
        return shared if shared and not self.rivals(photo) else None

    def by_stem(self, photo: str) -> Path | None:
        folder, name = os.path.split(photo)
        found = self._listing(folder).sidecars.get(_stem(name))
        return Path(folder, found) if found else None

    def for_writing(self, photo: str) -> Path:
        path = Path(photo)
        fits = len(os.fsencode(f"{path.name}.xmp")) <= _LONGEST_NAME
        return self.of(photo) or path.with_name(f"{path.name if fits or self.rivals(photo) else path.stem}.xmp")

    def rivals(self, photo: str) -> list[str]:
        """The other photos and RAW files with its stem."""
        folder, name = os.path.split(photo)
        listing = self._listing(folder)
        for each in () if listing.photos else listing.names:
            if (suffix := each[len(_stem(each)) :].lower()) in PHOTO_SUFFIXES or suffix in RAW_SUFFIXES:
                listing.photos[_stem(each).lower()].append(each)
        return [each for each in listing.photos[_stem(name).lower()] if each != name]

    def _listing(self, folder: str) -> _Listing:
        if folder not in self._listings:
            names = []
            with suppress(OSError, ValueError):
                names = os.listdir(folder or ".")  # noqa: PTH208
            sidecars = {name[:-4]: name for name in sorted(name for name in names if name[-4:].lower() == ".xmp")}
            self._listings[folder] = _Listing(sidecars, names, defaultdict(list))
        return self._listings[folder]


def _stem(name: str) -> str:
    return os.path.splitext(name)[0]  # noqa: PTH122 - Making a Path costs more than the call.
