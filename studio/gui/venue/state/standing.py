"""A landmark as the views handle it."""

from dataclasses import dataclass, field, replace

import numpy as np

from studio.coverage.venue import Corner
from studio.geometry.arrays import Floats
from studio.geometry.pose import Pose
from studio.operations.standing import box_corners, foot_of, stood
from studio.positioning.landmarks import Landmark, Sign
from studio.project.records import LandmarkRecord, new_id

Extent = tuple[Corner, ...]


@dataclass(frozen=True)
class Standing:
    name: str
    mesh_id: str
    venue_from_object: Pose
    signs: tuple[Sign, ...] = ()
    box: Extent | None = None
    """The mesh's lowest and highest corner, once it has been read."""
    id: str = field(default_factory=new_id)

    @staticmethod
    def of(record: LandmarkRecord, box: Extent | None) -> "Standing":
        own = record.landmark
        return Standing(own.name, record.mesh_id, own.venue_from_object, own.signs, box, record.id)

    def record(self, venue_id: str) -> LandmarkRecord:
        landmark = Landmark(self.name, self.venue_from_object, self.signs)
        return LandmarkRecord(venue_id, self.mesh_id, landmark, id=self.id)

    @property
    def bounds(self) -> Floats:
        return np.array(self.box or np.zeros((2, 3)))

    @property
    def corners(self) -> Floats:
        return box_corners(self.bounds, self.venue_from_object)

    @property
    def foot(self) -> Floats:
        return foot_of(self.bounds, self.venue_from_object)

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(np.ptp(self.bounds, axis=0))) / 2

    def moved(self, foot: Floats, turn: float = 0.0) -> "Standing":
        return replace(self, venue_from_object=stood(self.bounds, self.venue_from_object.rotation, foot, turn))

    def pointing(self, index: int, target: Floats) -> "Standing":
        """With one sign's arrow turned to a point (3,)."""
        x, y, z = target.round(2).tolist()
        sign = replace(self.signs[index], towards=(x, y, z))
        return replace(self, signs=(*self.signs[:index], sign, *self.signs[index + 1 :]))
