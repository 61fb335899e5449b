"""What the cameras are to achieve."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from studio.coverage.venue import Outline


class Level(NamedTuple):
    name: str
    density: float
    """In pixels per metre."""


DORI = (Level("Detect", 25), Level("Observe", 62.5), Level("Recognise", 125), Level("Identify", 250))


@dataclass(frozen=True)
class Requirement:
    """A voxel meets it if all of these hold."""

    cameras: int = 1
    """At least this many see it, each with `density` or more."""
    density: float = 25.0
    """In pixels per metre."""
    angle: float | None = None
    """Two of those cameras' rays cross at this angle or more, in radians from 0 to a right angle."""
    error: float | None = None
    """The expected triangulation error is at most this, in metres."""


@dataclass(frozen=True)
class Zone:
    name: str
    outline: Outline
    requirement: Requirement = Requirement()
    height: float | None = None
    """Above the floor, in place of the goals' own."""


@dataclass(frozen=True)
class Mount:
    """Where a camera may go: a pole (one corner), a rail (two or more), or a closed area."""

    name: str
    outline: Outline
    z: float
    closed: bool = False


@dataclass(frozen=True)
class Goals:
    zones: tuple[Zone, ...] = ()
    requirement: Requirement | None = Requirement()
    """For the floor that lies in no zone. None leaves that floor out."""
    height: float = 1.5
    """Above the floor: where requirements are checked."""
    levels: tuple[Level, ...] = DORI
    pixel_noise: float = 1.0
    """Of a point's place in a picture, for the triangulation error."""
    mounts: tuple[Mount, ...] = ()
    """If there are any, suggested cameras go only there."""

    @property
    def for_phones(self) -> "Goals":
        """Some floor always counts, and at the goals' own height: a zone's is that of what its cameras watch."""
        zones = tuple(replace(zone, height=None) for zone in self.zones)
        return replace(self, zones=zones) if zones else replace(self, requirement=Requirement())
