"""What every request must pass before the app sees it: Host, Origin, the token and the size limit."""

import re
import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from facehull.web.compreface import errors as compreface
from facehull.web.hosts import Hosts

MAX_JSON_BYTES, MAX_BASE64_BYTES = 1_000_000, 50_000_000
_OPEN = ("/", "/docs", "/health")
_KEY_IN_PATH = re.compile(rf"{compreface.PREFIX}/static/([^/]*)/images/[^/]*")
_MEDIA = re.compile(r"/api/(files/[^/]+/(picture|original|clip|faces/\d+)|everyone/\d+/portrait|downloads/\w+)")
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:;"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",  # A removed person must not live on in the browser's cache.
}


@dataclass(frozen=True)
class Guard:
    """The pages themselves hold no data and are open; they take the token from the link and send it with each call.

    There is no cookie, since a browser would also hand it to every other program that listens on this machine.
    Pictures, clips and downloads cannot send a header, so the `media_key` in their address opens those alone.
    """

    app: ASGIApp
    token: str
    media_key: str
    hosts: Hosts
    max_upload: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        is_upload = headers.get("content-type", "").lower().startswith("multipart/form-data")
        is_compreface = scope["path"].startswith(f"{compreface.PREFIX}/")
        in_memory = MAX_BASE64_BYTES if is_compreface else MAX_JSON_BYTES
        limit, received = self.max_upload if is_upload else min(self.max_upload, in_memory), 0
        too_large = HTTPException(413, f"the request is larger than the limit of {limit / 10**6:g} MB")

        async def counted_receive() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        async def guarded_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        declared = headers.get("content-length", "")
        refusal = self._foreign(scope, headers) or (self._keyless if is_compreface else self._tokenless)(scope, headers)
        if refusal := refusal or (too_large if declared.isdecimal() and int(declared) > limit else None):
            body = compreface.as_json(refusal) if is_compreface else {"error": refusal.detail}
            await JSONResponse(body, refusal.status_code, refusal.headers)(scope, receive, guarded_send)
        else:
            await self.app(scope, counted_receive, guarded_send)

    def _foreign(self, scope: Scope, headers: Headers) -> HTTPException | None:
        host = headers.get("host", "")
        if not self.hosts.answers(host, scope["server"][0]):
            return HTTPException(400, "this server does not answer to that Host header; see --allow-host")
        if "origin" in headers and not self.hosts.trusts(headers["origin"], host):
            return HTTPException(403, "requests from other sites are refused")
        return None

    def _tokenless(self, scope: Scope, headers: Headers) -> HTTPException | None:
        path, (scheme, _, offered) = scope["path"], headers.get("authorization", "").partition(" ")
        if path in _OPEN or path.startswith("/static/") or (scheme.lower() == "bearer" and _is(offered, self.token)):
            return None
        is_media = scope["method"] == "GET" and _MEDIA.fullmatch(path)
        if is_media and _is(QueryParams(scope["query_string"]).get("key", ""), self.media_key):
            return None
        cause = "send the token from the start-up link as 'Authorization: Bearer TOKEN'"
        return HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})

    def _keyless(self, scope: Scope, headers: Headers) -> HTTPException | None:
        in_path = scope["method"] == "GET" and _KEY_IN_PATH.fullmatch(scope["path"])
        if (offered := in_path[1] if in_path else headers.get("x-api-key")) is None:
            return compreface.Refusal(401, "Missing header: x-api-key", compreface.MISSING_KEY)
        return None if _is(offered, self.token) else compreface.Refusal(401, "Wrong API key", compreface.WRONG_KEY)


def _is(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), secret.encode())
