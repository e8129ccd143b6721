"""Which of the files beside a photo or clip are about it.

An XMP sidecar is digiKam's `a.jpg.xmp` or Lightroom's `a.xmp`. The second is a file's own if it says so, or else if the
file is the only photo, or the only RAW file, of that name.
"""

import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from facehull.files import read_small, size_and_time, stamp_of
from facehull.media.metadata.takeout import JsonFiles
from facehull.media.sources import CLIP_SUFFIXES, PHOTO_SUFFIXES, RAW_SUFFIXES

_LONGEST_NAME = 255
_CLAIM = re.compile(rb"SidecarForExtension(?:\s*=\s*[\"']|>)\s*\.?(\w+)")
_SAME_SUFFIX = {".jpeg": ".jpg", ".tiff": ".tif"}
_PICASA_INI, _PICASA_CONTACTS = (".picasa.ini", "picasa.ini"), "contacts.xml"


class _Folder:
    def __init__(self, path: str) -> None:
        self.path, self.names = path, []
        with suppress(OSError, ValueError):
            self.names = os.listdir(path or ".")  # noqa: PTH208
        beside = sorted(name for name in self.names if name[-4:].lower() in (".xmp", "json", ".ini", ".xml"))
        self.xmp = {name[:-4]: name for name in beside if _suffix(name) == ".xmp"}
        self.json = JsonFiles(name for name in beside if _suffix(name) == ".json")
        self.ini = [Path(path, name) for name in beside if name.lower() in _PICASA_INI][:1]
        self.contacts = [Path(path, name) for name in beside if name.lower() == _PICASA_CONTACTS]
        self.is_bare = not beside

    @cached_property
    def photos(self) -> dict[str, list[str]]:
        """Their names, by stem in lower case."""
        photos = defaultdict(list)
        for name in self.names:
            if _suffix(name) in PHOTO_SUFFIXES or is_raw(name):
                photos[_stem(name).lower()].append(name)
        return photos


class Sidecars:
    """Each folder is listed once, so one of these serves one run, of the `gallery` with that identity."""

    def __init__(self, gallery: str | None = None) -> None:
        self.gallery = gallery
        self._folders: dict[str, _Folder] = {}
        self._picasa_stamps: dict[str, str] = {}

    def stamp(self, photo: str) -> str:
        """Text that changes when anything does that may be about this file. None of it is opened."""
        path, name = os.path.split(photo)
        folder = self._folder(path)
        if folder.is_bare:
            return ""
        if path not in self._picasa_stamps:
            self._picasa_stamps[path] = "".join(map(_stamp, self.picasa_of(photo)))
        own = folder.xmp.get(name), folder.xmp.get(_stem(name)), folder.json.of(name, is_clip=_is_clip(name))
        return "".join(_stamp(f"{path or '.'}/{each}") for each in own if each) + self._picasa_stamps[path]

    def xmp_of(self, photo: str) -> list[Path]:
        path, name = os.path.split(photo)
        full, short = self._folder(path).xmp.get(name), self._by_stem(photo)
        found = [Path(path, full)] if full else []
        return [*found, short] if short and short not in found and self._owns(photo, short) else found

    def disputed(self, photo: str) -> Path | None:
        """A sidecar that is as likely this photo's as another's."""
        short, rivals = self._by_stem(photo), self.rivals(photo)
        is_settled = not short or _is_clip(photo) or _claim_of(short) or sum(map(is_raw, [photo, *rivals])) == 1
        return short if rivals and not is_settled else None

    def for_writing(self, photo: str) -> list[Path]:
        """Those that it has, and a new one if there is none, or for a RAW file none that Lightroom reads."""
        path, existing = Path(photo), self.xmp_of(photo)
        full, short = path.with_name(f"{path.name}.xmp"), path.with_suffix(".xmp")
        is_free = not (self._by_stem(photo) or short.exists())
        if is_raw(photo) and is_free:
            return [*existing, short]
        fits = len(os.fsencode(full.name)) <= _LONGEST_NAME
        return existing or [full if fits or self.rivals(photo) else short]

    def takeout_of(self, photo: str) -> Path | None:
        path, name = os.path.split(photo)
        found = self._folder(path).json.of(name, is_clip=_is_clip(name))
        return Path(path, found) if found else None

    def picasa_of(self, photo: str) -> list[Path]:
        """The folder's ini file, and all others that may hold its contacts, the nearest first."""
        if not self._folder(os.path.dirname(photo)).ini:  # noqa: PTH120
            return []
        folders = [self._folder(str(parent)) for parent in Path(photo).absolute().parents]
        return [file for folder in folders for file in (*folder.ini, *folder.contacts)]

    def rivals(self, photo: str) -> list[str]:
        """The other photos and RAW files with its stem."""
        path, name = os.path.split(photo)
        return [each for each in self._folder(path).photos.get(_stem(name).lower(), ()) if each != name]

    def _by_stem(self, photo: str) -> Path | None:
        path, name = os.path.split(photo)
        found = self._folder(path).xmp.get(_stem(name))
        return Path(path, found) if found else None

    def _owns(self, photo: str, short: Path) -> bool:
        if claim := _claim_of(short):
            return claim == _SAME_SUFFIX.get(_suffix(photo), _suffix(photo))
        rivals = self.rivals(photo)
        return not rivals or (is_raw(photo) and not any(map(is_raw, rivals)))

    def _folder(self, path: str) -> _Folder:
        if path not in self._folders:
            self._folders[path] = _Folder(path)
        return self._folders[path]


def is_raw(name: str) -> bool:
    return _suffix(name) in RAW_SUFFIXES


def _is_clip(name: str) -> bool:
    return _suffix(name) in CLIP_SUFFIXES or _suffix(name) == ".mp"


def _claim_of(sidecar: Path) -> str | None:
    """The suffix of the file that it says it is for."""
    with suppress(OSError, ValueError):
        if found := _CLAIM.search(read_small(sidecar)):
            suffix = f".{found[1].decode().lower()}"
            return _SAME_SUFFIX.get(suffix, suffix)
    return None


def _stamp(path: str | Path) -> str:
    return f"{size_and_time(stamp_of(path) or '')};"


def _stem(name: str) -> str:
    return os.path.splitext(name)[0]  # noqa: PTH122 - Making a Path costs more than the call.


def _suffix(name: str) -> str:
    return name[len(_stem(name)) :].lower()
