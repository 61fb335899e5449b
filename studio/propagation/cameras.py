"""Where the photos of a static scene were taken from, by COLMAP's structure from motion."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from studio.formats.photo import write_picture
from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.propagation.shots import Shot, small_grey
from studio.runtime.files import temporary_folder
from studio.runtime.progress import Progress
from studio.scanning.colmap import known_camera, load_pycolmap, mapped, mapping_options, pose_of

LARGEST_SIDE = 1400
DOUBLED_UP_TO = 900
"""SIFT looks at a picture with a shorter longest side at twice its size."""
FEATURES = 1500
FEW, EXHAUSTIVE_UP_TO = 16, 60
"""All pairs of so many photos are matched: at once, and if neighbours alone leave a photo out."""
BATCH = 8
"""Photos between two reports of progress."""


@dataclass(frozen=True, eq=False)
class Scene:
    """Photos that share one frame, the world's, whose unit of length is unknown unless it is `metric`."""

    camera_from_world: dict[Shot, Pose]
    points_in_camera: dict[Shot, Floats]
    """The reconstructed points (n, 3) that each photo shows."""
    metric: bool = False

    def motion(self, to: Shot, origin: Shot) -> Pose:
        """`to_from_origin`, in the world's unit."""
        return self.camera_from_world[to] @ self.camera_from_world[origin].inverse()


def recover_cameras(shots: Sequence[Shot], progress: Progress) -> list[Scene]:
    """The groups of photos that fit together, largest first. A photo may be in several.

    More than `EXHAUSTIVE_UP_TO` photos must come in the order in which they were taken.
    """
    colmap = load_pycolmap()
    named = {f"{index:06d}.bmp": shot for index, shot in enumerate(shots)}
    with temporary_folder() as scratch:
        database = scratch / "features.db"
        _find_features(colmap, database, named, progress)
        progress.report("Matching the photos")
        models = []
        if len(shots) > FEW:
            # Each photo meets those 1, 2, 4 … places on.
            colmap.match_sequential(database, pairing_options={"overlap": 7, "quadratic_overlap": True})
            models = mapped(database, mapping_options(), len(shots), progress)
        if len(shots) <= EXHAUSTIVE_UP_TO and all(model.num_reg_images() < len(shots) for model in models):
            progress.report("Matching all pairs of photos")
            colmap.match_exhaustive(database)
            models = mapped(database, mapping_options(), len(shots), progress)
    scenes = [_scene(model, named) for model in models]
    return sorted(scenes, key=lambda scene: -len(scene.camera_from_world))


def _find_features(colmap: Any, database: Path, named: dict[str, Shot], progress: Progress) -> None:
    """COLMAP gets small upright copies, as it neither turns photos by their EXIF nor reads every format."""
    names, known = list(named), dict[Camera, int]()
    for first in range(0, len(names), BATCH):
        progress.report("Finding features", first / len(names))
        batches: dict[Camera, list[str]] = {}
        for name in names[first : first + BATCH]:
            small, camera = small_grey(named[name].read(), named[name].camera, LARGEST_SIDE)
            write_picture(database.parent / name, small)
            batches.setdefault(camera, []).append(name)
        for camera, batch in batches.items():
            if camera not in known:
                with colmap.Database.open(database) as opened:
                    known[camera] = opened.write_camera(known_camera(camera))
            octave = -1 if max(camera.width, camera.height) < DOUBLED_UP_TO else 0
            colmap.extract_features(
                database,
                database.parent,
                batch,
                reader_options={"existing_camera_id": known[camera]},
                extraction_options={"sift": {"max_num_features": FEATURES, "first_octave": octave}},
            )
            for name in batch:
                (database.parent / name).unlink()


def _scene(model: Any, named: dict[str, Shot]) -> Scene:
    scene = Scene({}, {})
    positions = {key: point.xyz for key, point in model.points3D.items()}
    for image in sorted((model.images[key] for key in model.reg_image_ids()), key=lambda image: image.name):
        shot, pose = named[image.name], pose_of(image)
        points = [positions[seen.point3D_id] for seen in image.get_observation_points2D()]
        scene.camera_from_world[shot] = pose
        scene.points_in_camera[shot] = pose.apply(np.reshape(points, (-1, 3)))
    return scene
