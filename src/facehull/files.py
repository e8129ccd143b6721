"""Writing files so that an interruption leaves no half of one, and a person's name steers no path."""

import hashlib
import io
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from facehull.errors import UnreadableError, UsageError, cause_of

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
def replacing(target: Path) -> Iterator[Path]:
    """Yield a private file beside `target` that takes its place once the block has succeeded."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=".facehull-", suffix=target.suffix[:16])
        os.close(handle)
        try:
            yield Path(name)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except (FileExistsError, NotADirectoryError) as error:
        raise UsageError(f"cannot write {target}: {target.parent} is not a folder") from error
    except OSError as error:
        raise UsageError(f"cannot write {target}: {cause_of(error)}") from error


def write_file(target: Path, content: bytes, like: str | Path | None = None) -> None:
    """The file is its owner's alone, unless it is to be as readable as the file it is `like`."""
    with replacing(target) as draft:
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


def check_as_indexed(path: str | Path, stamp: str | None) -> None:
    """What lies there now may show someone else."""
    if not (stamp_of(path) or "").startswith(stamp or "?"):
        raise UnreadableError("it has changed or gone since it was indexed; run `facehull index`")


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
