"""Poses over time, as TUM's text or as CSV."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from studio.formats.marker_table import POSE
from studio.formats.sheet import cell_text
from studio.geometry.pose import Pose, camera_centre
from studio.runtime.files import replacing, write_text

COLUMNS = ("frame", "time", "photo", "object", "scaled", "matches", *POSE, "camera_x", "camera_y", "camera_z")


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
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(COLUMNS)
        for frame, time, photo, name, scaled, matches, pose in sightings:
            numbers = (value for part in (pose.rotation, pose.translation, camera_centre(pose)) for value in part.flat)
            table.writerow([frame, time, cell_text(photo), cell_text(name), int(scaled), matches, *map(float, numbers)])
