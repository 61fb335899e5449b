"""Each feature as requests to `studio serve` on loopback. The figures include the process that plays the phones."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from phones import ask, connected, served

from suite.measuring import stopwatch

BUSY_SECONDS = 0.4
"""How long a phone that is turned away waits before it asks again."""


def _page(client, url, _):
    answers = [client.get(url + path) for path in ("", "api/venue")]
    return "<html" in answers[0].text and answers[1].json()["name"] == "Museum"


def _position(client, url, photo):
    while (asked := ask(client, url + "api/locate", photo.read_bytes()))[0].startswith("429"):
        time.sleep(BUSY_SECONDS)
    return [row[3] for row in asked[1]["venue_from_camera"][:3]]


CASES = {
    "locate": ("photo.jpg", _position, list),
    "serve": ("photo.jpg", _page, all),
    "page": ("photos/*", _page, all),
    "phones": ("photos/*", _position, list),
}
"""The photos, of which each has a phone; what a phone does; and the answer from theirs."""


@contextmanager
def runner(name: str) -> Iterator:
    """One server answers all the cases, as their projects are alike."""
    pattern, visit, gather = CASES[name]
    servers = []

    def run(case, span):
        photos = list(case.folder.glob(pattern))
        clients = [stack.enter_context(connected()) for _ in photos]
        with ExitStack() as timing, ThreadPoolExecutor(len(photos)) as phones:
            if name == "serve":
                timing.enter_context(stopwatch(span))
            if not servers:
                servers.append(stack.enter_context(served(case.project))[1].removesuffix("api/locate"))
            if name != "serve":
                timing.enter_context(stopwatch(span))
            return gather(phones.map(visit, clients, servers * len(photos), photos))

    with ExitStack() as stack:
        yield run
