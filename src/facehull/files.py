"""Writing files so that an interruption leaves no half of one, and a person's name steers no path."""

import hashlib
import io
import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from facehull.errors import UnreadableError, UsageError, cause_of

MAX_SIDECAR_BYTES = 50_000_000
UNVERIFIED = " unverified"
"""Ends a stamp that was taken on trust."""
_DRAFT, _ABANDONED_AFTER = ".facehull-", 600
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|%(?=[0-9A-Fa-f]{2})|^[. @$#_~-]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


class Sink(io.RawIOBase):
    """A file that is sent on while it is written."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self._written.append(bytes(content))
        return len(self._written[-1])

    def take(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)


@contextmanager
def replacing(target: Path, *, nameless: bool = False) -> Iterator[Path]:
    """Yield a private file beside `target` that takes its place once the block has succeeded.

    A `nameless` one vanishes if the process is killed, where the system allows; its path has no suffix.
    """
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _sweep_drafts(target.parent.absolute())
        draft = target.with_name(f"{_DRAFT}{secrets.token_hex(8)}{target.suffix[:16]}")
        handle = _open_nameless(target.parent) if nameless else None
        try:
            if handle is None:
                draft.touch(0o600, exist_ok=False)
                yield draft
            else:
                yield (path := Path(f"/proc/self/fd/{handle}"))
                os.link(path, draft, src_dir_fd=handle)  # Only with a descriptor does Python follow the link.
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
            if handle is not None:
                os.close(handle)
    except (FileExistsError, NotADirectoryError) as error:
        raise UsageError(f"cannot write {target}: {target.parent} is not a folder") from error
    except OSError as error:
        raise UsageError(f"cannot write {target}: {cause_of(error)}") from error


def _open_nameless(folder: Path) -> int | None:
    with suppress(AttributeError, OSError):
        return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600) if Path("/proc/self/fd").is_dir() else None
    return None


@lru_cache(256)
def _sweep_drafts(folder: Path) -> None:
    """Those that a killed run has left."""
    for draft in folder.glob(f"{_DRAFT}*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_ctime > _ABANDONED_AFTER:
                draft.unlink()


def write_file(target: Path, content: bytes, like: str | Path | None = None) -> None:
    """The file is its owner's alone, unless it is to be as readable as the file it is `like`."""
    with replacing(target, nameless=True) as draft:
        draft.write_bytes(content)
        share_like(draft, like)


def share_like(path: Path, other: str | Path | None) -> None:
    if other is not None:
        path.chmod(Path(other).stat().st_mode & 0o666 | 0o600)


def stamp_of(path: str | bytes | Path) -> str | None:
    """Text that changes when a file does, even if its size and time are kept; None if the file is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116 - Making a Path costs more than the call.
    except (OSError, ValueError):
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def size_and_time(stamp: str) -> str:
    """The part of a stamp that outlasts a change of permissions, and plugging a disk in again."""
    return " ".join(stamp.split()[:2])


def check_as_indexed(path: str | Path, stamp: str | None, digest: bytes | None) -> None:
    """What lies there now may show someone else. Where the stamp does not vouch for it, its content has to."""
    now = stamp_of(path)
    with suppress(OSError):
        if now and (now.startswith(stamp or "?") or (digest and _digest_at(Path(path), now) == digest.hex())):
            return
    again = " --again" if now and stamp == f"{now}{UNVERIFIED}" else ""
    raise UnreadableError(f"it has changed or gone since it was indexed; run `facehull index{again}`")


@lru_cache(4096)
def _digest_at(path: Path, stamp: str) -> str | None:
    """A player asks for a clip piece by piece."""
    return sha256_of(path) if path.is_file() else None


def read_small(path: Path) -> bytes:
    """The content of a sidecar, or a file like one."""
    if not path.is_file() or path.stat().st_size > MAX_SIDECAR_BYTES:
        raise ValueError(f"larger than the limit of {MAX_SIDECAR_BYTES // 10**6} MB" if path.is_file() else "no file")
    return path.read_bytes()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def escape_name(name: str) -> str:
    """One visible path component for any name, on any system. `urllib.parse.unquote` gives the name back.

    A name too long for a file system is cut, and ends in its hash so that it stays distinct.
    """
    escaped = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name)
    if len(escaped.encode()) > 220:
        escaped = f"{escaped.encode()[:200].decode(errors='ignore')} {hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return f"%{ord(escaped[0]):02X}{escaped[1:]}" if _WINDOWS_DEVICE.match(escaped) else escaped
