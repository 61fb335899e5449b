"""What the server takes at most, and how it says no."""

from dataclasses import dataclass

from studio.formats.photo import MOST_DECODED


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 25_000_000
    """Of one request."""
    held_bytes: int = 150_000_000
    """Of all requests that are arriving, waiting or being located."""
    pixels: int = MOST_DECODED
    queue: int = 6
    """Photos that wait or are being located."""
    connections: int = 400
    silence: float = 10.0
    """Seconds that an upload may stall, or a connection take to bring a request."""
    upload_seconds: float = 60.0


class Refusal(Exception):
    """An answer with no position. Its message is for the visitor, and names nothing on this computer."""

    def __init__(self, status: int, outcome: str, message: str) -> None:
        super().__init__(message)
        self.status, self.outcome = status, outcome


def busy() -> Refusal:
    return Refusal(429, "busy", "Many people are asking just now. Try again in a moment.")
