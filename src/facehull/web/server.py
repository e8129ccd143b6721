"""Running the app on loopback."""

import mimetypes
import os
import secrets
import socket
from pathlib import Path

import uvicorn

from facehull.errors import UsageError, cause_of
from facehull.library.gallery import Gallery
from facehull.options import Progress
from facehull.web.app import create_app
from facehull.web.context import Context

SHORTEST_TOKEN = 16


class Server:
    def __init__(self, gallery: Gallery, folder: Path | None, port: int, max_upload: int) -> None:
        """The token is new at each start, unless `FACEHULL_TOKEN` sets it."""
        if folder is not None and not folder.is_dir():
            raise UsageError(f"{folder} is not a folder")
        self.token = os.environ.get("FACEHULL_TOKEN") or secrets.token_urlsafe(24)
        if (
            len(self.token) < SHORTEST_TOKEN
            or not self.token.replace("-", "").replace("_", "").isalnum()
            or not self.token.isascii()
        ):
            raise UsageError(f"FACEHULL_TOKEN needs {SHORTEST_TOKEN} or more letters, digits, - or _")
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise UsageError(f"cannot listen on port {port} ({cause_of(error)}); choose another with --port") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = self._socket.getsockname()[1]
        folder = folder and Path(os.path.abspath(folder))  # noqa: PTH100 - As the library has it.
        self._context = Context(gallery, folder, secrets.token_urlsafe(24), max_upload)
        mimetypes.add_type("text/javascript", ".js")  # Windows often has this wrong.
        self._app = create_app(self._context, self.token, self.port)

    @property
    def link(self) -> str:
        return f"http://127.0.0.1:{self.port}/?token={self.token}"

    def prepare(self, progress: Progress) -> None:
        """Fetch the networks and make the gallery now, so that any trouble shows in the terminal."""
        self._context.gallery.create(progress)

    def run(self) -> None:
        config = uvicorn.Config(
            self._app, log_level="error", access_log=False, ws="none", proxy_headers=False, timeout_graceful_shutdown=3
        )
        try:
            self._context.start()
            uvicorn.Server(config).run([self._socket])
        except KeyboardInterrupt:
            pass
        finally:
            self._context.close()
