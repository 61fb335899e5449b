"""Writing a BOP dataset, in millimetres."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from studio.formats.bop import MILLIMETRE, mesh_path
from studio.formats.bop_truth import TARGETS_FILE
from studio.formats.dataset import Dataset, Frame, Patch, Shape, Silhouette
from studio.formats.folders import write_json
from studio.formats.mask import write_mask
from studio.formats.ply_writer import write_ply
from studio.formats.rig import camera_fields
from studio.geometry.camera import Camera
from studio.geometry.errors import diameter
from studio.geometry.pose import Pose

LEAST_VISIBLE = 0.1
"""BOP's share of an instance that must show for it to be a target."""


def write_bop(folder: Path, dataset: Dataset) -> None:
    for shape in dataset.shapes:
        write_ply(mesh_path(folder, shape.object_id), shape.mesh, "mm")
    write_json(folder / "models/models_info.json", {shape.object_id: _model_info(shape) for shape in dataset.shapes})

    tables: dict[Path, dict[int, object]] = defaultdict(dict)
    targets: Counter[tuple[int, int, int]] = Counter()
    cameras: Counter[Camera] = Counter()
    for frame in dataset.frames:
        scene, camera = folder / "test" / f"{frame.scene_id:06d}", frame.pinhole
        frame.write(scene / "rgb" / f"{frame.image_id:06d}{dataset.photo_suffix}")
        infos = [_write_masks(scene, frame, *each) for each in enumerate(dataset.silhouettes(frame))]
        tables[scene / "scene_gt_info.json"][frame.image_id] = infos
        tables[scene / "scene_camera.json"][frame.image_id] = {
            "cam_K": camera.matrix.ravel().tolist(),
            "depth_scale": 1.0,
        }
        tables[scene / "scene_gt.json"][frame.image_id] = [
            {
                "cam_R_m2c": pose.rotation.ravel().tolist(),
                "cam_t_m2c": (pose.translation / MILLIMETRE).tolist(),
                "obj_id": shape.object_id,
            }
            for shape, pose, _ in frame.instances
        ]
        cameras[camera] += 1
        for instance, info in zip(frame.instances, infos, strict=True):
            if info["visib_fract"] >= LEAST_VISIBLE:
                targets[frame.scene_id, frame.image_id, instance.shape.object_id] += 1

    for path, table in tables.items():
        write_json(path, table)
    usual = {name: value for name, value in camera_fields(cameras.most_common(1)[0][0]).items() if name != "distortion"}
    write_json(folder / "camera.json", usual | {"depth_scale": 1.0})
    keys = ("scene_id", "im_id", "obj_id", "inst_count")
    write_json(folder / TARGETS_FILE, [dict(zip(keys, (*key, targets[key]), strict=True)) for key in sorted(targets)])


def _write_masks(scene: Path, frame: Frame, index: int, silhouette: Silhouette) -> dict[str, Any]:
    """Returns the instance's entry in scene_gt_info.json."""
    whole, visible = silhouette
    name, mask = f"{frame.image_id:06d}_{index:06d}.png", whole.in_photo(frame.camera)
    write_mask(scene / "mask" / name, mask)
    write_mask(scene / "mask_visib" / name, visible.in_photo(frame.camera))
    return {
        "bbox_obj": _box(whole),
        "bbox_visib": _box(visible),
        "px_count_all": whole.area,
        "px_count_valid": int(np.count_nonzero(mask)),
        "px_count_visib": visible.area,
        "visib_fract": visible.area / max(whole.area, 1),
    }


def _box(patch: Patch) -> list[int]:
    """BOP measures from the first pixel to the last, so a single pixel has no width."""
    if not patch.area:
        return [-1] * 4
    x, y, width, height = patch.rectangle
    return [x, y, width - 1, height - 1]


def _model_info(shape: Shape) -> dict[str, Any]:
    low, high = shape.mesh.bounds / MILLIMETRE
    info: dict[str, Any] = {"diameter": diameter(shape.mesh.vertices) / MILLIMETRE}
    for name, values in (("min", low), ("size", high - low)):
        info |= {f"{name}_{axis}": value for axis, value in zip("xyz", values.tolist(), strict=True)}
    if discrete := shape.symmetries.discrete:
        motions = (Pose(motion.rotation, motion.translation / MILLIMETRE) for motion in discrete)
        info["symmetries_discrete"] = [motion.matrix.ravel().tolist() for motion in motions]
    if axes := shape.symmetries.axes:
        info["symmetries_continuous"] = [
            {"axis": list(axis.direction), "offset": [value / MILLIMETRE for value in axis.offset]} for axis in axes
        ]
    return info
