"""Where phones find the server."""

import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address
from urllib.parse import urlsplit

import numpy as np
import psutil
import segno

from studio.geometry.arrays import Mask
from studio.runtime.errors import StudioError

OWN_HOSTS = ("127.0.0.1", "localhost", "::1")
"""The only ones that are served without a token."""
EVERY_NETWORK = ("0.0.0.0", "::")
LONGEST_URL = 500


@dataclass(frozen=True, eq=False)
class Address:
    url: str
    """With the token, if one is needed, after the # that browsers send to nobody."""
    qr: Mask
    """(n, n): the dark modules of the url's QR code, with its quiet border."""
    secure: bool
    """Whether it is HTTPS, which a phone needs for the live camera."""
    local: bool = False
    """Whether only this computer can reach it."""

    @staticmethod
    def of(base: str, token: str | None) -> "Address":
        url = base.rstrip("/") + "/" + (f"#token={token}" if token else "")
        qr = np.array(list(segno.make_qr(url).matrix_iter()), bool)
        return Address(url, qr, urlsplit(url).scheme == "https", urlsplit(url).hostname in OWN_HOSTS)


def check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or len(url) > LONGEST_URL or set(url) & set("?#@ "):
        raise StudioError(f"The address for phones must be like https://tour.example.org:8000, not '{url}'.")


def shown_host(host: str) -> str:
    """As a URL spells it. For every network, this computer's address in the one that phones are likeliest to share."""
    if host not in EVERY_NETWORK:
        return f"[{host}]" if ":" in host else host
    links = psutil.net_if_stats()
    live = [entries for name, entries in psutil.net_if_addrs().items() if name in links and links[name].isup]
    return likeliest(entry.address for entries in live for entry in entries if entry.family == socket.AF_INET)


def likeliest(addresses: Iterable[str]) -> str:
    """Of IPv4 addresses. Wireless routers mostly hand out 192.168 and 10, and containers take 172."""
    usable = [each for each in map(IPv4Address, addresses) if not (each.is_loopback or each.is_link_local)]
    if not usable:
        raise StudioError("This computer is in no network that phones could reach. Connect it to one.")
    return str(min(usable, key=lambda each: (not each.is_private, {192: 0, 10: 1}.get(each.packed[0], 2))))
