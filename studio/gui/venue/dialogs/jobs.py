"""What the worker runs for these dialogs, under the rules of `studio.gui.jobs`."""

from pathlib import Path
from typing import Any

import numpy as np

from studio.calibration.result import Calibration
from studio.coverage.goals import Goals
from studio.coverage.layout import Layout
from studio.coverage.summary import Summary, summarise
from studio.coverage.venue import Venue
from studio.formats.photo import Photo
from studio.formats.plan import Drawing, read_drawing
from studio.geometry.arrays import Floats
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.operations import coverage, placing
from studio.operations.files import checked_mesh
from studio.operations.inputs import load_photo
from studio.project.records import MeshRecord
from studio.runtime.progress import Progress

SURFACE_DEPTH = 4
"""How far behind the nearest point a corner or a scan's point may lie and still be picked, in widths of the cone."""


def drawing(path: Path, page: int, *, progress: Progress) -> Drawing:
    progress.report(f"Reading {path.name}")
    return read_drawing(path, page)


def photo(path: Path, *, progress: Progress) -> Photo:
    progress.report(f"Reading {path.name}")
    return load_photo(path)


def suggest(
    venue: Venue, goals: Goals, lens: Camera, *, progress: Progress, **wish: Any
) -> tuple[Layout, Summary, tuple[str, ...]]:
    made = coverage.suggest_cameras(venue, [lens], goals=goals, progress=progress, **wish)
    summary = summarise(coverage.coverage(venue, made.cameras, goals=goals, progress=progress))
    return Layout("", made.cameras), summary, made.notes


def place_by_object(
    path: Path, mesh: MeshRecord, venue_from_object: Pose, box: Box, lens: Camera | None, *, progress: Progress
) -> placing.Placement:
    checked_mesh(mesh)
    return placing.place_by_object(
        path, mesh.source, venue_from_object, unit=mesh.unit, box=box, camera=lens, progress=progress
    )


def place_by_calibration(calibration: Calibration, index: int, *, progress: Progress) -> placing.Placement:
    return placing.place_by_calibration(calibration, index)


def pick(venue: Venue, eye: Floats, direction: Floats, cone: float, cut: float, *, progress: Progress) -> Floats | None:
    """The point (3,) that is seen along a ray, below the z `cut`.

    It is a scan's own point or a mesh's corner within `cone` radians, or else where the ray meets a surface.
    """
    progress.report("Picking")
    sightlines = coverage.sightlines_of(venue, progress)
    if eye[2] > cut and direction[2] >= 0:
        return None
    skipped = (cut - eye[2]) / direction[2] if eye[2] > cut else 0.0
    if venue.kind == "cloud":
        preview = coverage.preview_of(venue, progress)
        points, hit = preview.points + preview.origin, np.inf
    else:
        points = sightlines.space.solid.vertices + sightlines.space.origin
        hit = skipped + float(sightlines.first_hit((eye + skipped * direction)[None], direction[None])[0][0])
    points = points[points[:, 2] <= cut]
    along = (points - eye) @ direction
    off = np.linalg.norm(points - eye - along[:, None] * direction, axis=1)
    near = off < cone * along
    front = along[near].min(initial=np.inf) if venue.kind == "cloud" else hit
    if (near := near & (along <= front * (1 + SURFACE_DEPTH * cone))).any():
        return points[near][(off[near] / along[near]).argmin()]
    return eye + hit * direction if np.isfinite(hit) and eye[2] + hit * direction[2] <= cut else None
