"""A camera's place in a venue, from one of its photos. Such a camera is there already, so it is marked as fixed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from studio.calibration.result import Calibration, Rows, Stance
from studio.coverage.layout import PlacedCamera
from studio.formats.photo import Photo
from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.pairs import PointPair, pair_arrays, pair_residuals
from studio.geometry.pose import Pose, camera_centre
from studio.operations.inputs import (
    CameraLike,
    MaskLike,
    MeshLike,
    PathLike,
    PhotoLike,
    PoseLike,
    as_pose,
    camera_for,
    load_mesh,
    load_photo,
)
from studio.pose.pnp import FEWEST_PAIRS, pose_from_pairs
from studio.pose.result import TRUSTED
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress

if TYPE_CHECKING:
    from studio.calibration.observations import Observations
    from studio.operations.estimate import Estimate

WORST_MISS = 0.02
"""As a share of the photo's diagonal. Points picked on a scan miss by less; a pair that misses by more is a mistake."""
WORST_SIGMA = 0.15
"""As a share of the camera's distance from the points."""


@dataclass(frozen=True)
class Placement:
    placed: PlacedCamera
    rms_px: float | None
    """None for an object seen through a known lens, whose fit has a confidence in its place."""
    position_sigma: float | None
    """The root mean square error to expect of the position, in metres, if the venue's points or object are exact."""
    residuals: Rows = ()
    """(n, 2): from each pair's pixel to where the camera puts its point."""
    calibration: Calibration | None = None
    """What gave the lens, if none was given."""
    confidence: float | None = None


def place_by_pairs(
    photo: PhotoLike,
    pairs: Sequence[PointPair],
    *,
    camera: CameraLike | None = None,
    name: str = "Camera",
    progress: Progress = SILENT,
) -> Placement:
    """From points in the venue's frame and their pixels. With no `camera`, the pairs must fix the lens too."""
    from studio.calibration.points import pair_sight
    from studio.operations.calibrate import calibrate
    from studio.operations.segment import checked_prompt

    height, width = load_photo(photo).pixels.shape[:2]
    points, pixels = pair_arrays(pairs)
    if len(pairs) < FEWEST_PAIRS or not np.isfinite(points).all():
        raise StudioError(f"Placing a camera takes at least {FEWEST_PAIRS} point pairs, and better 8 or more.")
    checked_prompt(None, pixels.tolist(), (), width, height)
    progress.report("Placing the camera")
    if camera is None:
        calibration = calibrate(photo, pairs=pairs, world_from_object=np.eye(4), progress=progress)
        found = place_by_calibration(calibration, name=name)
    else:
        lens, source = camera_for(load_photo(photo), camera)
        camera_from_venue, sigma = _fitted(lens, pose_from_pairs(pairs, lens), pair_sight(pairs, lens).observations)
        source = f"placed by {len(pairs)} point pairs in {_title(photo)}; lens: {source}"
        found = Placement(PlacedCamera(name, lens, camera_from_venue.inverse(), fixed=True, source=source), None, sigma)
    lens, pose = found.placed.camera, found.placed.venue_from_camera
    if _misses(pairs, lens, pose.inverse()).max() > WORST_MISS:
        raise StudioError(_disagreement(pairs, lens))
    if (found.position_sigma or 0) > WORST_SIGMA * np.linalg.norm(points - pose.translation, axis=1).mean():
        raise StudioError("These pairs do not fix the camera's place. Add some across the photo, both near and far.")
    residuals = pair_residuals(pairs, lens, pose.inverse())
    rms = float(np.sqrt((residuals**2).sum(1).mean()))
    return replace(found, rms_px=rms, residuals=tuple(map(tuple, residuals.tolist())))


def place_by_object(
    photo: PhotoLike,
    mesh: MeshLike,
    venue_from_object: PoseLike,
    *,
    unit: str | None = None,
    box: Sequence[float] | None = None,
    mask: MaskLike | None = None,
    camera: CameraLike | None = None,
    name: str = "Camera",
    weights: PathLike | None = None,
    progress: Progress = SILENT,
) -> Placement:
    """From an object that stands in the venue, marked by a `box` or a `mask`. With no `camera`, it gives the lens."""
    from studio.operations.calibrate import calibrate
    from studio.operations.estimate import estimate
    from studio.operations.loaded import symmetries_of

    standing, shape = as_pose(venue_from_object), load_mesh(mesh, unit)
    symmetries = symmetries_of(shape)
    if symmetries.discrete or symmetries.axes:
        raise StudioError(
            f"{_title(mesh)} looks the same from several sides, so it cannot tell where the camera stands. "
            "Use another object, or point pairs."
        )
    if camera is None:
        calibration = calibrate(
            photo,
            mesh=mesh,
            unit=unit,
            box=box,
            mask=mask,
            world_from_object=standing,
            weights=weights,
            progress=progress,
        )
        return place_by_calibration(calibration, name=name)
    found = estimate(photo, mesh, unit=unit, camera=camera, box=box, mask=mask, weights=weights, progress=progress)
    if found.confidence < TRUSTED:
        raise StudioError(
            f"{_title(mesh)} does not match {_title(photo)} well enough to place the camera "
            f"(confidence {found.confidence:.2f}). Check the mesh, the box and the lens, or use point pairs."
        )
    source = f"placed by {_title(mesh)} in {_title(photo)}; lens: {found.camera_source}"
    placed = PlacedCamera(name, found.camera, standing @ found.camera_from_object.inverse(), fixed=True, source=source)
    return Placement(
        placed, None, _object_sigma(load_photo(photo), shape, found, progress), confidence=found.confidence
    )


