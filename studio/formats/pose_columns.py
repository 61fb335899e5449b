"""A pose in a table that we write."""

from studio.geometry.pose import Pose, camera_centre

POSE = (*(f"r{row}{column}" for row in "123" for column in "123"), "tx", "ty", "tz")
CAMERA_CENTRE = ("camera_x", "camera_y", "camera_z")


def pose_cells(camera_from_object: Pose) -> list[float]:
    """For the columns `POSE` and `CAMERA_CENTRE`."""
    parts = camera_from_object.rotation, camera_from_object.translation, camera_centre(camera_from_object)
    return [float(value) for part in parts for value in part.flat]
