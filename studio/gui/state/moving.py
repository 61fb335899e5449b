"""Posing the selected object by hand: drags, nudges, flips and typed values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, looking_along, seen_towards
from studio.gui.gizmo import Gizmo, Handle, shifted, turned
from studio.gui.shapes import Shape
from studio.gui.stage import Point, Stage, overlap
from studio.gui.state.labelling import Labelling
from studio.gui.state.session import Session
from studio.gui.wording import typed_number
from studio.project.records import Label
from studio.runtime.errors import StudioError
from studio.segmentation.prompt import Prompt

NUDGE_STEP = np.array([0.02, 0.02, 0.1])
"""Right, down and away, in the object's radii. Distance shows least in a photo, so its step is the largest."""
NUDGE_TURN = np.radians(1)
KEY_REST = 0.7
"""Seconds without a key press before the snap starts. Longer than a held key takes to repeat."""
FIRST_SIZE = 0.15
"""The radius of an object that is placed alone, as a share of the photo's shorter side."""
FIRST_VIEW = looking_along(np.array([-0.5, 1, -0.6]), down=(0, 0, -1))


@dataclass
class Drag:
    label: Label
    stage: Stage
    gizmo: Gizmo
    handle: Handle
    start: Point
    pose: Pose | None = None
    """None until the pointer has left the place where it was pressed."""


class Moving:
    def __init__(self, session: Session, labelling: Labelling) -> None:
        self._session, self._labelling = session, labelling
        self.held: Drag | None = None
        self._nudged: tuple[str, int] | None = None

    @property
    def pose(self) -> Pose | None:
        """The saved one: a key that interrupts a snap goes on from what the user made."""
        return self._session.label.camera_from_object if self._session.label else None

    def grab(self, point: Point, stage: Stage) -> bool:
        gizmo, label = gizmo_on(stage), self._session.label
        if gizmo is None or label is None:
            return False
        handle = gizmo.handle_at(point)
        if handle in (None, Handle.MOVE) and (under := stage.object_at(point)):
            handle = Handle.MOVE if under is stage.selected or gizmo.on_middle(point) else None
        self.held = Drag(label, stage, gizmo, handle, point) if handle else None
        return self.held is not None

    def drag(self, point: Point) -> None:
        if (held := self.held) and (held.pose or not held.stage.is_click(held.start, point)):
            pose = held.gizmo.dragged(held.handle, held.start, point)
            if pose.apply(held.gizmo.centre)[2] > 0:
                held.pose = pose
                self._labelling.preview(held.label, pose)

    def release(self) -> None:
        held, label = self.held, self._session.label
        self.abandon()
        if held and held.pose and held.stage.shape and label and label.id == held.label.id:
            self._correct("move" if held.handle in (Handle.MOVE, Handle.DEPTH) else "turn", held.pose, held.stage.shape)

    def abandon(self) -> None:
        self.held = None
        self._labelling.end_preview()

    def place(self, point: Point, stage: Stage) -> None:
        """Puts the object at a pixel of the photo, as far away as its neighbours. It is too rough to be snapped."""
        if shape := stage.shape:
            camera = stage.viewpoint.camera
            depths = [other.camera_from_object.apply(other.shape.centre)[2] for other in stage.others]
            pose = first_pose(camera, shape, point, float(np.median(depths)) if depths else None)
            self._labelling.save("place", self._labelling.target().with_pose(pose))

    def nudge(self, shape: Shape, steps: Floats, turn: bool) -> None:
        """`steps` (3,) count along the camera's axes or, with `turn`, about them."""
        label, project = self._session.label, self._session.project
        if not (label and (pose := self.pose)):
            return
        if turn:
            pose = turned(pose, shape.centre, steps * NUDGE_TURN)
        else:
            pose = shifted(pose, shape.centre, steps * NUDGE_STEP * shape.radius)
        last = project.undoable
        goes_on = last and last.title == "nudge" and self._nudged == (label.id, last.number) and not project.redoable
        self._nudged = (
            label.id,
            self._correct("nudge", pose, shape, last.number if last and goes_on else None, KEY_REST),
        )

    def flip(self, shape: Shape, axis: int, degrees: int) -> None:
        """About one of the object's own axes, through its centre."""
        if pose := self.pose:
            flipped = turned(pose, shape.centre, pose.rotation[:, axis] * np.radians(degrees))
            self._correct("flip", flipped, shape, rest=KEY_REST)

    def type_pose(self, shape: Shape, pose: Pose) -> None:
        if pose.apply(shape.centre)[2] <= 0:
            raise StudioError("These values put the object behind the camera. Its z must be above zero.")
        if pose != self.pose:
            self._correct("type pose", pose, shape)

    def _correct(self, title: str, pose: Pose, shape: Shape, continues: int | None = None, rest: float = 0) -> int:
        record = self._session.camera
        label = posed(self._labelling.target(), pose, shape, record.camera if record else None)
        return self._labelling.correct(title, label, continues=continues, rest=rest)


def posed(label: Label, pose: Pose, shape: Shape, camera: Camera | None) -> Label:
    """The label at a pose made by hand. A mask that the object has left behind would pull it back, so it goes."""
    sketch = shape.sketch(camera, pose) if camera and label.mask else None
    if label.mask and sketch and not overlap(sketch.box, label.mask.box):
        label = replace(label, mask=None, prompt=Prompt())
    return label.with_pose(pose)


def gizmo_on(stage: Stage) -> Gizmo | None:
    """None unless the selected object has a pose and lies in front of the eye."""
    placed = stage.selected
    if placed is None or placed.label is None:
        return None
    if np.isnan(stage.viewpoint.project(placed.camera_from_object.apply(placed.shape.centre))).any():
        return None
    return Gizmo(stage.viewpoint, placed.camera_from_object, placed.shape.centre, placed.shape.radius)


def first_pose(camera: Camera, shape: Shape, pixel: Point, depth: float | None = None) -> Pose:
    """With the centre at `pixel`, seen from a little above as if the mesh's z axis pointed up."""
    depth = depth or shape.radius * camera.fx / (FIRST_SIZE * min(camera.width, camera.height))
    return seen_towards(FIRST_VIEW, camera.rays(np.array(pixel, float)) * depth, shape.centre)


def pose_values(camera_from_object: Pose) -> Floats:
    """(6,): the translation in millimetres, then the rotation vector in degrees."""
    turn = cv2.Rodrigues(np.ascontiguousarray(camera_from_object.rotation, float))[0].ravel()
    return np.concatenate([camera_from_object.translation * 1000, np.degrees(turn)])


def typed_pose(texts: Sequence[str | None], before: Pose) -> Pose:
    """From the texts of `pose_values`. Where one is None, `before` keeps its value, unrounded."""
    values = np.array(
        [old if text is None else typed_number(text) for text, old in zip(texts, pose_values(before), strict=True)]
    )
    turn_typed, move_typed = (any(text is not None for text in part) for part in (texts[3:], texts[:3]))
    rotation = cv2.Rodrigues(np.radians(values[3:]))[0] if turn_typed else before.rotation
    return Pose(rotation, values[:3] / 1000 if move_typed else before.translation)
