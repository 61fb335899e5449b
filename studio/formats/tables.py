"""Writing labels as plain JSON and CSV, in metres. They refer to the original photos, with their distortion."""

from collections.abc import Iterator
from pathlib import Path

from studio.formats.dataset import Dataset, Frame
from studio.formats.folders import write_json
from studio.formats.pose_columns import CAMERA_CENTRE, POSE, pose_cells
from studio.formats.sheet import cell_text, write_table
from studio.geometry.lens import STANDARD_TERMS

COLUMNS = (
    *("photo", "scene_id", "image_id", "object", "object_id", "confidence", *POSE, *CAMERA_CENTRE),
    *("width", "height", "fx", "fy", "cx", "cy", *STANDARD_TERMS, "path", "fisheye"),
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
    write_table(folder / "labels.csv", COLUMNS, (row for frame in dataset.frames for row in _rows(frame)))


def _rows(frame: Frame) -> Iterator[list[object]]:
    camera, photo = frame.camera, [cell_text(frame.path.name), frame.scene_id, frame.image_id]
    terms = dict(zip(camera.term_names, camera.distortion, strict=False))
    lens = [camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy]
    lens += [terms.get(name, 0) for name in STANDARD_TERMS]
    for shape, pose, confidence in frame.instances:
        label = [cell_text(shape.name), shape.object_id, confidence, *pose_cells(pose)]
        yield [*photo, *label, *lens, cell_text(str(frame.path)), int(camera.fisheye)]
