"""What users hand over (paths, folders, bytes, pictures in memory), as a flat sequence of items."""

import hashlib
import io
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import Image

from facehull.errors import NotMediaError, UnreadableError, UsageError, cause_of
from facehull.files import stamp_of
from facehull.media.clip import Clip
from facehull.media.leftovers import is_cache, is_leftover, is_system_name
from facehull.media.photo import Photo, photo_of, read_photo, time_of_photo
from facehull.media.slides import Pages, slides_in


def _suffixes(listed: str) -> frozenset[str]:
    return frozenset(f".{each}" for each in listed.split())


RAW_SUFFIXES = _suffixes("3fr arw cr2 cr3 crw dng erf iiq mrw nef nrw orf pef raf rw2 sr2 srw x3f")
PHOTO_SUFFIXES = _suffixes("avif bmp gif heic heif jpe jpeg jpg jxl mpo pgm png ppm tif tiff webp")
CLIP_SUFFIXES = _suffixes("3gp avi m2ts m4v mkv mov mp4 mpeg mpg mts webm wmv")
MEDIA_SUFFIXES = PHOTO_SUFFIXES | RAW_SUFFIXES | CLIP_SUFFIXES
_DIGITS = re.compile(r"(\d+)")


@dataclass(frozen=True, eq=False)
class Nameless:
    """A file without a name, such as an upload."""

    open: Callable[[], IO[bytes]]


@dataclass(frozen=True, eq=False)
class Item:
    label: str
    """The path as the user gave it, joined with the file's path below it."""
    content: str | Path | Nameless | bytes | Image.Image | np.ndarray
    """A listing leaves its paths as text, since making a `Path` costs more than looking at the file."""
    below: tuple[str, ...] = ()
    """The file's path below the folder that the user gave; empty if the user named the file itself."""
    problem: str | None = None
    is_leftover: bool = False
    """A bin, a snapshot or a preview that turned up in a folder. It is counted, and never opened."""

    def open(self) -> IO[bytes]:
        if self.is_leftover:
            raise NotMediaError("a recycle bin, a snapshot or another program's preview")
        if self.problem:
            raise UnreadableError(self.problem)
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        if isinstance(self.content, Nameless):
            return self.content.open()
        path = Path(self.path or "")
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode) or not status.st_size:
                raise NotMediaError("the file is empty" if stat.S_ISREG(status.st_mode) else "not a regular file")
            return path.open("rb")
        except (OSError, ValueError) as error:
            raise UnreadableError(cause_of(error)) from error

    def photo(self, at_least: int | None = None) -> Photo:
        """Raises `NotMediaError` if the content is no photo; it may still be a clip."""
        if isinstance(self.content, Image.Image | np.ndarray):
            return photo_of(self.content)
        with self.open() as file:
            return read_photo(file, at_least)

    def taken(self) -> str | None:
        """When its own metadata says that it was taken. Raises as reading it would, if it is no photo or clip."""
        if isinstance(self.content, Image.Image | np.ndarray):
            return None
        with self.open() as file, suppress(NotMediaError):
            return time_of_photo(file)
        with self.clip() as clip:
            return clip.taken

    @contextmanager
    def clip(self, threads: int = 0) -> Iterator[Clip]:
        with self.open() as file:
            if slides := slides_in(file):
                yield slides
                return
            from facehull.media.video import Video

            with (video := Video(file, threads)).container:
                yield video

    def has_pages(self) -> bool:
        with self.open() as file:
            return isinstance(slides_in(file), Pages)

    def digest(self) -> bytes:
        if isinstance(self.content, Image.Image | np.ndarray):
            return hashlib.sha256(photo_of(self.content).pixels.tobytes()).digest()
        with self.open() as file:
            try:
                return hashlib.file_digest(file, "sha256").digest()  # type: ignore[call-overload]
            except OSError as error:
                raise UnreadableError(cause_of(error)) from error

    def stamp(self) -> str | None:
        """None for what is not a file."""
        return stamp_of(self.path) if self.path else None

    def absolute(self) -> "Item":
        """The same item for a process with another working folder."""
        if isinstance(self.content, Nameless):
            with self.open() as file:
                return replace(self, content=file.read())
        return replace(self, content=Path(self.path).absolute()) if self.path else self

    @property
    def path(self) -> str | Path | None:
        """None for what is in memory, or has no name."""
        return self.content if isinstance(self.content, str | Path) else None

    @property
    def absolute_label(self) -> str:
        return os.path.abspath(self.label)  # noqa: PTH100 - Links are left as the user sees them.

    @property
    def must_be_media(self) -> bool:
        """Whether failing to read it is an error. Content decides what a file is, but its name says what was meant."""
        return not self.below or (Path(self.label).suffix.lower() in MEDIA_SUFFIXES and not self.is_leftover)


