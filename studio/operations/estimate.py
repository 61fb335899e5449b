"""The main job: the pose of a mesh in a photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from studio.geometry.arrays import Mask
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, camera_centre
from studio.operations.inputs import (
    CameraLike,
    MaskLike,
    MeshLike,
    PathLike,
    PhotoLike,
    choose_camera,
    load_mask,
    load_mesh,
    load_photo,
)
from studio.operations.loaded import estimator_for
from studio.operations.segment import Points, checked_prompt, segment
from studio.pose.result import Fit, Step
from studio.runtime.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class Estimate(Fit):
    """The best fit, with the runners-up and what it was made from."""

    alternatives: tuple[Fit, ...]
    mask: Mask
    camera: Camera
    camera_source: str
    history: tuple[Step, ...]

    def to_json(self) -> dict[str, Any]:
        return _fit_json(self) | {
            "camera_position": camera_centre(self.camera_from_object).tolist(),
            "K": self.camera.matrix.tolist(),
            "distortion": list(self.camera.distortion),
            "camera_source": self.camera_source,
            "alternatives": [_fit_json(fit) for fit in self.alternatives],
        }


def estimate(
    photo: PhotoLike,
    mesh: MeshLike,
    *,
    unit: str | None = None,
    camera: CameraLike | None = None,
    box: Sequence[float] | None = None,
    include: Points = (),
    exclude: Points = (),
    mask: MaskLike | None = None,
    start: Pose | None = None,
    networks: PathLike | None = None,
    weights: PathLike | None = None,
    refine: bool = True,
    progress: Progress = SILENT,
) -> Estimate:
    """Find the pose of `mesh` in `photo`."""
    from studio.alignment.view import Sighting

    picture = load_photo(photo)
    height, width = picture.pixels.shape[:2]
    prompt = checked_prompt(box, include, exclude, width, height)
    estimator = estimator_for(load_mesh(mesh, unit))
    chosen, source = choose_camera(width, height, picture.focal_px, camera)
    if mask is None:
        mask = segment(picture, box=box, include=include, exclude=exclude, weights=weights, progress=progress)
    sighting = Sighting(picture.pixels, chosen, load_mask(mask, width, height), prompt.box)
    outcome = estimator.search(sighting, progress)
    best, *others = outcome.fits
    return Estimate(**vars(best), alternatives=tuple(others), mask=sighting.mask, camera=chosen, camera_source=source, history=tuple(outcome.history))


def warm_up(mesh: MeshLike, unit: str | None = None, *, weights: PathLike | None = None, progress: Progress = SILENT) -> None:
    """Do now what the first estimate of this mesh would otherwise wait for."""
    progress.report("Preparing the mesh")
    _ = estimator_for(load_mesh(mesh, unit)).templates


def _fit_json(fit: Fit) -> dict[str, Any]:
    return {
        "camera_from_object": fit.camera_from_object.matrix.tolist(),
        "confidence": fit.confidence,
        "dice": fit.dice,
        "colour_mse": fit.colour_mse,
    }
