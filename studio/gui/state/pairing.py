"""Point pairs: a point on the mesh, then its place in the photo."""

from dataclasses import dataclass, replace

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.pairs import PointPair, pair_arrays
from studio.gui.stage import Point, Stage
from studio.gui.state.labelling import Labelling
from studio.gui.state.moving import posed
from studio.gui.state.session import Session
from studio.pose.pnp import FEWEST_PAIRS, pose_from_pairs
from studio.runtime.errors import StudioError

MARKER_REACH = 9
"""How near to a marker the pointer must be, in screen pixels."""
PointInObject = tuple[float, float, float]


@dataclass
class _Held:
    """The pair that the pointer is dragging. An index past the last pair makes a new one."""

    index: int
    pair: PointPair
    stage: Stage
    start: Point
    changed: bool


class Pairing:
    def __init__(self, session: Session, labelling: Labelling) -> None:
        self._session, self._labelling = session, labelling
        self._picked: tuple[object, PointInObject] | None = None
        self._held: _Held | None = None

    @property
    def picked(self) -> PointInObject | None:
        """The point on the mesh that waits for its place in the photo."""
        return self._picked[1] if self._picked and self._picked[0] == self._subject else None

    @property
    def pairs(self) -> tuple[PointPair, ...]:
        """The selected label's, with the drag in progress."""
        pairs, held = self._session.label.pairs if self._session.label else (), self._held
        return (*pairs[: held.index], held.pair, *pairs[held.index + 1 :]) if held and held.changed else pairs

    @property
    def aiming(self) -> bool:
        """Whether the pointer is looking for a place in the photo."""
        return self.picked is not None or self._held is not None

    def markers(self, stage: Stage) -> Floats:
        """(n, 2): each pair's pixel in the photo, or its mesh point in the 3D view. NaN where it is out of sight."""
        points, pixels = pair_arrays(self.pairs)
        return pixels if stage.is_photo else on_stage(points, stage)

    def pick(self, point: Point, stage: Stage) -> bool:
        if hit := stage.hit(point, stage.selected):
            self._picked = self._subject, _in_object(hit.point_in_object)
            self._session.changed()
        return hit is not None

    def grab(self, point: Point, stage: Stage) -> bool:
        pairs = self.pairs
        if stage.is_photo and (picked := self.picked):
            self._held = _Held(len(pairs), PointPair(picked, point), stage, point, changed=True)
        elif (index := self._marker_at(point, stage)) is not None:
            self._held = _Held(index, pairs[index], stage, point, changed=False)
        elif stage.is_photo and self.pick(point, stage) and (picked := self.picked):
            # Dragging from the overlay to the photo makes the whole pair; a click leaves the point waiting.
            self._held = _Held(len(pairs), PointPair(picked, point), stage, point, changed=False)
        return self._held is not None

    def drag(self, point: Point) -> None:
        held = self._held
        if held is None or (not held.changed and held.stage.is_click(held.start, point)):
            return
        if held.stage.is_photo:
            camera = held.stage.viewpoint.camera
            x, y = np.clip(point, -0.5, [camera.width - 0.5, camera.height - 0.5]).tolist()
            held.pair, held.changed = held.pair._replace(pixel=(x, y)), True
        elif hit := held.stage.hit(point, held.stage.selected):
            held.pair, held.changed = held.pair._replace(point_in_object=_in_object(hit.point_in_object)), True
        self._session.changed()

    def release(self) -> None:
        pairs, held, self._held = self.pairs, self._held, None
        if held and held.changed:
            self._picked = None
            self._store("add point pair" if pairs[: held.index] == self.pairs else "move point pair", pairs, held.stage)

    def dismiss(self, point: Point, stage: Stage) -> None:
        """Lets go of the waiting point, or else deletes the pair under the pointer."""
        if self.picked:
            self.abandon()
        elif (index := self._marker_at(point, stage)) is not None:
            self.remove(index)

    def remove(self, index: int) -> None:
        self._store("remove point pair", self.pairs[:index] + self.pairs[index + 1 :])

    def clear(self) -> None:
        self._store("remove point pairs", ())

    def abandon(self) -> None:
        self._picked = self._held = None
        self._session.changed()

    @property
    def _subject(self) -> object:
        session = self._session
        return [record and record.id for record in (session.photo, session.mesh, session.label)]

    def _marker_at(self, point: Point, stage: Stage) -> int | None:
        gaps = np.linalg.norm(self.markers(stage) - point, axis=1)
        return int(np.nanargmin(gaps)) if (gaps < MARKER_REACH * stage.viewpoint.pixel).any() else None

    def _store(self, title: str, pairs: tuple[PointPair, ...], stage: Stage | None = None) -> None:
        """The pairs are saved even if they give no pose."""
        labelling, record = self._labelling, self._session.camera
        label, step = labelling.save(title, replace(labelling.target(), pairs=pairs))
        if record and len(pairs) >= FEWEST_PAIRS:
            pose = pose_from_pairs(pairs, record.camera)
            if (pose.apply(pair_arrays(pairs)[0])[:, 2] <= 0).any():
                raise StudioError("These point pairs put the object behind the camera. One of them must be wrong.")
            label = posed(label, pose, stage.shape, record.camera) if stage and stage.shape else label.with_pose(pose)
            labelling.correct(title, label, continues=step)
        elif pairs and label.camera_from_object and self._session.settings.snap:
            labelling.correct(title, label, continues=step)


def on_stage(points_in_object: Floats, stage: Stage) -> Floats:
    """Where the view shows points (n, 3) of the selected object: (n, 2), NaN where it does not."""
    if stage.selected is None:
        return np.full((len(points_in_object), 2), np.nan)
    return stage.viewpoint.project(stage.selected.camera_from_object.apply(points_in_object))


def _in_object(point: Floats) -> PointInObject:
    x, y, z = point.tolist()
    return x, y, z
