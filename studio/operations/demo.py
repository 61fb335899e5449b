"""The main job on the sample scene."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from studio.coverage.venue import Venue
from studio.geometry.pose import Pose, rotation_angle
from studio.geometry.voxels import VoxelGrid
from studio.operations.estimate import Estimate, estimate
from studio.operations.inputs import PathLike
from studio.operations.landmarks import add_landmark
from studio.operations.overlay import overlay
from studio.operations.projects import open_project, project_from_estimate
from studio.operations.sample import Sample, make_sample, make_sample_venue, make_visitor_photo
from studio.operations.venues import set_venue, store_layout
from studio.runtime.progress import SILENT, Progress
from studio.segmentation.prompt import Prompt


@dataclass(frozen=True)
class Demo:
    sample: Sample
    estimate: Estimate
    overlay: Path
    project: Path
    notes: tuple[str, ...]
    visitor: Path
    """A phone's photo from inside the project's venue."""
    venue_from_visitor: Pose
    """Where that was taken."""

    def to_json(self) -> dict[str, Any]:
        found, truth = self.estimate.camera_from_object, self.sample.camera_from_object
        return self.estimate.to_json() | {
            "overlay": str(self.overlay),
            "project": str(self.project),
            "angle_error_degrees": float(np.degrees(rotation_angle(found.rotation, truth.rotation))),
            "distance_error": float(np.linalg.norm(found.translation - truth.translation)),
            "visitor": str(self.visitor),
            "visitor_venue_from_camera": self.venue_from_visitor.matrix.tolist(),
            "visitor_voxel": VoxelGrid(Venue.voxel_size).index(self.venue_from_visitor.translation).tolist(),
            "notes": list(self.notes),
        }


def demo(out: PathLike, *, weights: PathLike | None = None, progress: Progress = SILENT) -> Demo:
    """Make the sample scene in the folder `out`, find its pose, and write `overlay.png`, a project and `visitor.jpg`.

    The project is `demo.studio`, with a venue in which the photo can be located. One that is there already may hold the
    user's work, so the new one gets a number.
    """
    from studio.learning.pretrained import ModelUnavailable

    folder, notes = Path(out), list[str]()
    sample = make_sample(folder / "sample", progress)
    run = partial(estimate, sample.photo, sample.mesh, camera=sample.camera, box=sample.box, progress=progress)
    try:
        found = run(weights=weights)
    except ModelUnavailable as error:
        notes.append(f"{error} The sample's own mask was used.")
        found = run(mask=sample.mask)
    overlay(sample.photo, sample.mesh, found, out=folder / "overlay.png")
    project, number = folder / "demo.studio", 1
    while project.exists():
        number += 1
        project = folder / f"demo-{number}.studio"
    prompt = Prompt(sample.box)
    project_from_estimate(project, sample.photo, sample.mesh, None, found.camera, found.camera_source, prompt, found)
    museum = make_sample_venue(folder / "sample")
    with open_project(project) as opened:
        set_venue(opened, museum.name, museum.venue, museum.goals)
        store_layout(opened, museum.layout)
        for mesh, landmark in museum.landmarks:
            add_landmark(opened, mesh, landmark.venue_from_object, landmark.name, landmark.signs)
    progress.report("Taking the visitor's photo")
    visitor = folder / "visitor.jpg"
    return Demo(sample, found, folder / "overlay.png", project, tuple(notes), visitor, make_visitor_photo(visitor))
