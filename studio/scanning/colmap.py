"""pycolmap, set up for cameras whose intrinsics are known."""

from itertools import count
from pathlib import Path
from typing import Any

from studio.formats.colmap import colmap_camera
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress


def load_pycolmap() -> Any:
    try:
        import pycolmap
    except ImportError as error:
        raise StudioError(
            'Recovering cameras needs pycolmap; run pip install ".[propagate]" in the Pose Studio checkout.'
        ) from error
    pycolmap.logging.minloglevel = int(pycolmap.logging.FATAL)
    return pycolmap


def known_camera(camera: Camera) -> Any:
    """As pycolmap takes it."""
    model, values = colmap_camera(camera)
    given = {"width": camera.width, "height": camera.height, "params": values, "has_prior_focal_length": True}
    return load_pycolmap().Camera(model=model, **given)


def pose_of(image: Any) -> Pose:
    """`camera_from_world` of an image that pycolmap has placed."""
    return Pose.from_matrix(image.cam_from_world().matrix())


def mapping_options() -> Any:
    """For known cameras."""
    options = load_pycolmap().IncrementalPipelineOptions(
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


def mapped(database: Path, options: Any, images: int, progress: Progress) -> list[Any]:
    """pycolmap's models of a database, whose folder it may write to."""
    placed = count(2)

    def report() -> None:
        progress.report("Recovering the cameras", min(next(placed) / images, 1))

    progress.report("Recovering the cameras")
    folder = database.parent
    return list(
        load_pycolmap().incremental_mapping(database, folder, folder, options, next_image_callback=report).values()
    )
