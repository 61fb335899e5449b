"""What stands before every request: who may ask, the headers of each answer, and refusals that reach the sender."""

import asyncio
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from studio.web.address import OWN_HOSTS
from studio.web.limits import Refusal

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(self), microphone=(), geolocation=()",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
HEADERS_BY_STATUS = {401: {"WWW-Authenticate": "Bearer"}, 408: {"Connection": "close"}, 429: {"Retry-After": "1"}}
LINGER = 3.0
"""Seconds for which the rest of a refused upload is read and dropped."""


def refused(refusal: Refusal) -> JSONResponse:
    """With the keys of an answer that has no position."""
    unknown = dict.fromkeys(("voxel", "venue_from_camera", "position_sigma"))
    content = {"outcome": refusal.outcome, "message": str(refusal)} | unknown
    return JSONResponse(content, refusal.status, HEADERS_BY_STATUS.get(refusal.status))


@dataclass(frozen=True, repr=False)
class Guard:
    app: ASGIApp
    token: str | None
    """With none, only this computer's own programs and the page itself are served."""
    public: frozenset[str]
    """The paths that are the same for every venue, and so need no token."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = _Exchange(receive, send)
        refusal = self._refusal(scope)
        await (refused(refusal) if refusal else self.app)(scope, exchange.receive, exchange.send)

    def _refusal(self, scope: Scope) -> Refusal | None:
        headers, public = Headers(scope=scope), scope["path"] in self.public
        if self.token:
            given = headers.get("authorization", "").encode()
            if public or secrets.compare_digest(given, f"Bearer {self.token}".encode()):
                return None
            return Refusal(401, "no_token", "Scan the venue's QR code to use this page. An older code stops working.")
        # Another site can point its own name at this computer, or have the browser post here.
        host, origin = headers.get("host", ""), headers.get("origin")
        if (
            re.sub(r":\d+$", "", host).strip("[]").lower() not in OWN_HOSTS
            or origin not in (None, f"{scope['scheme']}://{host}")
            or not (public or headers.get("sec-fetch-site") in (None, "none", "same-origin"))
            or any(name in headers for name in ("forwarded", "x-forwarded-for"))
        ):
            return Refusal(403, "foreign", "This server answers only its own page, on the computer that runs it.")
        return None


class _Exchange:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send, self._arrived = receive, send, False

    async def receive(self) -> Message:
        message = await self._receive()
        self._arrived = not message.get("more_body")
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(HEADERS)
        elif not self._arrived and not message.get("more_body"):
            # Closing on a sender who is still writing resets the connection, and the answer is lost.
            await self._send({**message, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(LINGER):
                    while not self._arrived:
                        await self.receive()
            message = {"type": "http.response.body"}
        await self._send(message)
