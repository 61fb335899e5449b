"""A calibrated camera with the poses of its photos, as every camera writer takes it."""

from dataclasses import dataclass, field
from typing import Any

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose

NOT_CALIBRATED = "NOT CALIBRATED"
CORNER_ORIGIN = 0.5
"""What to add to a pixel coordinate for a format that counts from the picture's corner, not from a pixel's centre."""
OPENCV_CONVENTIONS = (
    "camera_from_frame = [R|t] takes points from the named frame to the camera's: x right, y down, z forward. "
    "P = K [R|t] leaves out the distortion. K is in pixels, and the centre of the top-left pixel is (0, 0)."
)
INTERVAL_CONVENTIONS = (
    "An interval holds the true value with a chance of 95%. "
    "With that chance too, the true orientation is less than orientation_within away, in radians."
)


@dataclass(frozen=True)
class Placed:
    """Where one photo was taken from."""

    photo: str
    camera_from_frame: Pose
    target: str | None
    """The object whose frame it is, or None for the user's world."""
    scaled: bool
    ambiguous: bool
    position_interval: tuple[tuple[float, float], ...] = ()
    """Of the camera, along x, y and z of the frame."""
    orientation_within: float | None = None

    @property
    def frame(self) -> str:
        return "world" if self.target is None else f"object: {self.target}"

    @property
    def unit(self) -> str:
        return "metres" if self.scaled else "board squares"


@dataclass(frozen=True)
class Rig:
    camera: Camera
    views: tuple[Placed, ...]
    """Those in the world's frame come first."""
    status: str
    """Starts with NOT_CALIBRATED if the camera is not to be trusted."""
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """By the parameter's name."""

    def projection(self, view: Placed) -> Floats:
        """P, (3, 4)."""
        return self.camera.matrix @ view.camera_from_frame.matrix[:3]

    def described(self, view: Placed) -> dict[str, Any]:
        """A pose with all that is needed to read it, under OPENCV_CONVENTIONS."""
        return {
            "photo": view.photo,
            "frame": view.frame,
            "unit": view.unit,
            "ambiguous": view.ambiguous,
            "camera_from_frame": view.camera_from_frame.matrix.tolist(),
            "P": self.projection(view).tolist(),
        }

    def scene(self, *, ambiguous: bool = False, unscaled: bool = True) -> tuple[list[Placed], list[str]]:
        """The views that share one frame and unit, and sentences that name these and the views left out.

        `ambiguous` and `unscaled` say whether the format can hold such poses.
        """
        kept: list[Placed] = []
        notes = []
        for view in self.views:
            if view.ambiguous and not ambiguous:
                notes.append(f"{view.photo} is left out: its pose is ambiguous, as the object looks the same turned.")
            elif not (view.scaled or unscaled):
                notes.append(f"{view.photo} is left out: the size of the board's squares is unknown.")
            elif kept and (view.target, view.scaled) != (kept[0].target, kept[0].scaled):
                notes.append(f"{view.photo} is left out: its pose is known only in another frame ({view.frame}).")
            else:
                kept.append(view)
        first = f"Frame: {kept[0].frame}. Unit: {kept[0].unit}." if kept else "This file holds no pose."
        return kept, [one_line(note) for note in (first, *notes)]


def camera_fields(camera: Camera) -> dict[str, Any]:
    """BOP's camera.json, with `distortion`, and `fisheye` if it is one."""
    fields = {name: getattr(camera, name) for name in ("fx", "fy", "cx", "cy", "width", "height", "distortion")}
    return fields | ({"fisheye": True} if camera.fisheye else {})


def opencv_terms(camera: Camera) -> tuple[str, list[float]]:
    """ROS's name for the lens model, and its 4, 5 or 8 coefficients."""
    terms = camera.terms.tolist()
    if camera.fisheye:
        return "equidistant", terms
    return ("rational_polynomial", terms) if any(terms[5:]) else ("plumb_bob", terms[:5])


def one_line(text: str) -> str:
    """So that a user's name cannot end a comment or a record."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
