"""What the user points at."""

from dataclasses import dataclass

from studio.geometry.box import Box


@dataclass(frozen=True)
class Prompt:
    """A box around the object, and (x, y) clicks on it and off it, in photo pixels."""

    box: Box | None = None
    include: tuple[tuple[float, float], ...] = ()
    exclude: tuple[tuple[float, float], ...] = ()
