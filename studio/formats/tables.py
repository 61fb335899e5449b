"""Writing labels as plain JSON and CSV, in metres. They refer to the original photos, with their distortion."""

import csv
from pathlib import Path

from studio.formats.dataset import Dataset
from studio.formats.folders import write_json
from studio.formats.sheet import cell_text
from studio.geometry.lens import STANDARD_TERMS
from studio.geometry.pose import camera_centre

COLUMNS = (
    "photo scene_id image_id object object_id confidence r11 r12 r13 r21 r22 r23 r31 r32 r33 tx ty tz "
    "camera_x camera_y camera_z width height fx fy cx cy k1 k2 p1 p2 k3 k4 k5 k6 path fisheye"
)


def write_labels_json(folder: Path, dataset: Dataset) -> None:
    objects = [
        {
            "object_id": shape.object_id,
            "name": shape.name,
            "path": str(shape.path),
            "symmetries_discrete": [motion.matrix.tolist() for motion in shape.symmetries.discrete],
            "symmetries_continuous": [{"axis": axis, "offset": offset} for axis, offset in shape.symmetries.axes],
        }
        for shape in dataset.shapes
    ]
    photos = [
        {
            "path": str(frame.path),
            "scene_id": frame.scene_id,
            "image_id": frame.image_id,
            "size": [frame.camera.width, frame.camera.height],
            "K": frame.camera.matrix.tolist(),
            "distortion": frame.camera.distortion,
            "fisheye": frame.camera.fisheye,
            "labels": [
                {
                    "object": shape.name,
                    "object_id": shape.object_id,
                    "camera_from_object": pose.matrix.tolist(),
                    "confidence": confidence,
                }
                for shape, pose, confidence in frame.instances
            ],
        }
        for frame in dataset.frames
    ]
    write_json(folder / "labels.json", {"unit": "m", "objects": objects, "photos": photos})


def write_labels_csv(folder: Path, dataset: Dataset) -> None:
    # Excel reads UTF-8 only after a byte-order mark.
    with (folder / "labels.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS.split())
        for frame in dataset.frames:
            camera = frame.camera
            lens = [camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy]
            terms = dict(zip(camera.term_names, camera.distortion, strict=False))
            lens += [terms.get(name, 0) for name in STANDARD_TERMS]
            for shape, pose, confidence in frame.instances:
                names = [
                    cell_text(frame.path.name),
                    frame.scene_id,
                    frame.image_id,
                    cell_text(shape.name),
                    shape.object_id,
                ]
                place = [*pose.rotation.ravel().tolist(), *pose.translation.tolist(), *camera_centre(pose).tolist()]
                writer.writerow([*names, confidence, *place, *lens, cell_text(str(frame.path)), int(camera.fisheye)])
