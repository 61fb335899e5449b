"""Receiving photos, into memory only and within the limits."""

import asyncio
import sys
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from starlette.datastructures import Headers, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from studio.web.limits import Limits, Refusal, busy

FIELDS = 8
FIELD_BYTES = 4096


@dataclass(frozen=True)
class Upload:
    photo: bytes = field(repr=False)
    memory: str | None
    """From an earlier answer."""


class _FormInMemory(MultiPartParser):
    # Only a file that is larger than this would be moved to the disk.
    spool_max_size = sys.maxsize

    def __init__(self, headers: Headers, chunks: AsyncGenerator[bytes, None]) -> None:
        super().__init__(headers, self._whole(chunks), max_files=1, max_fields=FIELDS, max_part_size=FIELD_BYTES)
        self._ended = False

    def on_end(self) -> None:
        self._ended = True

    async def _whole(self, chunks: AsyncGenerator[bytes, None]) -> AsyncGenerator[bytes, None]:
        async for chunk in chunks:
            yield chunk
        if not self._ended:
            raise MultiPartException("The form is cut off.")


class Intake:
    """Counts the bytes that requests hold. It is used on the event loop's thread only."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._held: dict[object, int] = {}

    @asynccontextmanager
    async def received(self, request: Request) -> AsyncIterator[Upload]:
        """The request's photo, which counts as held until the block ends."""
        self._check_room(0, int(request.headers.get("content-length", 0)))
        claim = object()
        self._held[claim] = 0
        try:
            yield await self._parsed(request, claim)
        finally:
            del self._held[claim]

    def _check_room(self, had: int, more: int) -> None:
        if had + more > self._limits.upload_bytes:
            raise Refusal(413, "too_large", f"The photo is larger than {self._limits.upload_bytes / 1e6:g} MB.")
        if sum(self._held.values()) + more > self._limits.held_bytes:
            raise busy()

    async def _chunks(self, request: Request, claim: object) -> AsyncGenerator[bytes, None]:
        # What has arrived counts, and not what was announced, so that a silent sender keeps nobody out.
        stream = request.stream()
        while chunk := await asyncio.wait_for(anext(stream), self._limits.silence):
            self._check_room(self._held[claim], len(chunk))
            self._held[claim] += len(chunk)
            yield chunk

    async def _parsed(self, request: Request, claim: object) -> Upload:
        if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            raise _malformed()
        parser = _FormInMemory(request.headers, self._chunks(request, claim))
        try:
            async with asyncio.timeout(self._limits.upload_seconds):
                form = await parser.parse()
        except TimeoutError:
            raise Refusal(408, "too_slow", "The photo took too long to arrive. Check your connection.") from None
        except (MultiPartException, ClientDisconnect):
            raise _malformed() from None
        try:
            photo, memory = form.get("photo"), form.get("memory")
            if not isinstance(photo, UploadFile):
                raise _malformed()
            return Upload(await photo.read(), memory if memory and isinstance(memory, str) else None)
        finally:
            await form.close()


def _malformed() -> Refusal:
    return Refusal(400, "bad_request", "Send one picture file, as the field 'photo' of a multipart form.")
