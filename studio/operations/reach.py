"""Where in a project's venue a phone can be located."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from studio.calibration.prior import EXIF_DOUBT
from studio.geometry.pose import Pose
from studio.operations.coverage import sightlines_of
from studio.operations.files import checked_mesh
from studio.operations.inputs import PathLike
from studio.operations.landmarks import landmarks_of
from studio.operations.loaded import symmetries_of
from studio.operations.map_files import checked_map
from studio.operations.sites import open_site
from studio.positioning.printed import PrintedMarker
from studio.positioning.reach import Beacon, PhoneCoverage
from studio.positioning.scanned import ScannedObject
from studio.project.document import Document
from studio.project.project import read_document
from studio.project.records import Thing
from studio.runtime.files import replacing
from studio.runtime.progress import SILENT, Progress

Placed = tuple[str, Thing, Pose]
"""A landmark's name, thing and `venue_from_object`."""


def phone_coverage(
    project: PathLike, *, exif: bool = True, voxel: float | None = None, progress: Progress = SILENT
) -> PhoneCoverage:
    """Its `summary()` gives each zone's share, and `at(indices)` any voxels.

    Every landmark counts as having a detector. Without `exif` the photos do not state their focal length, as a live
    camera's frames do not.
    """
    document = read_document(Path(project))
    site = open_site(project, voxel=voxel, progress=progress)
    beacons = beacons_of(placed_in(document), progress)
    return PhoneCoverage(sightlines_of(site, progress), beacons, site.goals, focal_doubt(exif))


def placed_in(document: Document) -> list[Placed]:
    return [
        (each.landmark.name, document.thing_of(each), each.landmark.venue_from_object)
        for each in landmarks_of(document)
    ]


def beacons_of(placed: Iterable[Placed], progress: Progress) -> list[Beacon]:
    beacons = []
    for name, thing, pose in placed:
        progress.report("Reading the landmarks")
        if isinstance(thing, PrintedMarker):
            beacons.append(Beacon(name, thing.mesh, thing.symmetries, pose, thing))
        elif isinstance(thing, ScannedObject):
            sought = checked_map(thing)
            beacons.append(Beacon(name, sought.mesh, sought.symmetries, pose, mapped=sought.map))
        else:
            mesh = checked_mesh(thing)
            beacons.append(Beacon(name, mesh, thing.symmetries or symmetries_of(mesh), pose))
    return beacons


def focal_doubt(exif: bool) -> float:
    from studio.positioning.focal import PHONE_DOUBT

    return EXIF_DOUBT if exif else PHONE_DOUBT


def export_phone_coverage(found: PhoneCoverage, out: PathLike, progress: Progress = SILENT) -> None:
    """An NPZ on the grid of the cameras' coverage, with `landmark_count`, `ambiguous` and `position_error`."""
    progress.report("Working out every voxel")
    space, free = found.space, found.space.free
    reach = found.at(np.argwhere(free))
    count, ambiguous, error = np.zeros(free.shape, np.uint16), np.zeros_like(free), np.full(free.shape, np.nan, "f4")
    count[free], ambiguous[free], error[free] = reach.seen.sum(1), reach.ambiguous, reach.error
    with replacing(Path(out)) as scratch, scratch.open("wb") as file:
        np.savez_compressed(
            file,
            origin=space.origin,
            voxel_size=space.size,
            address=space.first,
            free=free,
            landmark_count=count,
            ambiguous=ambiguous,
            position_error=error,
        )
