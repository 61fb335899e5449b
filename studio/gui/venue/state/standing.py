"""A landmark as the views handle it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.pose import Pose
from studio.operations.standing import box_corners, foot_of, stood
from studio.positioning.landmarks import Landmark, Sign
from studio.positioning.printed import PrintedMarker, check_distinct
from studio.positioning.scanned import ScannedObject
from studio.project.document import Document
from studio.project.records import LandmarkRecord, Thing, new_id

Extent = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Standing:
    name: str
    mesh_id: str | None
    venue_from_object: Pose
    signs: tuple[Sign, ...] = ()
    box: Extent | None = None
    """The mesh's lowest and highest corner, once it has been read."""
    id: str = field(default_factory=new_id)
    marker: PrintedMarker | None = None
    doubts: tuple[float, float] = Landmark.shift_doubt, Landmark.turn_doubt
    """No view edits them, but they are stored again with the rest."""
    scanned: ScannedObject | None = None

    @staticmethod
    def of(record: LandmarkRecord, box: Extent | None) -> "Standing":
        own, box = record.landmark, record.scanned.box if record.scanned else box
        item = Standing(own.name, record.mesh_id, own.venue_from_object, own.signs, box, record.id, record.marker)
        return replace(item, doubts=(own.shift_doubt, own.turn_doubt), scanned=record.scanned)

    def record(self, venue_id: str) -> LandmarkRecord:
        landmark = Landmark(self.name, self.venue_from_object, self.signs, *self.doubts)
        return LandmarkRecord(venue_id, self.mesh_id, landmark, self.marker, self.scanned, id=self.id)

    def thing(self, document: Document) -> Thing:
        return document.thing_of(self.record(""))

    @property
    def sized(self) -> bool:
        """Whether its `bounds` are known."""
        return bool(self.marker or self.box)

    @property
    def bounds(self) -> Floats:
        return self.marker.mesh.bounds if self.marker else np.array(self.box or np.zeros((2, 3)))

    @property
    def corners(self) -> Floats:
        return box_corners(self.bounds, self.venue_from_object)

    @property
    def foot(self) -> Floats:
        """The middle of an object's bottom, or of a marker's pattern."""
        return foot_of(self._footing, self.venue_from_object)

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(np.ptp(self.bounds, axis=0))) / 2

    def moved(self, foot: Floats, turn: float = 0.0) -> "Standing":
        return replace(self, venue_from_object=stood(self._footing, self.venue_from_object.rotation, foot, turn))

    def pointing(self, index: int, target: Floats) -> "Standing":
        """With one sign's arrow turned to a point (3,)."""
        x, y, z = target.round(2).tolist()
        sign = replace(self.signs[index], towards=(x, y, z))
        return replace(self, signs=(*self.signs[:index], sign, *self.signs[index + 1 :]))

    @property
    def _footing(self) -> Floats:
        return np.zeros((2, 3)) if self.marker else self.bounds


def check_markers(items: Iterable[Standing]) -> None:
    check_distinct((each.name, each.marker) for each in items if each.marker)
