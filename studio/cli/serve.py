"""The command that serves a venue to phones."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from rich.console import Console
from typer import Argument, Option, Typer

import studio
from studio.cli.options import Json, Networks
from studio.cli.terminal import progress_bar, say, show
from studio.runtime.progress import SILENT, Progress

commands = Typer()


class _Announcer(Progress):
    """A bar while the models load, and then the address."""

    def __init__(self, loading: ExitStack, as_json: bool) -> None:
        self._loading, self._bar, self._as_json = loading, loading.enter_context(progress_bar()), as_json

    def report(self, stage: str, fraction: float | None = None) -> None:
        self._bar.report(stage, fraction)

    def preview(self, value: object) -> None:
        from studio.web.address import Address

        if not isinstance(value, Address):
            return
        self._loading.close()
        self._bar = SILENT
        console = Console(stderr=True)
        if not console.options.ascii_only:
            # Two rows of modules to a line, and light ones as ink, which also suits a dark terminal with no colours.
            rows = (2 * ~value.qr[:-1:2] + ~value.qr[1::2]).tolist()
            drawn = "\n".join("".join(" ▄▀█"[cell] for cell in row) for row in rows)
            console.print(drawn, style="#ffffff on #000000", soft_wrap=True)
        if value.local:
            say("Only this computer can open the page. For phones, add --host 0.0.0.0.")
        elif not value.secure:
            say("Phones can send photos, unencrypted. The live camera needs HTTPS: add --certificate and --key.")
        say("Ctrl-C stops the server.")
        show({"url": value.url, "secure": value.secure}, f"Serving at {value.url}", as_json=self._as_json)
        sys.stdout.flush()


@commands.command()
def serve(
    project: Annotated[Path, Argument(metavar="PROJECT", help="A .studio file with a venue and landmarks.")],
    port: Annotated[int, Option(metavar="N", help="0 takes a free one.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="0.0.0.0 opens it to the network, for those who have the QR code's token.")
    ] = "127.0.0.1",
    certificate: Annotated[
        Path | None, Option(metavar="PEM", help="Serve HTTPS, which a phone's live camera needs.")
    ] = None,
    key: Annotated[Path | None, Option(metavar="PEM", help="The certificate's private key.")] = None,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="The address for the QR code, as of a certificate or a proxy.")
    ] = None,
    networks: Networks = None,
    as_json: Json = False,
) -> None:
    """Serve the page on which visitors see where they stand, until Ctrl-C."""
    settings = {"port": port, "host": host, "certificate": certificate, "key": key, "url": url, "networks": networks}
    try:
        with ExitStack() as loading:
            studio.serve(project, **settings, progress=_Announcer(loading, as_json))
    except KeyboardInterrupt:
        say("Stopped.")
