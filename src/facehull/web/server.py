"""Running the app: on loopback, unless the user opens it to other machines."""

import ipaddress
import mimetypes
import os
import re
import secrets
import socket
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from facehull.errors import UsageError, cause_of
from facehull.library.gallery import Gallery
from facehull.web.app import create_app
from facehull.web.context import Context
from facehull.web.hosts import Hosts

SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Listening:
    host: str
    port: int
    allowed_hosts: Sequence[str]
    certificate: Path | None
    key: Path | None


class Server:
    def __init__(self, gallery: Gallery, folder: Path | None, listening: Listening, max_upload: int) -> None:
        if folder is not None and not folder.is_dir():
            raise UsageError(f"{folder} is not a folder")
        family, address = _resolved(listening.host)
        is_open = not ipaddress.ip_address(address).is_loopback
        self.is_service = is_open or bool(listening.allowed_hosts and os.environ.get("FACEHULL_TOKEN"))
        self._token, self._scheme = _token(is_open), "https" if listening.certificate else "http"
        try:
            self._socket = socket.create_server((address, listening.port), family=family)
        except OSError as error:
            where = f"{listening.host} port {listening.port} ({cause_of(error)})"
            raise UsageError(f"cannot listen on {where}; choose another --port or --host") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = self._socket.getsockname()[1]
        name = "localhost" if ipaddress.ip_address(address).is_unspecified else listening.host
        self._address = f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
        hosts = Hosts.of(self._scheme, port, [*listening.allowed_hosts, self._address])
        folder = folder and Path(os.path.abspath(folder))  # noqa: PTH100 - As the library has it.
        self._context = Context(gallery, folder, secrets.token_urlsafe(24), max_upload)
        mimetypes.add_type("text/javascript", ".js")  # Windows often has this wrong.
        self._config = _configured(create_app(self._context, self._token, hosts), listening)

    @property
    def link(self) -> str:
        """A service's output often ends in a log, so its token is left out."""
        return f"{self._scheme}://{self._address}/{'' if self.is_service else f'?token={self._token}'}"

    def run(self, *, watch: bool) -> None:
        with closing(self._context), suppress(KeyboardInterrupt):
            self._context.start(watch=watch)
            uvicorn.Server(self._config).run([self._socket])


def _resolved(host: str) -> tuple[socket.AddressFamily, str]:
    """IPv4 where the name has both."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        raise UsageError(f"--host takes an address of this machine, such as 0.0.0.0, not {host!r}") from error
    return family, str(address[0])


def _token(is_open: bool) -> str:
    """New at each start, unless `FACEHULL_TOKEN` sets it."""
    token = os.environ.get("FACEHULL_TOKEN") or ("" if is_open else secrets.token_urlsafe(24))
    if not re.fullmatch(rf"[\w-]{{{SHORTEST_TOKEN},}}", token, re.ASCII):
        reason = "other machines can reach this address, so " if not token else ""
        raise UsageError(f"{reason}FACEHULL_TOKEN needs {SHORTEST_TOKEN} or more letters, digits, - or _")
    return token


def _configured(app: ASGIApp, listening: Listening) -> uvicorn.Config:
    if listening.key and not listening.certificate:
        raise UsageError("--tls-key needs --tls-cert")
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=3,
        ssl_certfile=listening.certificate,
        ssl_keyfile=listening.key,
    )
    try:
        config.load()
    except OSError as error:
        cause = cause_of(error) if listening.key else "--tls-key is missing"
        raise UsageError(f"--tls-cert and --tls-key need a matching pair of PEM files ({cause})") from error
    return config
