"""Cameras and points from close-ups of an object, by COLMAP's incremental mapper."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from studio.formats.rig import CORNER_ORIGIN
from studio.geometry.arrays import Floats, Indices, Mask
from studio.geometry.pose import Pose, mirrored_tilt
from studio.runtime.files import temporary_folder
from studio.runtime.progress import Progress
from studio.scanning.close_ups import EPIPOLAR, FEWEST_MATCHES, CloseUp, Matches
from studio.scanning.colmap import known_camera, load_pycolmap, mapped, mapping_options, pose_of

REPROJECTED = 2.5
"""The tolerance, in a close-up's pixels."""
FEWEST_SEEN = 8
"""Known points that place a close-up."""


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """In a frame and a unit of its own."""

    view_from_world: dict[int, Pose]
    """For the close-ups that were placed."""
    points: Floats
    observations: Indices
    """(n, 3): a point, a close-up, and its feature there."""

    def with_points(self, keep: Mask) -> "Reconstruction":
        observations = self.observations[keep[self.observations[:, 0]]]
        observations[:, 0] = (np.cumsum(keep) - 1)[observations[:, 0]]
        return Reconstruction(self.view_from_world, self.points[keep], observations)

    def misses(self, close_ups: Sequence[CloseUp]) -> Floats:
        """Of each observation, in pixels."""
        misses = np.zeros(len(self.observations))
        for index, view_from_world in self.view_from_world.items():
            points, _, features = self.observations[own := self.observations[:, 1] == index].T
            pixels = close_ups[index].lookout.camera.project(view_from_world.apply(self.points[points]))
            misses[own] = np.linalg.norm(pixels - close_ups[index].features.pixels[features], axis=1)
        return misses


def reconstruct(
    close_ups: Sequence[CloseUp], matches: Matches, progress: Progress, start: tuple[int, int] | None = None
) -> Reconstruction | None:
    """Of the largest group of close-ups that fit together, or of that which grows from the pair `start`."""
    colmap, options = load_pycolmap(), mapping_options()
    options.min_num_matches, options.init_num_trials, options.max_num_models = FEWEST_MATCHES, 10, 3
    options.mapper.init_min_num_inliers, options.mapper.init_max_error = 40, EPIPOLAR
    options.mapper.abs_pose_min_num_inliers, options.mapper.abs_pose_min_inlier_ratio = FEWEST_SEEN, 0.15
    options.mapper.abs_pose_max_error, options.mapper.filter_max_reproj_error = 3 * REPROJECTED, REPROJECTED
    if start:
        options.init_image_id1, options.init_image_id2 = start[0] + 1, start[1] + 1
        options.mapper.init_min_tri_angle, options.multiple_models = 4, False
    with temporary_folder() as scratch:
        path = scratch / "features.db"
        with colmap.Database.open(path) as database, colmap.DatabaseTransaction(database):
            for index, close_up in enumerate(close_ups, 1):
                camera = database.write_camera(known_camera(close_up.lookout.camera))
                database.write_image(colmap.Image(name=str(index), camera_id=camera, image_id=index), use_image_id=True)
                database.write_keypoints(index, (close_up.features.pixels + CORNER_ORIGIN).astype(np.float32))
            calibrated = colmap.TwoViewGeometryConfiguration.CALIBRATED
            for (first, second), pairs in matches.items():
                geometry = colmap.TwoViewGeometry(config=calibrated, inlier_matches=pairs.astype(np.uint32))
                database.write_two_view_geometry(first + 1, second + 1, geometry)
        models = mapped(path, options, len(close_ups), progress)
    model = max(models, key=lambda each: each.num_reg_images(), default=None)
    if model is None or model.num_points3D() < FEWEST_MATCHES:
        return None
    both = [_converted(each) for each in (model, _mirrored(model))]
    return min(both, key=lambda each: float(np.mean(each.misses(close_ups) ** 2)))


def _mirrored(model: Any) -> Any:
    """The model with hills for valleys, which looks the same from afar, adjusted anew."""
    colmap, other = load_pycolmap(), deepcopy(model)
    middle = np.median([point.xyz for point in model.points3D.values()], axis=0)
    for point in other.points3D.values():
        point.xyz = middle + (point.xyz - middle) * [1, 1, -1]
    for key in other.reg_image_ids():
        twin = mirrored_tilt(pose_of(other.images[key]), through=middle)
        other.images[key].frame.rig_from_world = colmap.Rigid3d(twin.matrix[:3])
    options = colmap.BundleAdjustmentOptions(refine_focal_length=False, refine_extra_params=False, print_summary=False)
    options.ceres.solver_options.max_num_iterations = 8
    config = colmap.BundleAdjustmentConfig()
    for key in other.reg_image_ids():
        config.add_image(key)
    config.fix_gauge(colmap.BundleAdjustmentGauge.TWO_CAMS_FROM_WORLD)
    colmap.create_default_bundle_adjuster(options, config, other).solve()
    return other


def _converted(model: Any) -> Reconstruction:
    poses = {key - 1: pose_of(model.images[key]) for key in sorted(model.reg_image_ids())}
    points = list(model.points3D.values())
    seen = [
        (index, each.image_id - 1, each.point2D_idx)
        for index, point in enumerate(points)
        for each in point.track.elements
    ]
    return Reconstruction(
        poses, np.reshape([point.xyz for point in points], (-1, 3)), np.reshape(seen, (-1, 3)).astype(int)
    )
