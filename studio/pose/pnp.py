"""A pose from point pairs alone."""

from collections.abc import Sequence

from studio.geometry.camera import Camera
from studio.geometry.pairs import PointPair, pair_arrays
from studio.geometry.pnp import best_pose
from studio.geometry.pose import Pose
from studio.runtime.errors import StudioError

FEWEST_PAIRS = 4


def pose_from_pairs(pairs: Sequence[PointPair], camera: Camera) -> Pose:
    """For at least FEWEST_PAIRS pairs, which may lie in a plane but not on a line."""
    if (pose := best_pose(*pair_arrays(pairs), camera)) is None:
        raise StudioError("These point pairs give no pose. Spread them over the object, and not along one line.")
    return pose
