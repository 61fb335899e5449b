"""A calibration in the file formats of other tools."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from studio.runtime.errors import StudioError
from studio.runtime.files import write_text

if TYPE_CHECKING:
    from studio.calibration.result import Calibration, PhotoFit
    from studio.formats.rig import Placed, Rig


class CameraFormat(NamedTuple):
    description: str
    suffix: str
    """Empty for a folder."""


CAMERA_FORMATS = {
    "json": CameraFormat("Pose Studio camera, with intervals", ".json"),
    "opencv": CameraFormat("OpenCV YAML", ".yml"),
    "ros": CameraFormat("ROS camera_info and static transform", ".yaml"),
    "colmap": CameraFormat("COLMAP text model", ""),
    "transforms": CameraFormat("transforms.json for nerfstudio", ".json"),
    "gltf": CameraFormat("glTF camera for Blender", ".gltf"),
}
SAME_SUFFIXES = {".yaml": ".yml", ".glb": ".gltf"}


def export_camera(
    calibration: "Calibration", out: str | os.PathLike[str], format: str | None = None, *, force: bool = False
) -> list[Path]:
    """Writes the camera and its poses in one of CAMERA_FORMATS, and returns the files.

    A camera that is not well determined is refused. With `force` it is written, and marked NOT CALIBRATED.
    """
    from studio.formats import camera_scenes, camera_yaml, colmap
    from studio.formats.rig import NOT_CALIBRATED, Rig

    out = Path(out)
    format = camera_format(out, format)
    if not (calibration.well_determined or force):
        raise StudioError(f"{out} was not written, as the camera is not calibrated. {calibration.verdict}")
    views = sorted(filter(None, map(_placed, calibration.photos)), key=lambda view: view.target is not None)
    status = f"{'Calibrated' if calibration.well_determined else NOT_CALIBRATED}. {calibration.verdict}"
    rig = Rig(calibration.camera, tuple(views), status, {each.name: each.interval for each in calibration.parameters})
    if format == "json":
        write_text(out, json.dumps(_own_json(calibration, rig), indent=2, default=lambda value: value.tolist()))
        return [out]
    writers = {
        "opencv": camera_yaml.write_opencv,
        "ros": camera_yaml.write_ros,
        "colmap": colmap.write_colmap,
        "transforms": camera_scenes.write_transforms,
        "gltf": camera_scenes.write_gltf_camera,
    }
    return writers[format](out, rig)


def camera_format(out: Path, format: str | None = None) -> str:
    """The format that `out` would be written in. Call it before long work, to fail early."""
    suffix = SAME_SUFFIXES.get(out.suffix.lower(), out.suffix.lower())
    fitting = [name for name, kind in CAMERA_FORMATS.items() if SAME_SUFFIXES.get(kind.suffix, kind.suffix) == suffix]
    if format is None:
        if not fitting:
            raise StudioError(
                f"Cannot write {out}: a camera's name ends in .json, .yml, .yaml, .gltf or .glb, "
                "or has no suffix for a COLMAP folder."
            )
        return "transforms" if suffix == ".json" and out.name.lower().startswith("transforms") else fitting[0]
    if format not in CAMERA_FORMATS:
        raise StudioError(f"'{format}' is not a camera format. Use one of {', '.join(CAMERA_FORMATS)}.")
    if format not in fitting and (wanted := CAMERA_FORMATS[format].suffix):
        raise StudioError(f"Cannot write {out}: in the format {format}, the name must end in {wanted}.")
    return format


def _placed(photo: "PhotoFit") -> "Placed | None":
    from studio.formats.rig import Placed

    if photo.world:
        anchors = [target for target in photo.targets if target.world_from_object] or photo.targets
        scaled, ambiguous = all(each.scaled for each in anchors), any(each.ambiguous for each in anchors)
        stance, name = photo.world, None
    elif photo.targets:
        target = photo.targets[0]
        stance, name, scaled, ambiguous = target.stance, target.name, target.scaled, target.ambiguous
    else:
        return None
    doubts = stance.position_interval, stance.orientation_within
    return Placed(photo.name, stance.camera_from_frame, name, scaled, ambiguous, *doubts)


def _own_json(calibration: "Calibration", rig: "Rig") -> dict[str, Any]:
    from studio.formats.rig import INTERVAL_CONVENTIONS, OPENCV_CONVENTIONS, camera_fields
    from studio.operations.calibrate import calibration_json

    views = []
    for photo in calibration.photos:
        if view := _placed(photo):
            stance = photo.world or photo.targets[0].stance
            place = {name: getattr(stance, name) for name in ("position", "position_interval", "orientation_within")}
            views.append(rig.described(view) | place)
    printed = calibration_json(calibration)
    return camera_fields(rig.camera) | {
        "K": printed["K"],
        "status": rig.status,
        "well_determined": calibration.well_determined,
        "conventions": f"{OPENCV_CONVENTIONS} {INTERVAL_CONVENTIONS}",
        **{key: printed[key] for key in ("focal_interval_px", "parameters", "rms_px", "warnings")},
        "views": views,
    }
