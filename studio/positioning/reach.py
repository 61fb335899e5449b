"""Where a phone sees a landmark, and how far off its position will be."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from studio.calibration.prior import EXIF_DOUBT
from studio.coverage.goals import Goals
from studio.coverage.zones import zone_floors
from studio.geometry.arrays import Floats, Indices, Mask, normalised
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose, looking_along, rotation_angle
from studio.geometry.symmetry import Symmetries
from studio.positioning.map_reach import lone_map_error, map_range, scanned_from
from studio.positioning.marker_reach import lone_error, marker_range, readable
from studio.positioning.mesh_reach import mesh_range, position_error
from studio.positioning.printed import PrintedMarker
from studio.scanning.maps import ObjectMap

if TYPE_CHECKING:
    from studio.coverage.sightlines import Sightlines

PHONE = Camera.centred(520, 640, 480)
"""A phone's main lens, 28 mm in full-frame terms, in the pixels that the detector works on."""
LARGEST = 240
"""The radius in pixels of a landmark's bounding sphere beyond which it does not fit the photo."""
SIGHTED = np.vstack([np.zeros(3), np.eye(3), -np.eye(3)]) * 0.3
"""Where lines of sight go to, as shares of the sides of a landmark's box and from its middle."""
MOST_IN_VIEW = 4
"""Of the landmarks that a voxel sees, only so many of the largest are combined."""
ALIKE_ANGLE = np.radians(10)
SLACK = 0.02
"""In metres: a surface so near a landmark's box is the landmark itself, as the venue's file has it."""
MARKER_WORTH = 0.3
"""Beside other landmarks, a marker or a map counts as an object of this share of its radius: its shape is less sure."""
CHUNK = 20_000


@dataclass(frozen=True)
class Beacon:
    """A landmark with its mesh."""

    name: str
    mesh: Mesh
    symmetries: Symmetries
    venue_from_object: Pose
    marker: PrintedMarker | None = None
    """If it is one, whose sheet the mesh then is."""
    mapped: ObjectMap | None = None
    """If it is a scanned object."""

    @property
    def range(self) -> float:
        if self.mapped:
            return map_range(self.mapped, PHONE)
        return marker_range(self.marker, PHONE) if self.marker else mesh_range(self.mesh, PHONE)

    @property
    def centre(self) -> Floats:
        return self.venue_from_object.apply(self.mesh.centre)


class Reach(NamedTuple):
    """Of n voxels."""

    seen: Mask
    """(n, landmarks): in plain sight, and of a size that the detector finds."""
    error: Floats
    """(n,): the root-mean-square position error of the best photo, in metres. NaN where no photo gives a position."""

    @property
    def located(self) -> Mask:
        return np.isfinite(self.error)

    @property
    def ambiguous(self) -> Mask:
        """Landmarks are seen, but they would look the same from another place."""
        return self.seen.any(1) & ~self.located


@dataclass(frozen=True)
class ZoneReach:
    name: str
    area: float
    """In square metres."""
    share: float | None
    """Of that area, where a phone can be located. None if the zone has no floor."""
    ambiguous_share: float | None
    median_error: float | None
    """Where it can, in metres."""


@dataclass(frozen=True)
class ReachSummary:
    whole: ZoneReach
    """All counted floor."""
    zones: tuple[ZoneReach, ...]
    height: float
    notes: tuple[str, ...]


