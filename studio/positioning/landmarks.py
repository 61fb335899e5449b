"""Known objects that stand in a venue, and the signs that a visitor's phone shows at them."""

from dataclasses import dataclass

from studio.geometry.pose import Pose


@dataclass(frozen=True)
class Sign:
    """A label in 3D, with an arrow if it points somewhere."""

    text: str
    corner: int = 7
    """Of the landmark's box, from 0 for − − − to 7 for + + +, as signs of the object's x, y and z."""
    towards: tuple[float, float, float] | None = None
    """The place in the venue that its arrow points to."""


@dataclass(frozen=True)
class Landmark:
    name: str
    venue_from_object: Pose
    signs: tuple[Sign, ...] = ()
    shift_doubt: float = 0.005
    """How far the real object may stand from `venue_from_object`: one standard deviation along each axis, in metres."""
    turn_doubt: float = 0.005
    """Likewise about each axis, in radians."""
