"""The sample scene as files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from studio.formats.camera import write_camera
from studio.formats.mask import write_mask
from studio.formats.photo import write_picture
from studio.geometry.box import Box
from studio.geometry.pose import Pose
from studio.operations.inputs import PathLike
from studio.runtime.progress import SILENT, Progress

BOX_MARGIN = 16


@dataclass(frozen=True)
class Sample:
    photo: Path
    mesh: Path
    camera: Path
    mask: Path
    """For use when the segmenter's weights cannot be had."""
    box: Box
    camera_from_object: Pose
    """The truth."""


def make_sample(folder: PathLike, progress: Progress = SILENT) -> Sample:
    """Build a toy engine, photograph it, and write both to `folder`. Needs no network."""
    from studio.formats.mesh import write_mesh
    from studio.synthesis.sample import photograph, toy_engine

    progress.report("Making the sample scene")
    mesh = toy_engine()
    scene = photograph(mesh, np.random.default_rng(0))
    x, y, width, height = Box.around(scene.mask)
    box = Box(round(x) - BOX_MARGIN, round(y) - BOX_MARGIN, width + 2 * BOX_MARGIN, height + 2 * BOX_MARGIN)
    photo, mesh_file, camera, mask = (
        Path(folder, name) for name in ("engine.png", "engine.glb", "camera.json", "mask.png")
    )
    write_picture(photo, scene.pixels)
    write_mesh(mesh_file, mesh)
    write_camera(camera, scene.camera)
    write_mask(mask, scene.mask)
    return Sample(photo, mesh_file, camera, mask, box, scene.camera_from_object)
