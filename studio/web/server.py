"""Serving a project's venue to phones."""

import secrets
from contextlib import closing
from functools import partial
from pathlib import Path

from studio.operations.inputs import PathLike
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress
from studio.web.address import OWN_HOSTS, Address, check_url, shown_host
from studio.web.limits import Limits

SERVING = "Serving phones"
POLL_INTERVAL = 0.1


def serve(
    project: PathLike,
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    certificate: PathLike | None = None,
    key: PathLike | None = None,
    url: str | None = None,
    networks: PathLike | None = None,
    limits: Limits | None = None,
    progress: Progress = SILENT,
) -> None:
    """Serve the project as it is now until `progress` cancels, and preview an `Address` once it answers.

    Port 0 takes a free one. `url` is the address that phones use, where a certificate's name or a proxy makes it
    another than `host` and `port`. With it, or on a `host` other than loopback, requests need the address's token.
    All photos are located on the calling thread.
    """
    from studio.web.listening import answering, check_certificate, open_port

    limits = limits or Limits()
    pair = Path(certificate) if certificate else None, Path(key) if key else None
    check_certificate(*pair)
    if url is not None:
        check_url(url)
    # A port in use is told before the models load, and it opens only once photos can be answered.
    open_port(host, port).close()
    name = None if url else shown_host(host)
    token = None if host in OWN_HOSTS and url is None else secrets.token_urlsafe(16)
    progress.report("Loading the venue and its landmarks")

    from studio.operations.locating import Locator
    from studio.web.answers import answer, venue_json
    from studio.web.app import make_app
    from studio.web.desk import Desk

    locator = Locator(project, networks=networks, progress=progress)
    desk = Desk(partial(answer, locator, limits), limits.queue)
    app = make_app(venue_json(locator, limits), desk, token, limits)
    with open_port(host, port) as opened:
        address = Address.of(url or f"http{'s' * bool(certificate)}://{name}:{opened.getsockname()[1]}", token)
        with answering(app, opened, *pair, limits) as thread, closing(desk):
            if thread.is_alive():
                progress.preview(address)
            while thread.is_alive():
                progress.report(SERVING)
                desk.attend(POLL_INTERVAL)
    raise StudioError("The server stopped by itself. Start it again.")