def place_by_calibration(calibration: Calibration, photo: int = 0, *, name: str = "Camera") -> Placement:
    """The camera of the calibration's photo with this index. The calibration's world frame must be the venue's."""
    fit = calibration.photos[photo]
    if not calibration.well_determined:
        raise StudioError(f"The camera cannot be placed without its lens. {calibration.verdict} Or give the lens.")
    if fit.world is None:
        raise StudioError(f"Nothing in {fit.name} has a place in the world, so its camera has none in the venue.")
    if all(target.ambiguous for target in fit.targets if target.world_from_object):
        raise StudioError(f"What {fit.name} shows looks the same from another place. Add pairs at other depths.")
    source = f"placed by {fit.name}; lens: {calibration.source}"
    placed = PlacedCamera(name, calibration.camera, fit.world.camera_from_frame.inverse(), fixed=True, source=source)
    return Placement(placed, calibration.rms_px, _sigma(fit.world), calibration=calibration)


def _sigma(stance: Stance) -> float:
    return float(np.sqrt(np.trace(np.array(stance.position_covariance))))


def _fitted(camera: Camera, start: Pose, seen: "Observations") -> tuple[Pose, float]:
    """The pose that fits best through a known lens, and the root mean square error of the camera's position."""
    from studio.calibration.fitting import bundled, fit, held_lens, poses_of, with_measured_noise

    problem, bundle = bundled(camera, [start], [seen])
    for _ in range(2):
        problem = with_measured_noise(problem, bundle)
        bundle, left = fit(problem, bundle, held_lens(camera))
    nudge, own = 1e-6, slice(bundle.starts[0], None)
    places = [camera_centre(bundle.moved(nudge * step).poses[0]) for step in np.eye(bundle.starts[-1])[own, None]]
    by_step = (np.array(places) - camera_centre(bundle.poses[0])).T / nudge
    covariance = by_step @ np.linalg.solve(left.hessian[0, own, own], by_step.T)
    return poses_of(problem, bundle)[0], float(np.sqrt(np.trace(covariance)))


def _object_sigma(photo: Photo, mesh: Mesh, found: "Estimate", progress: Progress) -> float | None:
    """The spread of a fit to the mesh's edges and pattern, and how far that fit puts the camera from the estimate's.

    None if too little of them is found.
    """
    from studio.calibration.meshes import MeshSight
    from studio.operations.loaded import estimator_for
    from studio.pose.search import NO_HINTS

    sight = MeshSight(estimator_for(mesh), photo.pixels, found.mask, NO_HINTS, None, progress)
    pose = found.camera_from_object
    for stage in range(sight.stages):
        try:
            seen = sight.measure(found.camera, pose, stage)
        except StudioError:
            return None
        pose, sigma = _fitted(found.camera, pose, seen)
    return float(np.hypot(sigma, np.linalg.norm(camera_centre(pose) - camera_centre(found.camera_from_object))))


def _misses(pairs: Sequence[PointPair], camera: Camera, camera_from_venue: Pose) -> Floats:
    """(n,), as shares of the diagonal. A point behind the camera misses by a whole one."""
    points, pixels = pair_arrays(pairs)
    ahead = (camera_from_venue.apply(points) * camera.directions(pixels)).sum(1) > 0
    lengths = np.linalg.norm(pair_residuals(pairs, camera, camera_from_venue), axis=1)
    return np.where(ahead, lengths / np.hypot(camera.width, camera.height), 1)


def _disagreement(pairs: Sequence[PointPair], camera: Camera) -> str:
    """Names the one pair without which the rest agree, if there is such a one."""
    rests = [[*pairs[:index], *pairs[index + 1 :]] for index in range(len(pairs))] * (len(pairs) > FEWEST_PAIRS + 1)
    misses = [_misses(rest, camera, pose_from_pairs(rest, camera)).max() for rest in rests]
    if misses and min(misses) < WORST_MISS:
        return f"Pair {np.argmin(misses) + 1} does not agree with the others. Correct it or remove it."
    return "These pairs do not agree on one camera. Check that each joins the same spot, and check the lens."


def _title(given: PhotoLike | MeshLike) -> str:
    if isinstance(given, Photo | np.ndarray):
        return "a photo"
    return Path(given).name if isinstance(given, str | Path) else "the object"
