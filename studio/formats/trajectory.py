"""Poses over time, as TUM's text or as CSV."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from studio.formats.pose_columns import CAMERA_CENTRE, POSE, pose_cells
from studio.formats.sheet import cell_text, write_table
from studio.geometry.pose import Pose
from studio.runtime.files import write_text

COLUMNS = ("frame", "time", "photo", "object", "scaled", "matches", *POSE, *CAMERA_CENTRE)


class Sighting(NamedTuple):
    """One object in one frame."""

    frame: int
    time: float | None
    photo: str
    name: str
    scaled: bool
    matches: int
    camera_from_object: Pose


def write_tum(path: Path, sightings: Iterable[Sighting], *, scaled: bool) -> None:
    """The camera's pose in one object's frame. A photo's timestamp is its number."""
    from scipy.spatial.transform import Rotation

    unit = "in metres" if scaled else "UNSCALED: lengths are in the map's own unit, not in metres"
    lines = [
        f"# The camera (x right, y down, z forward) in the object's frame, {unit}",
        "# timestamp tx ty tz qx qy qz qw",
    ]
    for each in sightings:
        pose = each.camera_from_object.inverse()
        values = *pose.translation, *Rotation.from_matrix(pose.rotation).as_quat(canonical=True)
        lines.append(f"{each.frame if each.time is None else each.time:.6f} " + " ".join(f"{v:.9f}" for v in values))
    write_text(path, "\n".join(lines))


def write_trajectory_table(path: Path, sightings: Iterable[Sighting]) -> None:
    write_table(path, COLUMNS, map(_cells, sightings))


def _cells(sighting: Sighting) -> list[object]:
    frame, time, photo, name, scaled, matches, pose = sighting
    return [frame, time, cell_text(photo), cell_text(name), int(scaled), matches, *pose_cells(pose)]
