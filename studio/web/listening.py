"""The socket, the certificate, and uvicorn on a thread of its own."""

import asyncio
import errno
import logging
import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from studio.formats.failures import reading
from studio.runtime.errors import StudioError
from studio.web.limits import Limits

LAST_ANSWERS = 0.5
"""Seconds that answers under way get when the server stops."""


def open_port(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise StudioError(f"A port is a number from 0 to 65535, not {port}.")
    if not host:
        raise StudioError("The host is empty. Give an address of this computer, or 0.0.0.0 for all of them.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, ValueError, TypeError) as error:
        cause = {
            errno.EADDRINUSE: "it is in use. Choose another port, or stop the program that has it",
            errno.EACCES: "that is not permitted. Choose a port above 1023",
        }.get(getattr(error, "errno", 0), "that is not an address of this computer")
        raise StudioError(f"Cannot serve on port {port} of {host}: {cause}.") from error


def check_certificate(certificate: Path | None, key: Path | None) -> None:
    """With no `key`, the certificate's file must hold it too."""
    if certificate is None:
        if key is not None:
            raise StudioError(f"The key {key} needs its certificate. Give both.")
        return

    def locked() -> NoReturn:
        raise StudioError(f"The key in {key or certificate} has a passphrase. Give a copy that has none.")

    for path, content in ((certificate, "certificate"), (key or certificate, "private key")):
        with reading(path):
            if f"{content.upper()}-----".encode() not in path.read_bytes():
                raise StudioError(f"it holds no {content} in PEM format")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, locked)
    except ssl.SSLError as error:
        foreign = error.reason in ("KEY_VALUES_MISMATCH", "KEY_TYPE_MISMATCH", "NO_CERTIFICATE_ASSIGNED")
        cause = "the key belongs to another certificate" if foreign else "one of them is damaged, or too weak"
        raise StudioError(f"Cannot use {certificate} with the key in {key or certificate}: {cause}.") from error


@contextmanager
def answering(
    app: ASGIApp, port: socket.socket, certificate: Path | None, key: Path | None, limits: Limits
) -> Iterator[threading.Thread]:
    """Serves while the block runs, on the thread that it yields."""
    config = uvicorn.Config(
        app,
        http=_bounded(limits),
        ws="none",
        loop="asyncio",
        lifespan="off",
        interface="asgi3",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ssl_certfile=certificate,
        ssl_keyfile=key,
    )
    server = uvicorn.Server(config)
    # A malformed form is the sender's to hear of, and not the terminal's.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)

    async def run() -> None:
        serving = asyncio.create_task(server.serve([port]))
        while not server.should_exit and not serving.done():
            await asyncio.wait([serving], timeout=LAST_ANSWERS / 5)
        # Uvicorn would wait for every upload, however slow.
        while not (await asyncio.wait([serving], timeout=LAST_ANSWERS))[0]:
            for connection in list(server.server_state.connections):
                connection.transport.abort()
        serving.result()

    thread = threading.Thread(target=lambda: asyncio.run(run()), name="web", daemon=True)
    thread.start()
    try:
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        yield thread
    finally:
        server.should_exit = True
        thread.join(6 * LAST_ANSWERS)


def _bounded(limits: Limits) -> type[asyncio.Protocol]:
    class Bounded(H11Protocol):
        """Uvicorn by itself keeps any number of connections that never finish a request's headers."""

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._watch = self.loop.call_later(limits.silence, self._check, None)
            if len(self.connections) > limits.connections:
                transport.abort()

        def connection_lost(self, exc: Exception | None) -> None:
            self._watch.cancel()
            super().connection_lost(exc)

        def _check(self, answered: object) -> None:
            """`answered` is the request that had its answer at the last check."""
            if self.cycle is answered:
                self.transport.abort()
            else:
                answered = self.cycle if self.cycle.response_complete else None
                self._watch = self.loop.call_later(limits.silence, self._check, answered)

    return Bounded
