"""The main job: the pose of a mesh in a photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from studio.geometry.arrays import Mask
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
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
from studio.operations.loaded import check_networks, estimator_for, network_for, segmenter_from
from studio.operations.segment import Points, checked_prompt, segment
from studio.pose.result import Fit, Step
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress

START_MARGIN = 0.1


@dataclass(frozen=True, eq=False)
class Estimate(Fit):
    """The best fit, with the runners-up and what it was made from."""

    alternatives: tuple[Fit, ...]
    mask: Mask
    camera: Camera
    camera_source: str
    started_from: str
    history: tuple[Step, ...]
    """Empty unless the estimate was traced."""

    def to_json(self) -> dict[str, Any]:
        return _fit_json(self) | {
            "camera_position": camera_centre(self.camera_from_object).tolist(),
            "K": self.camera.matrix.tolist(),
            "distortion": list(self.camera.distortion),
            "camera_source": self.camera_source,
            "started_from": self.started_from,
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
    trace: bool = False,
    progress: Progress = SILENT,
) -> Estimate:
    """Find the pose of `mesh` in `photo`.

    The object is marked by a `mask`, or by a `box` and points for `segment`. With a `start`, that pose is refined
    and no other is tried. Otherwise the mesh's network in `networks`, if it has one, adds to the starts; without
    `refine` its answer, or else the best template, is the result. `trace` previews and records every step.
    """
    from studio.alignment.view import Sighting

    picture = load_photo(photo)
    height, width = picture.pixels.shape[:2]
    checked_prompt(box, include, exclude, width, height)
    progress.report("Reading the mesh")
    shape = load_mesh(mesh, unit)
    chosen, source = choose_camera(width, height, picture.focal_px, camera)
    check_networks([shape], networks)
    estimator = estimator_for(shape)
    if mask is None:
        if start is not None and box is None and not len(include):
            box = _box_around(shape, chosen, start)
        mask = segment(picture, box=box, include=include, exclude=exclude, weights=weights, progress=progress)
    sighting = Sighting(picture.pixels, chosen, load_mask(mask, width, height))
    search = estimator.search(sighting, progress, trace=trace)
    if start is not None:
        fits, origin = search.from_pose(start, refine=refine), "the given start"
    else:
        network = network_for(shape, networks)
        fits = search.from_nothing(network, refine=refine)
        origin = "templates" if network is None else "the CNN and templates" if refine else "the CNN"
    return Estimate(
        **vars(fits[0]),
        alternatives=tuple(fits[1:]),
        mask=sighting.mask,
        camera=chosen,
        camera_source=source,
        started_from=origin,
        history=tuple(search.history),
    )


def warm_up(
    mesh: MeshLike, unit: str | None = None, *, weights: PathLike | None = None, progress: Progress = SILENT
) -> None:
    """Do now what the first estimate of this mesh would otherwise wait for. Downloads nothing."""
    from studio.segmentation.weights import weights_at_hand

    progress.report("Preparing the mesh")
    estimator_for(load_mesh(mesh, unit)).warm_up(progress)
    if weights_at_hand(None if weights is None else Path(weights)):
        segmenter_from(weights, progress)


def _box_around(mesh: Mesh, camera: Camera, camera_from_object: Pose) -> Box:
    points = camera_from_object.apply(mesh.hull)
    if points[:, 2].min() <= 0:
        raise StudioError("The starting pose does not put the mesh in front of the camera.")
    pixels = camera.project(points)
    size = np.ptp(pixels, axis=0)
    return Box(*(pixels.min(0) - START_MARGIN * size), *(size * (1 + 2 * START_MARGIN)))


def _fit_json(fit: Fit) -> dict[str, Any]:
    return {
        "camera_from_object": fit.camera_from_object.matrix.tolist(),
        "confidence": fit.confidence,
        "dice": fit.dice,
        "colour_mse": fit.colour_mse,
    }
