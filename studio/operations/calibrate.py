"""A camera's intrinsics and pose, with their uncertainty, from photos of known things."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from studio.calibration.board import Board
from studio.calibration.prior import EXIF_DOUBT, FocalPrior
from studio.calibration.result import Calibration, PhotoFit, Residuals, Stance, TargetFit
from studio.formats.photo import Photo
from studio.geometry.camera import Camera
from studio.geometry.pairs import PointPair
from studio.geometry.pose import Pose
from studio.operations.inputs import MaskLike, MeshLike, PathLike, PhotoLike, PoseLike, load_photo
from studio.operations.segment import Points, checked_prompt
from studio.operations.targets import Line, Shot, Target
from studio.operations.turning import quarter_turns, turned, without_turned
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress, Share
from studio.runtime.threads import serial_algebra
from studio.segmentation.prompt import Prompt

LENSES = ("auto", "standard", "fisheye")
MOST_TARGETS = 150


def calibrate(
    photos: PhotoLike | Sequence[PhotoLike],
    *,
    board: Board | str | None = None,
    mesh: MeshLike | None = None,
    unit: str | None = None,
    sides: Sequence[float] | None = None,
    box: Sequence[float] | None = None,
    include: Points = (),
    exclude: Points = (),
    mask: MaskLike | None = None,
    pairs: Sequence[PointPair] = (),
    checks: Sequence[PointPair] = (),
    lines: Sequence[Line] = (),
    world_from_object: PoseLike | None = None,
    lens: str = "auto",
    prior: FocalPrior | None = None,
    pixel_pitch: float | None = None,
    weights: PathLike | None = None,
    progress: Progress = SILENT,
) -> Calibration:
    """Calibrate from one thing, as `Target` describes it. `calibrate_shots` takes any mix of things and photos.

    A `board` is looked for in every photo. Whatever is marked in pixels is marked in one, so the rest take one photo.
    """
    several: list[Any] = list(photos) if isinstance(photos, list | tuple) else [photos]
    marked = box is not None or len(include) > 0 or len(exclude) > 0
    if len(several) != 1 and (board is None or len(lines) > 0):
        raise StudioError("A box, a mask, points and lines belong to one photo. Give each photo its own, as a Shot.")
    prompt = Prompt()
    if marked:
        height, width = load_photo(several[0]).pixels.shape[:2]
        prompt = checked_prompt(box, include, exclude, width, height)
    target = Target(board, mesh, unit, sides, prompt, mask, None, pairs, checks, world_from_object)
    shots = [Shot(photo, [target], lines) for photo in several]
    return calibrate_shots(shots, lens=lens, prior=prior, pixel_pitch=pixel_pitch, weights=weights, progress=progress)


@serial_algebra()
def calibrate_shots(
    shots: Sequence[Shot],
    *,
    lens: str = "auto",
    prior: FocalPrior | None = None,
    pixel_pitch: float | None = None,
    weights: PathLike | None = None,
    progress: Progress = SILENT,
) -> Calibration:
    """One camera for all the photos, which must have the same size, zoom and focus.

    `lens` is standard, fisheye, or auto for a fisheye only where the standard model fails. The `prior` and the
    `pixel_pitch` (metres) come from EXIF unless given. Among several photos, one that lacks its board is left out.
    """
    from studio.calibration.conclusion import conclude
    from studio.calibration.doubts import reviewed
    from studio.calibration.fitting import first_guess
    from studio.operations.sights import Gathered

    if lens not in LENSES:
        raise StudioError(f"The lens is {', '.join(LENSES[:-1])} or {LENSES[-1]}, not '{lens}'.")
    if not 0 < (count := sum(len(shot.targets) for shot in shots)) <= MOST_TARGETS:
        raise StudioError(
            f"These photos hold {count} known things, and a calibration takes at most {MOST_TARGETS}. Leave some out."
            if count
            else "There is nothing to calibrate from. Give a board, a mesh, a box's sides or point pairs."
        )
    first, gathered = load_photo(shots[0].photo), Gathered(weights)
    height, width = first.pixels.shape[:2]
    if prior is None and first.focal_px:
        prior = FocalPrior(first.focal_px, EXIF_DOUBT, "EXIF")
    guess = first_guess(prior.focal_px if prior else None, width, height, fisheye=lens == "fisheye")
    held_otherwise = set[int]()
    for index, shot in enumerate(shots):
        name, photo = _name(shots, index), load_photo(shot.photo) if index else first
        if quarters := quarter_turns(first) - quarter_turns(photo):
            photo = turned(name, photo, shot, quarters)
            held_otherwise.add(index)
        _check_same_camera(name, photo, _name(shots, 0), first)
        share = Share(progress, name, index, len(shots))
        gathered.add(name, photo, shot, guess, share)
    found = conclude(gathered.usable_scenes(), guess, prior, choose_lens=lens == "auto", progress=progress)
    found = replace(found, pixel_pitch=pixel_pitch or first.pixel_pitch, warnings=tuple(gathered.problems))
    found = gathered.with_ambiguities(found)
    found = reviewed(found.overruled(objection) if (objection := gathered.objection(found)) else found)
    return without_turned(found, held_otherwise)


def calibration_json(calibration: Calibration) -> dict[str, Any]:
    """As `studio calibrate --json` prints it."""
    camera, pitch, prior = calibration.camera, calibration.pixel_pitch, calibration.prior
    return {
        "well_determined": calibration.well_determined,
        "verdict": calibration.verdict,
        "K": camera.matrix.tolist(),
        "distortion": list(camera.distortion),
        "lens": "fisheye" if camera.fisheye else "standard",
        "width": camera.width,
        "height": camera.height,
        "focal_px": calibration.focal_px,
        "focal_interval_px": list(calibration.focal_interval_px),
        "focal_mm": pitch and 1000 * pitch * calibration.focal_px,
        "field_of_view_degrees": dict(
            zip(("width", "height", "diagonal"), np.degrees(camera.field_of_view).tolist(), strict=True)
        ),
        "parameters": {
            each.name: {"value": each.value, "interval": list(each.interval), "measured": each.measured}
            for each in calibration.parameters
        },
        "prior": prior and vars(prior),
        "rms_px": calibration.rms_px,
        "camera_from_object": [_matrix(pose) for pose in calibration.camera_from_object],
        "photos": [_photo_json(photo, camera) for photo in calibration.photos],
        "cost_by_focal": [list(row) for row in calibration.profile],
        "expected_error_px": [list(row) for row in calibration.error_map],
        "warnings": list(calibration.warnings),
    }


def _name(shots: Sequence[Shot], index: int) -> str:
    if isinstance(photo := shots[index].photo, Photo | np.ndarray):
        return f"photo {index + 1}" if len(shots) > 1 else "the photo"
    return Path(photo).name


def _check_same_camera(name: str, photo: Photo, first_name: str, first: Photo) -> None:
    if photo.pixels.shape != first.pixels.shape:
        sizes = [f"{each.pixels.shape[1]}×{each.pixels.shape[0]}" for each in (photo, first)]
        raise StudioError(
            f"{name} has {sizes[0]} pixels, but {first_name} has {sizes[1]}. Calibrate together only photos from one "
            "camera, as it saved them."
        )
    if photo.device and first.device and photo.device != first.device:
        raise StudioError(
            f"By their EXIF, {name} ({photo.device}) and {first_name} ({first.device}) were not taken with the same "
            "camera and zoom. Calibrate them apart."
        )


def _photo_json(photo: PhotoFit, camera: Camera) -> dict[str, Any]:
    return {
        "name": photo.name,
        "objects": [_target_json(target, camera) for target in photo.targets],
        "line_rms_px": photo.lines.rms_px,
        "world": photo.world and _stance_json(photo.world, "world", camera),
    }


def _target_json(target: TargetFit, camera: Camera) -> dict[str, Any]:
    return {
        "name": target.name,
        **_stance_json(target.stance, "object", camera),
        "unit": "m" if target.scaled else "square",
        "ambiguous": target.ambiguous,
        "weight": target.weight,
        "rms_px": target.residuals.rms_px,
        "checks": _checks_json(target.checks),
    }


def _stance_json(stance: Stance, frame: str, camera: Camera) -> dict[str, Any]:
    return {
        f"camera_from_{frame}": _matrix(stance.camera_from_frame),
        "P": (camera.matrix @ stance.camera_from_frame.matrix[:3]).tolist(),
        "camera_position": list(stance.position),
        "camera_position_interval": [list(interval) for interval in stance.position_interval],
        "orientation_within": stance.orientation_within,
    }


def _checks_json(checks: Residuals) -> list[dict[str, Any]]:
    rows = zip(checks.pixels, checks.errors, strict=True)
    return [{"pixel": list(pixel), "error_px": float(np.linalg.norm(error))} for pixel, error in rows]


def _matrix(pose: Pose | None) -> list[list[float]] | None:
    return pose.matrix.tolist() if pose else None
