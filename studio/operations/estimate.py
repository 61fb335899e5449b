"""The main job: the pose of a mesh in a photo."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from studio.calibration.result import Calibration
from studio.geometry.arrays import Mask
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.pairs import PointPair
from studio.geometry.pose import Pose, camera_centre
from studio.geometry.symmetry import Symmetries
from studio.operations.calibrate import calibrate_shots, calibration_json
from studio.operations.inputs import (
    CameraLike,
    MaskLike,
    MeshLike,
    PathLike,
    PhotoLike,
    PoseLike,
    as_pose,
    choose_camera,
    load_mask,
    load_mesh,
    load_photo,
)
from studio.operations.loaded import check_networks, estimator_for, network_for, segmenter_from, symmetries_of
from studio.operations.second_look import CLEAR, mended_mask, second_look
from studio.operations.segment import Points, checked_prompt, segment, segment_near
from studio.operations.targets import Shot, Target
from studio.pose.borders import doubted_if_cut, share_outside
from studio.pose.result import Fit, Step
from studio.runtime.progress import SILENT, Progress
from studio.runtime.threads import serial_algebra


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
    calibration: Calibration | None = None
    """What gave the camera, if none was given."""
    outside_photo: float = 0.0
    """The share of the object's surface that lies beyond the photo's border."""
    mask_mended: bool = False
    """Whether the box's first mask held something else, and was made again from the mesh's colours."""

    def to_json(self) -> dict[str, Any]:
        return fit_json(self) | {
            "camera_position": camera_centre(self.camera_from_object).tolist(),
            "K": self.camera.matrix.tolist(),
            "distortion": list(self.camera.distortion),
            "fisheye": self.camera.fisheye,
            "camera_source": self.camera_source,
            "calibration": self.calibration and calibration_json(self.calibration),
            "outside_photo": self.outside_photo,
            "mask_mended": self.mask_mended,
            "started_from": self.started_from,
            "alternatives": [fit_json(fit) for fit in self.alternatives],
        }


@serial_algebra()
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
    start: PoseLike | None = None,
    pairs: Sequence[PointPair] = (),
    others: Sequence[tuple[Mesh, Pose]] = (),
    symmetries: Symmetries | None = None,
    networks: PathLike | None = None,
    weights: PathLike | None = None,
    refine: bool = True,
    trace: bool = False,
    progress: Progress = SILENT,
) -> Estimate:
    """Find the pose of `mesh` in `photo`.

    The object is marked by a `mask`, by a `box` and points for `segment`, by a `start` pose, or by four or more
    `pairs`. A start, or the pose of the pairs, is refined and no other is tried. Otherwise the mesh's network in
    `networks`, if it has one, adds to the starts; without `refine` its answer, or the best template, is the result.

    With no `camera`, the photo is first calibrated from the object, with its EXIF as a prior. Doubt about the focal
    length is doubt about the distance, and lowers the confidence.

    `pairs` are also cues in the fit. `others` are the photo's other objects, which may hide this one and show
    the table that it stands on. `symmetries` are detected unless given. `trace` previews and records every step.
    """
    from studio.alignment.view import Sighting
    from studio.pose.occlusion import drawn_and_hidden
    from studio.pose.pnp import FEWEST_PAIRS, pose_from_pairs
    from studio.pose.search import Hints
    from studio.pose.support import find_support

    picture = load_photo(photo)
    height, width = picture.pixels.shape[:2]
    checked_prompt(box, include, exclude, width, height)
    progress.report("Reading the mesh")
    shape = load_mesh(mesh, unit)
    check_networks([shape], networks)
    drawn_box = None if box is None else Box(*box)
    # A mask that the user gave or clicked on is the user's word.
    only_boxed = mask is None and not (len(include) or len(exclude))
    marked, calibration = mask is not None or box is not None or len(include) > 0, None
    if camera is not None or (picture.focal_px and not refine):
        chosen, source = choose_camera(width, height, picture.focal_px, camera, picture.orientation)
    else:
        if mask is None and (marked or (start is None and not pairs)):
            mask = segment(picture, box=box, include=include, exclude=exclude, weights=weights, progress=progress)
        target = Target(mesh=shape, mask=mask, start=start, pairs=pairs, name="the object")
        calibration = calibrate_shots([Shot(photo, [target])], weights=weights, progress=progress)
        chosen, source = calibration.camera, calibration.source
        if start is not None and refine:
            start = calibration.camera_from_object[0]
    estimator = estimator_for(shape)
    # A start may be only scored, and then the pairs must not move it.
    solvable = len(pairs) >= FEWEST_PAIRS and (refine or start is None)
    starts = [*([pose_from_pairs(pairs, chosen)] if solvable else []), *([] if start is None else [as_pose(start)])]
    occluders = [(estimator_for(other).model, pose) for other, pose in others]
    surroundings = partial(drawn_and_hidden, estimator.model, chosen, others=occluders)
    drawn, hidden = surroundings(starts[0]) if starts and (occluders or not marked) else (None, None)

    if mask is not None:
        mask = load_mask(mask, width, height)
    elif marked or drawn is None or hidden is None:
        mask = segment(picture, box=box, include=include, exclude=exclude, weights=weights, progress=progress)
    else:
        mask = segment_near(picture, drawn & ~hidden, weights=weights, progress=progress)

    hints = Hints(symmetries or (Symmetries() if starts else symmetries_of(shape)), tuple(pairs))
    network = None if starts else network_for(shape, networks)
    history: list[Step] = []

    def search(sighting: Sighting) -> list[Fit]:
        run = estimator.search(sighting, progress, hints, trace=trace)
        fits = run.from_pose(Pose.stack(starts), refine=refine) if starts else run.from_nothing(network, refine=refine)
        history.extend(run.history)
        return fits

    sighting = Sighting(picture.pixels, chosen, mask).behind(hidden)
    fits = search(sighting)
    if occluders and refine and not starts:
        # Which objects are in front is known only now that this one has a distance.
        drawn, hidden = surroundings(fits[0].camera_from_object)
        if (hidden & (drawn | mask)).any():
            sighting = sighting.behind(hidden)
            fits = search(sighting)
    mask = sighting.mask
    if not starts:
        fits = doubted_if_cut(fits, mask)
    if refine and not starts and fits[0].confidence < CLEAR:
        mended = None
        # A camera that was measured from the first mask would be wrong for another.
        if drawn_box and only_boxed and not calibration:
            mended = mended_mask(segmenter_from(weights, progress), picture.pixels, shape, drawn_box, mask)
        hints = replace(hints, support=find_support([(*other, 1.0) for other in others]), box=drawn_box)
        look = second_look(shape, sighting, fits, hints, mended, progress, trace=trace)
        fits, mask = look.fits, look.mask
        history.extend(look.history)
    if calibration:
        fits = [replace(fit, confidence=fit.confidence * calibration.chance_within()) for fit in fits]
    origin = "templates" if network is None else "the CNN and templates" if refine else "the CNN"
    return Estimate(
        **vars(fits[0]),
        alternatives=tuple(fits[1:]),
        mask=mask,
        camera=chosen,
        camera_source=source,
        started_from="the point pairs" if solvable else "the given start" if starts else origin,
        history=tuple(history),
        calibration=calibration,
        mask_mended=mask is not sighting.mask,
        outside_photo=share_outside(shape, chosen, fits[0].camera_from_object),
    )


def warm_up(
    mesh: MeshLike, unit: str | None = None, *, weights: PathLike | None = None, progress: Progress = SILENT
) -> None:
    """Do now what the first estimate of this mesh would otherwise wait for. Downloads nothing."""
    from studio.segmentation.weights import weights_at_hand

    progress.report("Preparing the mesh")
    shape = load_mesh(mesh, unit)
    estimator_for(shape).warm_up(progress)
    symmetries_of(shape)
    if weights_at_hand(None if weights is None else Path(weights)):
        segmenter_from(weights, progress)


def fit_json(fit: Fit) -> dict[str, Any]:
    return {
        "camera_from_object": fit.camera_from_object.matrix.tolist(),
        "confidence": fit.confidence,
        "dice": fit.dice,
        "colour_mse": fit.colour_mse,
    }
