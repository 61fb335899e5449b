"""The fit as the worker runs it. As in `jobs`, arguments and results are light."""

import time
from dataclasses import dataclass
from pathlib import Path

from studio.calibration.result import Calibration
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.pose.result import Fit, Step
from studio.project.masks import PackedMask
from studio.project.records import Label, MeshRecord, PhotoRecord
from studio.runtime.progress import Progress

REST_CHECK = 0.02


@dataclass(frozen=True)
class Request:
    photo: PhotoRecord
    mesh: MeshRecord
    camera: Camera | None
    """Without one, the object is used to calibrate it."""
    label: Label
    others: tuple[tuple[MeshRecord, Pose], ...]
    """The objects that may hide this one."""
    weights: Path | None
    start: Pose | None
    refine: bool
    rest: float
    """Seconds to wait first, in which a further key press cancels the job before it has cost anything."""
    boxed: bool = False
    """Whether the mask has just come from a box alone. The fit may then mend it."""


@dataclass(frozen=True)
class Fitted:
    fit: Fit
    alternatives: tuple[Fit, ...]
    history: tuple[Step, ...]
    camera: tuple[Camera, str, Calibration | None] | None
    """The one that was found, its source and its calibration, if the request had none."""
    mended: PackedMask | None = None


def fit_pose(request: Request, *, progress: Progress) -> Fitted:
    photo, mesh, label, start = request.photo, request.mesh, request.label, request.start
    stage = "Finding the pose" if start is None else "Snapping to the image" if request.refine else "Scoring the pose"
    rested = time.monotonic() + request.rest
    progress.report(stage)
    while time.monotonic() < rested:
        time.sleep(REST_CHECK)
        progress.report(stage)
    from studio.operations.estimate import estimate
    from studio.operations.inputs import load_mesh

    boxed = request.boxed
    mask = label.mask.unpack(photo.width, photo.height) if label.mask and not boxed else None
    others = [(load_mesh(other.source, other.unit), pose) for other, pose in request.others]
    found = estimate(
        photo.path, mesh.source, unit=mesh.unit, camera=request.camera, mask=mask, start=start, pairs=label.pairs,
        others=others, symmetries=mesh.symmetries, weights=request.weights, refine=request.refine,
        box=label.prompt.box if boxed else None, trace=request.refine, progress=progress,
    )  # fmt: skip
    # Scoring leaves the user's pose as it is, to the last bit.
    pose = start if start and not request.refine else found.camera_from_object
    camera = None if request.camera else (found.camera, found.camera_source, found.calibration)
    fit, mended = Fit(pose, found.confidence, found.dice, found.colour_mse), found.mask_mended
    return Fitted(fit, found.alternatives, found.history, camera, PackedMask.pack(found.mask) if mended else None)