class PhoneCoverage:
    """Voxels are worked out when they are asked for. `focal_doubt` is a share of the focal length."""

    def __init__(
        self, sightlines: "Sightlines", beacons: Sequence[Beacon], goals: Goals, focal_doubt: float = EXIF_DOUBT
    ) -> None:
        self._sightlines, self.space = sightlines, sightlines.space
        self.beacons, self.goals, self.focal_doubt = tuple(beacons), goals, focal_doubt
        self._centres = np.reshape([beacon.centre for beacon in beacons], (-1, 3))
        self._radii = np.array([beacon.mesh.radius for beacon in beacons])
        self._patterned = np.array([bool(beacon.marker or beacon.mapped) for beacon in beacons], bool)
        self._tells_place = cache(lambda members: not looks_alike_elsewhere(self.beacons, members))

    def at(self, indices: Indices) -> Reach:
        """For the voxels (n, 3) with these indices in the space's cells."""
        return self.at_points(self.space.centre(indices + self.space.first))

    def at_points(self, points: Floats) -> Reach:
        """For phones at points (n, 3) in the venue's frame."""
        seen, error = np.zeros((len(points), len(self.beacons)), bool), np.full(len(points), np.nan)
        for index, beacon in enumerate(self.beacons):
            seen[:, index] = self._sees(beacon, points)
        rows = np.flatnonzero(seen.any(1))
        for start in range(0, len(rows), CHUNK):
            some = rows[start : start + CHUNK]
            error[some] = self._least_error(points[some], seen[some])
        return Reach(seen, error)

    def summary(self) -> ReachSummary:
        """Of the floor at the goals' own height: a zone's height is that of what its cameras watch, not of a phone."""
        floors = zone_floors(self.space, goals := self.goals.for_phones)
        indices, places = np.unique(np.concatenate([floor.indices for floor in floors]), axis=0, return_inverse=True)
        reach, ends = self.at(indices), np.cumsum([len(floor.indices) for floor in floors])

        def judged(name: str, rows: Indices) -> ZoneReach:
            errors = reach.error[rows][reach.located[rows]]
            shares = (float(mask[rows].mean()) if len(rows) else None for mask in (reach.located, reach.ambiguous))
            median = float(np.median(errors)) if len(errors) else None
            return ZoneReach(name, len(rows) * self.space.size**2, next(shares), next(shares), median)

        parts = zip(floors, np.split(places.ravel(), ends[:-1]), strict=True)
        zones = tuple(judged(floor.name, rows) for floor, rows in parts)
        notes = tuple(self._note(index, reach.seen[:, index]) for index in range(len(self.beacons)))
        return ReachSummary(judged("All", np.arange(len(indices))), zones, goals.height, tuple(filter(None, notes)))

    def _note(self, index: int, seen: Mask) -> str:
        beacon = self.beacons[index]
        if not seen.any():
            hidden = "hidden, turned away" if self._patterned[index] else "hidden"
            return f"No phone sees {beacon.name}: it is {hidden}, or over {beacon.range:.1f} m away."
        if self._tells_place((index,)):
            return ""
        cause = "has a twin" if sum(other.mesh == beacon.mesh for other in self.beacons) > 1 else "is symmetric"
        return f"{beacon.name} {cause}, so it gives a position only together with another landmark."

    def _sees(self, beacon: Beacon, points: Floats) -> Mask:
        """Its middle must be in sight, and at least four of its six sides."""
        mesh, pose = beacon.mesh, beacon.venue_from_object
        distances = np.linalg.norm(points - beacon.centre, axis=1)
        seen = (distances <= beacon.range) & (distances >= mesh.radius * PHONE.fx / LARGEST)
        if beacon.marker:
            seen &= readable(beacon.marker, pose.inverse().apply(points), PHONE)
        if beacon.mapped:
            seen &= scanned_from(beacon.mapped, pose.inverse().apply(points))
        if not seen.any():
            return seen
        near, slack = points[seen], SLACK + self.space.clearance
        middle, open_lines = mesh.bounds.mean(0), []
        for target in pose.apply(middle + SIGHTED * mesh.extent):
            # The rays start at the phones, as the venue may hold the landmark itself, which nothing sees out of.
            lengths = np.linalg.norm(target - near, axis=1)
            hit = np.minimum(self._sightlines.first_hit(near, target - near)[0], lengths)
            ends = pose.inverse().apply(near + (target - near) * (hit / lengths)[:, None])
            open_lines.append((np.abs(ends - middle) <= mesh.extent / 2 + slack).all(1))
        in_sight = open_lines[0] & (np.sum(open_lines[1:], axis=0) >= 4)
        if self.space.unscanned is not None:
            above = np.append(beacon.centre[:2], pose.apply(mesh.hull)[:, 2].max() + slack)
            clear, verified = self._sightlines.clear(above, near)
            in_sight &= verified | ~clear
        seen[seen] = in_sight
        return seen

    def _least_error(self, points: Floats, seen: Mask) -> Floats:
        """The phone is aimed at each landmark, and midway between each two."""
        offsets = self._centres - points[:, None]
        sizes = np.where(seen, self._radii / np.linalg.norm(offsets, axis=2).clip(1e-9), 0)
        chosen = np.argsort(-sizes, axis=1)[:, :MOST_IN_VIEW]
        offsets, sizes = np.take_along_axis(offsets, chosen[..., None], 1), np.take_along_axis(sizes, chosen, 1)
        least, places = np.full(len(points), np.nan), range(chosen.shape[1])
        for first, second in (*zip(places, places, strict=True), *combinations(places, 2)):
            aims = normalised(offsets[:, first]) + normalised(offsets[:, second])
            rows = np.flatnonzero((sizes[:, second] > 0) & (np.linalg.norm(aims, axis=1) > 1))
            # The slight lean keeps a phone that looks straight down defined.
            centres = offsets[rows] @ looking_along(aims[rows], down=(1e-4, 2e-4, -1)).swapaxes(1, 2)
            half = np.array([PHONE.width, PHONE.height]) / 2 / PHONE.fx - sizes[rows, :, None] + 1e-9
            inside = (sizes[rows] > 0) & (np.abs(centres[..., :2]) <= half * centres[..., 2:]).all(2)
            groups, group_of = np.unique(np.sort(np.where(inside, chosen[rows], -1)), axis=0, return_inverse=True)
            telling = np.array([self._tells_place(tuple(each[each >= 0].tolist())) for each in groups], bool)
            good = telling[group_of.ravel()]
            rows, centres, inside = rows[good], centres[good], inside[good]
            radii = (self._radii * np.where(self._patterned, MARKER_WORTH, 1))[chosen[rows]]
            errors = position_error(centres, radii, inside, PHONE, self.focal_doubt)
            single = inside.sum(1) == 1
            for index in np.unique(members := chosen[rows, first]):
                beacon, alone = self.beacons[index], (members == index) & single & inside[:, first]
                eyes = beacon.venue_from_object.inverse().apply(points[rows[alone]])
                if beacon.marker:
                    errors[alone] = lone_error(beacon.marker, eyes, PHONE, self.focal_doubt)
                elif beacon.mapped:
                    errors[alone] = lone_map_error(beacon.mapped, eyes, self.focal_doubt)
            # Whatever is alone in a photo that is aimed elsewhere gets a photo of its own.
            errors[single & ~inside[:, first] & self._patterned[chosen[rows]].any(1)] = np.nan
            least[rows] = np.fmin(least[rows], errors)
        return least


