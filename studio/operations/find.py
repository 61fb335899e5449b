"""The poses of known meshes in a photo, with no prompt."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from studio.calibration.result import Calibration
from studio.detection.result import Found
from studio.formats.photo import Photo
from studio.geometry.arrays import Mask
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.symmetry import Symmetries
from studio.operations.detector_files import detector_files
from studio.operations.estimate import Estimate, estimate, fit_json
from studio.operations.inputs import CameraLike, MeshLike, PathLike, PhotoLike, camera_for, load_mesh, load_photo
from studio.operations.loaded import estimator_for, networks_folder, symmetries_of
from studio.operations.segment import segment
from studio.pose.result import TRUSTED
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress
from studio.runtime.threads import serial_algebra

if TYPE_CHECKING:
    from studio.detection.finding import Sought
    from studio.detection.network import DetectorNetwork

LEAST_CONFIDENCE = 0.1
"""Below this a pose is far more often of something else than a hard case."""
MOST_CALIBRATIONS = 3
"""Candidates that are tried for a photo with no camera."""
MASKS_AGREE = 0.6
"""The least overlap over union at which the segmenter's mask replaces the detector's."""


@dataclass(frozen=True)
class Findings:
    objects: tuple[Found, ...]
    """Surest first."""
    camera: Camera | None
    """None if none was given and nothing was found to calibrate from."""
    camera_source: str
    calibration: Calibration | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "objects": [
                {"mesh": each.index, **fit_json(each), "score": each.score, "box": list(Box.around(each.mask))}
                for each in self.objects
            ],
            "K": self.camera and self.camera.matrix.tolist(),
            "camera_source": self.camera_source,
        }


@serial_algebra()
def find_objects(
    photo: PhotoLike,
    meshes: MeshLike | Sequence[MeshLike],
    *,
    unit: str | None = None,
    camera: CameraLike | None = None,
    symmetries: Sequence[Symmetries | None] | None = None,
    networks: PathLike | None = None,
    weights: PathLike | None = None,
    segmenter: bool = True,
    refine: bool = True,
    least_confidence: float = LEAST_CONFIDENCE,
    progress: Progress = SILENT,
) -> Findings:
    """Every copy of the meshes that their detector sees and that then fits the photo.

    The `segmenter` redraws each mask, which is slower and more exact. Without `refine` the poses are the detector's
    own. With no `camera`, the photo is calibrated from the likeliest object that fits. A mesh that is
    given twice is found under its first index.
    """
    from studio.detection.finding import THOROUGH, find

    picture, given = load_photo(photo), [meshes] if isinstance(meshes, str | os.PathLike | Mesh) else meshes
    shapes = [load_mesh(mesh, unit) for mesh in given]
    progress.report("Loading the detector")
    every, digests = sought_of(shapes, networks, symmetries), [shape.digest for shape in shapes]
    indices = sorted(set(map(digests.index, digests)))
    sought, calibration = [every[index] for index in indices], None
    redraw = partial(_redrawn, picture, weights, progress) if segmenter and refine else None
    if camera is None:
        if (first := _calibrated(photo, sought, redraw, progress)) is None:
            return Findings((), None, "unknown")
        chosen, source, calibration = first.camera, first.camera_source, first.calibration
    else:
        chosen, source = camera_for(picture, camera)
    progress.report("Looking for the objects")
    found = find(
        picture.pixels, chosen, sought, THOROUGH if refine else replace(THOROUGH, templates=None), progress, redraw
    )
    kept = [each for each in found if each.confidence >= least_confidence or not refine]
    doubt = calibration.chance_within() if calibration else 1
    objects = tuple(replace(each, index=indices[each.index], confidence=each.confidence * doubt) for each in kept)
    return Findings(objects, chosen, source, calibration)


def sought_of(
    meshes: Sequence[Mesh], networks: PathLike | None, symmetries: Sequence[Symmetries | None] | None = None
) -> list["Sought"]:
    from studio.detection.finding import Sought

    files = detector_files([mesh.digest for mesh in meshes], networks)
    if untrained := [str(index + 1) for index, mesh in enumerate(meshes) if mesh.digest not in files]:
        which = "this mesh" if len(meshes) == 1 else f"mesh {', '.join(untrained)} of these {len(meshes)}"
        raise StudioError(
            f"{networks_folder(networks)} has no detector that was trained for {which} in this unit. "
            "Make one with 'studio train --kind detector'."
        )
    return [
        Sought(
            estimator_for(mesh),
            own or symmetries_of(mesh),
            _detector(files[mesh.digest], files[mesh.digest].stat().st_mtime_ns),
        )
        for mesh, own in zip(meshes, symmetries or [None] * len(meshes), strict=True)
    ]


def _calibrated(
    photo: PhotoLike, sought: Sequence["Sought"], redraw: Callable[[Mask], Mask] | None, progress: Progress
) -> Estimate | None:
    """Of the first candidate that is trusted, or else the best. A false one's camera would misplace all the others."""
    from studio.calibration.fitting import first_guess
    from studio.detection.finding import THOROUGH, detections

    picture = load_photo(photo)
    height, width = picture.pixels.shape[:2]
    look = partial(detections, picture.pixels, first_guess(picture.focal_px, width, height), dict(enumerate(sought)))
    best, needed = None, LEAST_CONFIDENCE
    candidates = (each for zoom in THOROUGH.zooms for each in look(THOROUGH.looks, zoom))
    for index, seen in islice(candidates, MOST_CALIBRATIONS):
        mesh, mask = sought[index].estimator.model.mesh, redraw(seen.mask) if redraw else seen.mask
        try:
            tried = estimate(photo, mesh, mask=mask, symmetries=sought[index].symmetries, progress=progress)
        except StudioError:
            # The mask is the detector's guess, so this is nothing that the user could mend.
            continue
        fits = tried.confidence / (tried.calibration.chance_within() if tried.calibration else 1)
        if fits >= TRUSTED:
            return tried
        if fits >= needed:
            best, needed = tried, fits
    return best


def _redrawn(photo: Photo, weights: PathLike | None, progress: Progress, rough: Mask) -> Mask:
    """From a box alone the segmenter often takes in what lies behind, so it also gets the mask's innermost point."""
    from studio.learning.pretrained import ModelUnavailable

    depths = cv2.distanceTransform(rough.astype(np.uint8), cv2.DIST_L2, 3)
    try:
        innermost = cv2.minMaxLoc(depths)[3]
        mask = segment(photo, box=Box.around(rough), include=[innermost], weights=weights, progress=progress)
    except ModelUnavailable:
        return rough
    return mask if np.count_nonzero(mask & rough) > MASKS_AGREE * np.count_nonzero(mask | rough) else rough


@lru_cache(maxsize=4)
def _detector(path: Path, version: int) -> "DetectorNetwork":
    from studio.detection.network import read_detector

    return read_detector(path)
