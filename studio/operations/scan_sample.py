"""Rendered footage to try scanning and tracking on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from studio.formats.camera import write_camera
from studio.formats.video import write_video
from studio.geometry.box import Box
from studio.geometry.pose import Pose
from studio.operations.inputs import PathLike
from studio.runtime.files import together
from studio.runtime.progress import SILENT, Progress

RATE = 15.0


@dataclass(frozen=True)
class ScanSample:
    scan: Path
    """A video that goes round a carton."""
    track: Path
    """A video in which the carton slides past a post."""
    camera: Path
    box: Box
    """Around the carton in the first frame of `scan`."""
    length: float
    """The carton's longest side, in metres."""
    scan_poses: Pose
    """The truth: each frame's `camera_from_object`, with the origin in the middle of the carton's bottom."""
    track_poses: Pose


@together()
def make_scan_sample(
    folder: PathLike, progress: Progress = SILENT, *, frames: tuple[int, int] = (72, 45), turn: float = 2 * np.pi
) -> ScanSample:
    """Write the two videos, with so many `frames` each, and their camera. The scan goes round by `turn` radians."""
    from studio.synthesis import carton

    scan, track, camera = (Path(folder, name) for name in ("carton-scan.mp4", "carton-track.mp4", "camera.json"))
    walk, slide = carton.walk_round(frames[0], turn), carton.slide_past(frames[1])
    for index, (path, take) in enumerate(((scan, walk), (track, slide))):
        progress.report("Filming the sample", index / 2)
        write_video(path, carton.film(take), RATE)
    write_camera(camera, carton.CAMERA)
    box = Box.around(carton.silhouette(walk.camera_from_carton[0]))
    return ScanSample(scan, track, camera, box, max(carton.SIDES), walk.camera_from_carton, slide.camera_from_carton)
