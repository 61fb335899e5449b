"""What a user should know of a calibration besides its numbers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from studio.calibration.result import Calibration, PhotoFit, TargetFit
from studio.geometry.camera import Camera

STRAY = 6.0
"""A point this many times farther off than the usual one is taken for a mistake."""
FAILED_CHECK = 5.0
"""Check points may be this many times farther off than expected."""
LISTED_POINTS = 60
"""Among more points than this, which nobody clicked, stray ones are no news."""


def reviewed(calibration: Calibration) -> Calibration:
    """With its warnings, and overruled if the check points contradict it."""
    warnings = [*calibration.warnings, *_prior_warnings(calibration), *_lens_warnings(calibration.camera)]
    for photo in calibration.photos:
        warnings += _world_warnings(photo)
        for target in photo.targets:
            warnings += _target_warnings(photo, target)
            if calibration.well_determined and _fails_checks(calibration, target):
                calibration = calibration.overruled(
                    f"The check points in {photo.name} are {target.checks.rms_px:.1f} px off, far more than the fit "
                    "predicts. Look for a point that is paired wrongly, and spread the fitted points over the photo."
                )
    if repeats := sum(any(target.weight < 1 for target in photo.targets) for photo in calibration.photos):
        warnings.append(f"{repeats} photo{'s' * (repeats > 1)} repeat{'s' * (repeats == 1)} a view, which counts once.")
    return replace(calibration, warnings=tuple(dict.fromkeys(warnings)))


def _prior_warnings(calibration: Calibration) -> Iterator[str]:
    prior, (low, high) = calibration.prior, calibration.focal_interval_px
    if prior and not low * (1 - 3 * prior.doubt) < prior.focal_px < high * (1 + 3 * prior.doubt):
        yield (
            f"The {prior.source} value, {prior.focal_px:.0f} px, does not fit the photo and was set aside. "
            "The photo may have been cropped, scaled or zoomed."
        )


def _lens_warnings(camera: Camera) -> Iterator[str]:
    coarse = camera.resized(64, 48)
    pixels = coarse.pixel_grid()
    lost = np.mean(np.linalg.norm(coarse.project(coarse.directions(pixels)) - pixels, axis=2) > 0.5)
    if lost > 0.01 and not camera.fisheye:
        yield (
            f"The standard lens model folds back before the corners, and does not describe the outer {lost:.0%} of the "
            "photo or the field of view. To use that part, choose the fisheye model or add evidence there."
        )


def _target_warnings(photo: PhotoFit, target: TargetFit) -> Iterator[str]:
    if target.ambiguous:
        yield f"The pose of {target.name} is ambiguous: it looks the same in another, such as turned by 180°."
    if not target.scaled:
        yield f"The size of the squares of {target.name} is not given, so positions are in squares."
    lengths = np.linalg.norm(target.residuals.errors, axis=1)
    if len(lengths) <= LISTED_POINTS:
        for index in np.flatnonzero(lengths > STRAY * max(np.median(lengths), 1))[:3]:
            x, y = target.residuals.pixels[index]
            yield f"The point at ({x:.0f}, {y:.0f}) in {photo.name} is {lengths[index]:.0f} px off. Check it."


def _world_warnings(photo: PhotoFit) -> Iterator[str]:
    for target in photo.targets:
        if photo.world and (world := target.world_from_object):
            gap = world.apply(np.array(target.stance.position)) - photo.world.position
            if gap @ gap > 16 * (
                np.trace(target.stance.position_covariance) + np.trace(photo.world.position_covariance)
            ):
                yield (
                    f"In {photo.name}, the place given for {target.name} puts the camera {np.linalg.norm(gap):.2f} m "
                    "from where a surer object puts it. Check their places in the world."
                )


def _fails_checks(calibration: Calibration, target: TargetFit) -> bool:
    if not target.checks.pixels:
        return False
    expected, camera = np.array(calibration.error_map), calibration.camera
    cells = (np.array(target.checks.pixels) + 0.5)[:, ::-1] / [camera.height, camera.width] * expected.shape
    rows, columns = np.clip(cells.astype(int), 0, np.subtract(expected.shape, 1)).T
    allowed = FAILED_CHECK * np.hypot(expected[rows, columns], max(target.residuals.rms_px or 0, 1.5))
    return bool(np.median(np.linalg.norm(target.checks.errors, axis=1) / allowed) > 1)
