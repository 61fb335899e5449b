"""The sample scene as files."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from studio.coverage.aiming import aimed_at
from studio.coverage.goals import Goals, Requirement, Zone
from studio.coverage.layout import Layout, PlacedCamera
from studio.coverage.lenses import PRESETS
from studio.coverage.venue import Outline, Venue
from studio.formats.camera import write_camera
from studio.formats.mask import write_mask
from studio.formats.photo import FULL_FRAME_DIAGONAL_MM, write_phone_photo, write_picture
from studio.geometry.arrays import normalised
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.operations.inputs import PathLike
from studio.positioning.landmarks import Landmark, Sign
from studio.runtime.assets import resource_path
from studio.runtime.files import replacing, together
from studio.runtime.progress import SILENT, Progress

BOX_MARGIN = 16
VISITOR_PLACE, VISITOR_AIM = (4.375, 2.875, 1.375), (4.0, 3.5, 1.08)
VISITOR_SIZE, VISITOR_LENS_MM = (1280, 960), 26.3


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


@dataclass(frozen=True)
class SampleVenue:
    venue: Venue
    goals: Goals
    layout: Layout
    venue_from_engine: Pose
    """Where the toy engine stands."""
    name: str = "Museum"
    landmarks: tuple[tuple[Path, Landmark], ...] = ()
    """Each with its mesh file."""


@together()
def make_sample(folder: PathLike, progress: Progress = SILENT) -> Sample:
    """Build a toy engine, photograph it, and write both to `folder`. Needs no network."""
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
    _write_engine(mesh_file)
    write_camera(camera, scene.camera)
    write_mask(mask, scene.mask)
    return Sample(photo, mesh_file, camera, mask, box, scene.camera_from_object)


@together()
def make_sample_venue(folder: PathLike) -> SampleVenue:
    """Build a gallery with the toy engine on a plinth, and its shop, and write `museum.glb` and `engine.glb`."""
    from studio.formats.mesh import write_mesh
    from studio.synthesis.venues import PLINTH_TOP, museum

    standing, path = Pose(np.eye(3), np.array(PLINTH_TOP)), Path(folder, "museum.glb").resolve()
    parts = museum().parts
    # glTF has y up.
    write_mesh(path, Mesh(tuple(replace(part, vertices=part.vertices[:, [0, 2, 1]] * [1, 1, -1]) for part in parts)))
    zones = (
        Zone("Gallery", _rectangle(0, 0, 9, 7), Requirement(density=62.5)),
        Zone("Engine", _rectangle(2.8, 2.3, 5.2, 4.7), Requirement(2, 125, angle=float(np.radians(30))), height=1.1),
        Zone("Shop", _rectangle(9.2, 0, 13, 7), Requirement(density=125)),
    )
    cameras = tuple(
        PlacedCamera(name, PRESETS[lens], aimed_at(position, target), source=lens)
        for name, lens, position, target in (
            ("Entrance", "Wide 110°, 4 MP", (0.25, 0.25, 3.0), (4.0, 3.6, 0.9)),
            ("Gallery east", "Standard 90°, 2 MP", (8.75, 0.25, 3.0), (4.6, 3.6, 0.9)),
            ("Shop", "Standard 90°, 2 MP", (12.75, 0.25, 3.0), (10.6, 3.4, 1.0)),
        )
    )
    signs = Sign("Toy engine no. 27", 1), Sign("Shop", 7, (9.1, 2.0, 1.0)), Sign("Paintings", 3, (4.0, 6.9, 1.2))
    _write_engine(engine := path.with_name("engine.glb"))
    return SampleVenue(
        Venue("mesh", path, up="y"),
        Goals(zones, None),
        Layout("First plan", cameras),
        standing,
        landmarks=((engine, Landmark("Toy engine", standing, signs)),),
    )


def make_visitor_photo(path: PathLike) -> Pose:
    """Photograph the engine in the museum as a phone would, to a JPEG with EXIF. Returns `venue_from_camera`."""
    from studio.synthesis.sample import snapshot, toy_engine
    from studio.synthesis.venues import PLINTH_TOP, museum

    scene = Mesh(museum().parts + toy_engine().moved(Pose(np.eye(3), np.array(PLINTH_TOP))).parts)
    focal = VISITOR_LENS_MM * float(np.hypot(*VISITOR_SIZE)) / FULL_FRAME_DIAGONAL_MM
    venue_from_camera = aimed_at(VISITOR_PLACE, VISITOR_AIM)
    camera, generator = Camera.centred(focal, *VISITOR_SIZE), np.random.default_rng(0)
    pixels = snapshot(scene, camera, venue_from_camera.inverse(), generator, normalised(np.array([0.3, -0.7, 0.65])))
    write_phone_photo(Path(path), pixels, round(VISITOR_LENS_MM))
    return venue_from_camera


def _rectangle(left: float, front: float, right: float, back: float) -> Outline:
    return (left, front), (right, front), (right, back), (left, back)


def _write_engine(path: Path) -> None:
    """`toy_engine`, as the file that the shipped detector knows. Other libraries would build it a few bits apart."""
    with replacing(path) as scratch:
        scratch.write_bytes(resource_path("engine.glb").read_bytes())