Source = str | os.PathLike[str] | bytes | Image.Image | np.ndarray | Item
Sources = Source | Iterable[Source]
Excluded = Callable[[str, bool], bool]
"""Of a path in a folder, and whether it is a folder itself. What is excluded counts as a leftover."""


def flatten(sources: Sources) -> Iterator[Source]:
    source: Any = sources
    if isinstance(source, bytearray | memoryview):
        yield bytes(source)
    elif isinstance(source, Item | str | os.PathLike | bytes | Image.Image | np.ndarray):
        yield source
    elif isinstance(source, io.IOBase) or not isinstance(source, Iterable):
        raise UsageError(f"a source is a path, bytes, a PIL image or an RGB array, not {type(source).__name__}")
    else:
        for each in source:
            yield from flatten(each)


def items_of(sources: Sources, is_excluded: Excluded | None = None) -> Iterator[Item]:
    """Folders are searched to any depth, in natural order, passing over hidden and system files."""
    for source in flatten(sources):
        if isinstance(source, Item):
            yield source
        elif isinstance(source, Image.Image | np.ndarray):
            yield Item("<image>", source)
        elif isinstance(source, bytes):
            yield Item("<bytes>", source)
        elif os.path.isdir(label := os.fspath(source)):  # noqa: PTH112 - Path("") is the working folder.
            yield from _walk(label, is_excluded)
        else:
            yield Item(label, Path(label), problem=None if label else "the path is empty")


def _walk(root: str, is_excluded: Excluded | None) -> Iterator[Item]:
    real_root = os.path.realpath(root)
    visited: set[str] = set()
    pending: list[tuple[str, tuple[str, ...], str | None]] = [(root, (), real_root)]
    while pending:
        label, below, real_folder = pending.pop()
        is_unwanted = below and is_leftover(below[-1], below[-2] if below[1:] else Path(real_root).name)
        if is_unwanted or (below and is_excluded and is_excluded(label, real_folder is not None)):
            yield Item(label, label, below, is_leftover=True)
        elif real_folder is None:
            yield Item(label, label, below)
        elif real_folder not in visited:  # Links may loop, or lead to a folder already seen.
            visited.add(real_folder)
            try:
                with os.scandir(label) as listing:
                    entries = {each.name: each for each in listing}
            except OSError as error:
                yield Item(label, Path(label), below, f"cannot list the folder: {cause_of(error)}")
                continue
            if below and is_cache(below[-1], entries):
                yield Item(label, label, below, is_leftover=True)
                continue
            for entry in map(entries.__getitem__, sorted(filterfalse(is_system_name, entries), key=_natural_key)[::-1]):
                with suppress(_LeadsNowhereError):
                    pending.append((entry.path, (*below, entry.name), _real_folder(entry, real_folder, real_root)))


class _LeadsNowhereError(Exception):
    pass


def _real_folder(entry: os.DirEntry[str], real_parent: str, real_root: str) -> str | None:
    """Where a folder really is; None for a file."""
    if not entry.is_symlink():
        return f"{real_parent}{os.sep}{entry.name}" if entry.is_dir() else None
    real = os.path.realpath(entry.path)
    is_folder = os.path.isdir(real)  # noqa: PTH112
    # A link to a folder inside the tree would claim that folder's files under the link's name.
    if is_folder and Path(real).is_relative_to(real_root):
        raise _LeadsNowhereError
    if not os.path.exists(entry.path) and Path(entry.name).suffix.lower() not in MEDIA_SUFFIXES:  # noqa: PTH110
        raise _LeadsNowhereError
    return real if is_folder else None


def _natural_key(name: str) -> tuple[list[str], str]:
    parts = _DIGITS.split(name.casefold())
    parts[1::2] = [digits.zfill(24) for digits in parts[1::2]]
    return parts, name