def looks_alike_elsewhere(beacons: Sequence[Beacon], members: Sequence[int]) -> bool:
    """Whether a rigid motion takes each of these landmarks to a place where one just like it stands."""
    if not members:
        return True
    first = beacons[members[0]]
    alike = [
        Pose.stack(
            [other.venue_from_object @ own.symmetries.transforms(72) for other in beacons if other.mesh == own.mesh]
        )
        for own in (beacons[index] for index in members)
    ]
    motions = alike[0] @ first.venue_from_object.inverse()
    shifts = np.linalg.norm(motions.apply(first.centre) - first.centre, axis=1)
    motions = motions[(rotation_angle(motions.rotation, np.eye(3)) > ALIKE_ANGLE) | (shifts > first.mesh.radius)]
    for index, twins in zip(members[1:], alike[1:], strict=True):
        own = beacons[index]
        moved, slack = motions @ own.venue_from_object, 0.05 * np.linalg.norm(own.centre - first.centre)
        apart = np.linalg.norm(moved.apply(own.mesh.centre)[:, None] - twins.apply(own.mesh.centre), axis=2)
        turned = rotation_angle(moved.rotation[:, None], twins.rotation)
        motions = motions[((apart < own.mesh.radius / 2 + slack) & (turned < ALIKE_ANGLE)).any(1)]
    return len(motions) > 0
