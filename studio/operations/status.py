"""Where the work on a project stands."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from studio.operations.files import changed_maps, changed_meshes, file_of, lost_records
from studio.operations.inputs import PathLike
from studio.operations.landmarks import landmarks_of
from studio.operations.review import review_queue
from studio.operations.venues import layouts_of, venue_of
from studio.project.project import read_document
from studio.project.records import PhotoStatus
from studio.runtime.progress import SILENT, Progress


@dataclass(frozen=True)
class Waiting:
    """A proposed label."""

    photo: str
    object: str
    posed: bool
    confidence: float | None


@dataclass(frozen=True)
class Calibrated:
    """A camera that was calibrated here."""

    source: str
    focal_px: float
    focal_interval_px: tuple[float, float]
    well_determined: bool
    photos: int
    """How many have it as their camera."""


@dataclass(frozen=True)
class Planned:
    """The project's venue."""

    name: str
    kind: str
    zones: list[str]
    layouts: dict[str, int]
    """By name, how many cameras each has."""
    landmarks: list[str]


@dataclass(frozen=True)
class Status:
    photos: dict[str, int]
    """How many are open, complete and skipped."""
    labels: dict[str, int]
    """How many are accepted and proposed."""
    objects: list[str]
    without_camera: int
    missing: list[str]
    changed_meshes: list[str]
    queue: list[Waiting]
    """Worst first."""
    cameras: list[Calibrated]
    venue: Planned | None
    changed_maps: list[str]


def project_status(project: PathLike, *, limit: int = 10, progress: Progress = SILENT) -> Status:
    """`limit` is the length at which the queue is cut off. The project may be open elsewhere."""
    document = read_document(Path(project))
    photos, meshes = document.photos, document.meshes
    states = Counter(photo.status for photo in photos.values())
    users = Counter(photo.camera_id for photo in photos.values())
    accepted = sum(bool(row.accepted) for row in document.labels.rows.values())
    venue, layouts = venue_of(document), {each.layout.name: len(each.layout.cameras) for each in layouts_of(document)}
    zones = [zone.name for zone in venue.goals.zones] if venue else []
    landmarks = [each.landmark.name for each in landmarks_of(document)]
    return Status(
        {status: states[status] for status in get_args(PhotoStatus)},
        {"accepted": accepted, "proposed": len(document.labels) - accepted},
        [mesh.name for mesh in meshes.values()],
        sum(photo.camera_id is None for photo in photos.values()),
        [str(file_of(record)) for record in lost_records(document)],
        [str(mesh.path) for mesh in changed_meshes(meshes.values(), progress)],
        [
            Waiting(
                str(photos[each.photo_id].path),
                meshes[each.mesh_id].name,
                bool(each.camera_from_object),
                each.confidence,
            )
            for each in review_queue(document)[:limit]
        ],
        [
            Calibrated(each.source, made.focal_px, made.focal_interval_px, made.well_determined, users[each.id])
            for each in document.cameras.values()
            if (made := each.calibration)
        ],
        Planned(venue.name, venue.venue.kind, zones, layouts, landmarks) if venue else None,
        [str(each.path) for each in changed_maps(document)],
    )
