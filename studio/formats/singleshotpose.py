"""Writing labels for singleshotpose: the projected corners of each object's box."""

from pathlib import Path

import numpy as np

from studio.formats.bop import mesh_path
from studio.formats.dataset import Dataset, Frame, Instance
from studio.formats.folders import write_json
from studio.formats.mask import write_mask
from studio.formats.ply_writer import write_ply
from studio.geometry.cuboid import corners_between
from studio.runtime.errors import StudioError


def write_singleshotpose(folder: Path, dataset: Dataset) -> None:
    """A class is the object's id less one, as in its LINEMOD labels. A mask holds all of a photo's objects."""
    for shape in dataset.shapes:
        write_ply(mesh_path(folder, shape.object_id), shape.mesh, "m")
    (folder / "labels").mkdir()
    cameras = {}
    for frame in dataset.frames:
        name, camera = f"JPEGImages/{frame.stem}.jpg", frame.pinhole
        frame.write(folder / name)
        cameras[name] = {"K": camera.matrix.tolist(), "width": camera.width, "height": camera.height}
        mask = np.zeros((camera.height, camera.width), bool)
        for silhouette in dataset.silhouettes(frame):
            mask |= silhouette.visible.in_photo(camera)
        write_mask(folder / "mask" / f"{frame.stem}.png", mask)
        lines = "".join(_line(frame, instance) for instance in frame.instances)
        (folder / "labels" / f"{frame.stem}.txt").write_text(lines, encoding="utf-8")
    (folder / "images.txt").write_text("".join(f"{name}\n" for name in cameras), encoding="utf-8")
    write_json(folder / "cameras.json", cameras)


def _line(frame: Frame, instance: Instance) -> str:
    camera, shape = frame.pinhole, instance.shape
    points = instance.camera_from_object.apply(np.array([(0, 0, 0), *corners_between(shape.mesh.bounds)]))
    if points[:, 2].min() <= 0:
        raise StudioError(
            f"In {frame.path.name}, the origin or a corner of the box of {shape.name} lies behind the camera, "
            "which a singleshotpose label cannot express. Skip that photo, or choose another format."
        )
    shares = camera.project(points) / [camera.width, camera.height]
    numbers = (*shares.ravel(), *np.ptp(shares[1:], axis=0))
    return f"{shape.object_id - 1} {' '.join(f'{number:.6f}' for number in numbers)}\n"
