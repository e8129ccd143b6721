"""A request's uploads, end to end in one nameless temporary file: a file for each would exceed the system's limit."""

import io
import tempfile
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from fastapi import Request, Response, UploadFile
from fastapi.routing import APIRoute
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser

from facehull.errors import UnreadableError
from facehull.media.sources import Item, Nameless
from facehull.results import MediaFile

MOST_FILES = 1000
_KEPT_IN_MEMORY = 2**22


class Spool:
    """It is closed when the last who holds it lets go."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115
        self._lock, self._holders = threading.Lock(), 0

    @contextmanager
    def held(self) -> Iterator["Spool"]:
        with self._lock:
            self._holders += 1
        try:
            yield self
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._file.close()

    def append(self, content: bytes) -> int:
        """Gives where it begins."""
        with self._lock:
            start = self._file.seek(0, io.SEEK_END)
            self._file.write(content)
            return start

    def read(self, start: int, size: int) -> bytes:
        with self._lock:
            if self._file.closed:
                raise UnreadableError("this upload has been cleared")
            self._file.seek(start)
            return self._file.read(size)


class Part(io.RawIOBase):
    """One file in a spool. It is written whole before the next begins."""

    def __init__(self, spool: Spool, start: int = 0, size: int = 0) -> None:
        self.spool, self._start, self._size, self._position = spool, start, size, 0

    def as_item(self, label: str, below: tuple[str, ...] = ()) -> Item:
        return Item(label, Nameless(self._reopen), below)

    @property
    def _rolled(self) -> bool:
        """Starlette asks this, and goes to another thread for each write unless the answer is no."""
        return self._start + self._size > _KEPT_IN_MEMORY

    def write(self, content: Any) -> int:
        self._start = self.spool.append(content) - self._size
        self._size += len(content)
        return len(content)

    def readinto(self, buffer: Any) -> int:
        content = self.spool.read(self._start + self._position, max(min(len(buffer), self._size - self._position), 0))
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (position := offset + (0, self._position, self._size)[whence]) < 0:
            raise OSError("before the start of the file")
        self._position = position
        return position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def _reopen(self) -> IO[bytes]:
        return io.BufferedReader(Part(self.spool, self._start, self._size), 2**16)


class _Parser(MultiPartParser):
    spool: Spool

    def on_headers_finished(self) -> None:
        super().on_headers_finished()
        if upload := self._current_part.file:
            upload.file.close()
            upload.file = Part(self.spool)  # type: ignore[assignment]


class _SpoolingRequest(Request):
    spool: Spool
    for_the_query: set[str]

    async def form(self, **limits: Any) -> FormData:  # type: ignore[override]
        if not self.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            return await super().form(**limits)
        parser = _Parser(self.headers, self.stream(), max_files=MOST_FILES)
        parser.spool = self.spool
        try:
            form = await parser.parse()
        except MultiPartException as error:
            raise HTTPException(400, error.message) from error
        if misplaced := self.for_the_query & form.keys():
            raise HTTPException(400, f"{min(misplaced)} goes in the query, not in the form")
        return form


class SpoolingRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Any]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def spooling(request: Request) -> Response:
            request = _SpoolingRequest(request.scope, request.receive)
            request.for_the_query = {parameter.alias for parameter in self.dependant.query_params}
            with Spool().held() as request.spool:
                return await handle(request)

        return spooling


def refuse_if_none_was_read(results: Sequence[MediaFile]) -> None:
    if all(result.error and not result.size for result in results):
        raise UnreadableError("; ".join(f"{result.source}: {result.error}" for result in results[:3]))


def items_from(uploads: list[UploadFile], *, in_folders: bool = False) -> tuple[list[Item], ExitStack]:
    """They can be read until the stack is closed. `in_folders`, a name with a slash is that of a file in a folder."""
    items, resources = [], ExitStack()
    for upload in uploads:
        part: Any = upload.file
        resources.enter_context(part.spool.held())
        label = (upload.filename or "upload").encode(errors="replace").decode().replace("\0", "")[-255:] or "upload"
        items.append(part.as_item(label, tuple(label.split("/")[1:]) if in_folders else ()))
    return items, resources
