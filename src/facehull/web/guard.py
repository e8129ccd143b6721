"""What every request must pass before the app sees it: Host, Origin, the token and the size limit."""

import re
import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_JSON_BYTES = 1_000_000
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
    port: int
    max_upload: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        is_upload = headers.get("content-type", "").lower().startswith("multipart/form-data")
        limit, received = self.max_upload if is_upload else min(self.max_upload, MAX_JSON_BYTES), 0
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
        refusal = self._refusal(scope, headers) or (
            too_large if declared.isdecimal() and int(declared) > limit else None
        )
        app = JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers) if refusal else self.app
        await app(scope, counted_receive, guarded_send)

    def _refusal(self, scope: Scope, headers: Headers) -> HTTPException | None:
        hosts = [f"{name}:{self.port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]
        if headers.get("host", "").lower() not in hosts:
            return HTTPException(400, f"the Host header must be {' or '.join(hosts)}")
        if headers.get("origin") not in (None, *(f"http://{host}" for host in hosts)):
            return HTTPException(403, "requests from other sites are refused")
        if not self._is_let_in(scope, headers):
            cause = "send the token from the start-up link as 'Authorization: Bearer TOKEN'"
            return HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_let_in(self, scope: Scope, headers: Headers) -> bool:
        path, (scheme, _, offered) = scope["path"], headers.get("authorization", "").partition(" ")
        if path in ("/", "/docs") or path.startswith("/static/"):
            return True
        if scheme.lower() == "bearer":
            return secrets.compare_digest(offered.encode(), self.token.encode())
        key = QueryParams(scope["query_string"]).get("key", "")
        is_media = scope["method"] == "GET" and _MEDIA.fullmatch(path)
        return bool(is_media) and secrets.compare_digest(key.encode(), self.media_key.encode())
