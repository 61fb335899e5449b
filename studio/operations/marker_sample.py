"""Rendered photos of bent markers, to try the reading on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from studio.formats.camera import write_camera
from studio.formats.photo import write_picture
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.markers.dictionaries import standard_dictionary
from studio.operations.inputs import PathLike
from studio.runtime.files import together

DICTIONARY, SIDE = "5X5_100", 0.05
CAMERA = Camera.centred(900, 960, 720)
PLACES = np.array([[200, 190], [480, 170], [760, 200], [320, 510], [640, 520]], float)
"""The pixel near which each marker lies."""
PHOTOS = 3
STEEPEST = np.radians(40)
WALL = np.array([[[104, 122, 140], [84, 100, 120]], [[76, 90, 108], [56, 68, 86]]], np.uint8)
"""Four colours, which blend across the background."""


@dataclass(frozen=True)
class MarkerSample:
    photos: list[Path]
    camera: Path
    dictionary: str
    side: float


@together()
def make_marker_sample(folder: PathLike) -> MarkerSample:
    """Write photos that each show a flat, a rolled, a folded, a wavy and a crumpled marker, and their camera."""
    from studio.synthesis.markers import photograph_markers, random_orientations
    from studio.synthesis.paper import SHAPES

    generator, family, count = np.random.default_rng(0), standard_dictionary(DICTIONARY), len(SHAPES)
    photos, camera = [Path(folder, f"markers-{index + 1}.jpg") for index in range(PHOTOS)], Path(folder, "camera.json")
    for index, path in enumerate(photos):
        rays = CAMERA.rays(generator.permutation(PLACES) + generator.uniform(-15, 15, PLACES.shape))
        poses = Pose(random_orientations(count, STEEPEST, generator), rays * generator.uniform(0.3, 0.4, (count, 1)))
        patterns = [family.pattern(index * count + each) for each in range(count)]
        write_picture(path, photograph_markers(patterns, SHAPES, poses, SIDE, CAMERA, generator, WALL))
    write_camera(camera, CAMERA)
    return MarkerSample(photos, camera, DICTIONARY, SIDE)
