"""Where the photos of a static scene were taken from, by COLMAP's structure from motion."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from studio.formats.colmap import colmap_camera
from studio.formats.photo import write_picture
from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.propagation.shots import Shot, small_grey
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

LARGEST_SIDE = 1400
DOUBLED_UP_TO = 900
"""SIFT looks at a picture with a shorter longest side at twice its size."""
FEATURES = 1500
EXHAUSTIVE_UP_TO = 60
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
    try:
        import pycolmap as colmap
    except ImportError as error:
        raise StudioError(
            'Recovering cameras needs pycolmap; run pip install ".[propagate]" in the Pose Studio checkout.'
        ) from error
    colmap.logging.minloglevel = int(colmap.logging.FATAL)
    named = {f"{index:06d}.bmp": shot for index, shot in enumerate(shots)}
    with TemporaryDirectory(prefix="studio-") as scratch:
        folder = Path(scratch)
        database = folder / "features.db"
        _find_features(colmap, database, named, progress)
        progress.report("Matching the photos")
        if len(shots) <= EXHAUSTIVE_UP_TO:
            colmap.match_exhaustive(database)
        else:
            # Each photo meets those 1, 2, 4 … places on.
            colmap.match_sequential(database, pairing_options={"overlap": 7, "quadratic_overlap": True})
        progress.report("Recovering the cameras")
        placed = count(2)

        def report() -> None:
            progress.report("Recovering the cameras", min(next(placed) / len(shots), 1))

        options = _mapping_options(colmap)
        models = colmap.incremental_mapping(database, folder, folder, options, next_image_callback=report)
    scenes = [_scene(model, named) for model in models.values()]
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
                    known[camera] = opened.write_camera(_colmap_camera(colmap, camera))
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


def _colmap_camera(colmap: Any, camera: Camera) -> Any:
    model, values = colmap_camera(camera)
    return colmap.Camera(
        model=model,
        width=camera.width,
        height=camera.height,
        params=values,
        has_prior_focal_length=True,
    )


def _mapping_options(colmap: Any) -> Any:
    options = colmap.IncrementalPipelineOptions(
        ba_refine_focal_length=False,
        ba_refine_extra_params=False,
        extract_colors=False,
        min_model_size=2,
        random_seed=0,
        # With known intrinsics the model needs far less adjusting than COLMAP's defaults give it.
        ba_global_frames_ratio=1.6,
        ba_global_points_ratio=1.6,
        ba_global_max_refinements=2,
        ba_global_function_tolerance=1e-5,
        ba_local_max_refinements=1,
        ba_local_function_tolerance=1e-3,
    )
    options.mapper.abs_pose_refine_focal_length = options.mapper.abs_pose_refine_extra_params = False
    options.mapper.init_min_tri_angle = 8
    options.triangulation.ignore_two_view_tracks = False
    return options


def _scene(model: Any, named: dict[str, Shot]) -> Scene:
    scene = Scene({}, {})
    positions = {key: point.xyz for key, point in model.points3D.items()}
    for image in sorted((model.images[key] for key in model.reg_image_ids()), key=lambda image: image.name):
        shot, pose = named[image.name], Pose.from_matrix(image.cam_from_world().matrix())
        points = [positions[seen.point3D_id] for seen in image.get_observation_points2D()]
        scene.camera_from_world[shot] = pose
        scene.points_in_camera[shot] = pose.apply(np.reshape(points, (-1, 3)))
    return scene
