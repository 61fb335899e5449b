"""What a calibration returns. It holds only plain values, so that a project can store it."""

import math
from dataclasses import dataclass, replace
from typing import TypeAlias

from studio.calibration.prior import FocalPrior
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose

RIGHT_DISTANCE = 0.1
"""The share by which a pose's distance may be off and still count as right."""
SIGMAS_ACROSS = 3.92
"""The width of an interval, in standard deviations."""
Interval: TypeAlias = tuple[float, float]
"""Holds the true value with a chance of 95%."""
Rows: TypeAlias = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Parameter:
    name: str
    """fx, fy, cx, cy, or one of the camera's `term_names`."""
    value: float
    interval: Interval
    measured: bool
    """Otherwise the photos say too little, and the value is assumed."""


@dataclass(frozen=True)
class Residuals:
    pixels: Rows = ()
    """(n, 2): where points were seen."""
    errors: Rows = ()
    """(n, 2): from there to where the calibration puts them."""
    rms_px: float | None = None
    """Over all the points, of which these may be a sample. None if there are none."""


@dataclass(frozen=True)
class Stance:
    """Where the camera stands in some frame."""

    camera_from_frame: Pose
    position: tuple[float, ...]
    position_interval: tuple[Interval, ...]
    """Along x, y and z of the frame."""
    position_covariance: Rows
    """(3, 3)"""
    orientation_within: float | None = None
    """The angle from the true orientation that is not exceeded, with a chance of 95%. Older projects lack it."""


@dataclass(frozen=True)
class TargetFit:
    """One known thing in one photo."""

    name: str
    stance: Stance
    """In the object's frame."""
    residuals: Residuals
    checks: Residuals
    """Of the points that were left out of the fit."""
    bounds: Rows
    """The object's lowest and highest corner in its own frame, (2, 3)."""
    scaled: bool = True
    """Otherwise lengths are in squares of a board whose size is unknown."""
    ambiguous: bool = False
    """Whether the object looks the same in another pose."""
    weight: float = 1.0
    """1 over the number of times that this view is repeated."""
    world_from_object: Pose | None = None


@dataclass(frozen=True)
class PhotoFit:
    name: str
    targets: tuple[TargetFit, ...]
    """In the order given. Empty if nothing was found in the photo, which a warning then says."""
    lines: Residuals = Residuals()
    """Of the edges that were marked as straight."""
    world: Stance | None = None
    """In the user's world frame, if a target has a place in it."""
    turned: bool = False
    """Whether the camera was held another way up than for the first photo. Such a photo helps to measure the camera,
    which does not describe it, so it has no targets."""


@dataclass(frozen=True)
class Calibration:
    camera: Camera
    parameters: tuple[Parameter, ...]
    well_determined: bool
    """Whether the photos themselves fix the focal length. If not, `camera` is not to be used as calibrated."""
    verdict: str
    """The result in a sentence or two. If the focal length is not determined, it says so and what to do."""
    photos: tuple[PhotoFit, ...]
    rms_px: float
    profile: Rows
    """(n, 2): focal lengths in pixels, and the cost at each without `prior`, as χ² over its least."""
    error_map: Rows
    """The expected error of a projection in pixels, in equal cells that cover the photo: (rows, columns)."""
    prior: FocalPrior | None = None
    pixel_pitch: float | None = None
    """In metres, from the datasheet or EXIF."""
    warnings: tuple[str, ...] = ()

    @property
    def focal_px(self) -> float:
        return self.camera.fx

    @property
    def focal_interval_px(self) -> Interval:
        return self.parameters[0].interval

    def chance_within(self, share: float = RIGHT_DISTANCE) -> float:
        """That the focal length, and with it every distance, is off by less than this share."""
        low, high = self.focal_interval_px
        return math.erf(share / (math.log(high / low) / SIGMAS_ACROSS) / math.sqrt(2))

    def overruled(self, reason: str) -> "Calibration":
        """With a focal length that is not determined, for a reason that also says what to do."""
        parameters = (*(replace(each, measured=False) for each in self.parameters[:2]), *self.parameters[2:])
        verdict = f"The focal length is not determined. {reason}"
        return replace(self, parameters=parameters, well_determined=False, verdict=verdict)

    @property
    def source(self) -> str:
        """A phrase for where the camera came from."""
        used = [photo.name for photo in self.photos if photo.targets or photo.turned]
        origin = (used[0] if len(used) == 1 else f"{len(used)} photos") + (
            f" and {self.prior.source}" if self.prior else ""
        )
        if self.well_determined:
            return f"calibrated from {origin}"
        low, high = self.focal_interval_px
        return f"estimated from {origin}; focal length not determined ({low:.0f} to {high:.0f} px)"

    @property
    def camera_from_object(self) -> list[Pose | None]:
        """For each photo, the pose of its first target."""
        return [photo.targets[0].stance.camera_from_frame if photo.targets else None for photo in self.photos]
