"""The 3D view: the photo's objects, the camera with its photo, and the camera's voxel."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF
from PySide6.QtGui import QMouseEvent
from vispy.color import Color

from studio.geometry.arrays import Floats
from studio.geometry.pose import Pose, camera_centre
from studio.gui import scene, theme
from studio.gui.remembered import Remembered
from studio.gui.shapes import Shape, Surface
from studio.gui.stage import UNMOVED, Placed, Stage
from studio.gui.state.drawing import Tool
from studio.gui.state.workspace import Workspace
from studio.gui.views.handles import Handles, placed_objects
from studio.gui.views.pointer import Follower, Pointer
from studio.gui.views.scene_canvas import SceneCanvas, axis_lines

CLOSE_UPS = {Tool.MOVE: 2.0, Tool.PAIR: 1.0}
"""The tools that need the selected object large, and how many of its sizes the view then spans."""
SYMMETRY_COLOUR = "#e08cff"
FOLLOW_MS = 250
"""How often the view catches up with a drag in the photo."""


class SceneView(QObject):
    """A drag that no tool takes turns the view, and the wheel zooms it.

    The scene is drawn in the camera's frame, so that the camera stays still while an object is moved or another is
    selected. An object with no pose is shown alone, in its own frame.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._shown = workspace, Remembered()
        self._framed_from: Floats | None = None
        self._view_from_camera = self._view_from_object = UNMOVED
        self._selected: Placed | None = None
        self._others: tuple[Placed, ...] = ()
        self._scene = SceneCanvas()
        self.canvas = self._scene.canvas
        self._tools = Pointer(
            workspace.session, workspace.drawing, self.stage, lambda position: (position.x(), position.y())
        )
        self._handles = Handles(self.canvas.native, workspace, self.stage, lambda point: QPointF(*point))
        self._follower = Follower(workspace, False, FOLLOW_MS, self.refresh)
        self.canvas.native.installEventFilter(self)
        self._scene.on_movement(self.frame, self._handles.refresh)

    def refresh(self) -> None:
        workspace, session = self._workspace, self._workspace.session
        shape, pose, label, held = workspace.loading.shape, workspace.pose, session.label, workspace.drawing.moving.held
        if not self._follower.may_redraw():
            return
        if self._shown.changed("subject", shape, label and label.id):
            self._framed_from = None
        elif not pose and workspace.labelling.is_working_on(label):
            # The camera stays where it was until the first new pose, so that a click does not make the view jump.
            return
        self._selected, self._others = placed_objects(workspace)
        if self._selected is None:
            self._selected, self._others = Placed(None, shape, UNMOVED) if shape else None, ()
        if workspace.drawing.tool is Tool.PAIR:
            # They would stand in the way of the points to pick.
            self._others = ()
        cast = {placed.label.id if placed.label else placed.shape for placed in self._all}
        drawn = self._all, session.camera, session.meshes, workspace.loading.picture, held is None
        tool = workspace.drawing.tool
        close_up = (tool, label and label.id) if tool in CLOSE_UPS and pose else None
        if self._shown.changed("framed", cast, workspace.grid, close_up) or self._needs_framing():
            self.frame()
        elif self._shown.changed("drawn", drawn):
            if tool is Tool.PAIR:
                self._follow_object()
            self._draw()
        self._handles.refresh()

    def stage(self) -> Stage:
        """In the widget's pixels."""
        return Stage(self._scene.viewpoint, self._workspace.loading.shape, self._selected, self._others, is_photo=False)

    def frame(self) -> None:
        """Shows the objects and the camera, or a close-up, with the axis that is up in the photo pointing up."""
        pose, self._framed_from = self._pose, self._camera_offset()
        turn = (scene.Up.in_photo(pose) if pose else scene.Up()).view_from_object
        self._view_from_object = Pose.from_rotation(turn)
        self._follow_object()
        towards_camera = np.array([1, -0.4, 1]) if self._framed_from is None else turn @ self._framed_from
        points, close_up = self._points(), CLOSE_UPS.get(self._workspace.drawing.tool)
        if close_up and self._selected:
            points = self._selected.shape.centre + (scene.CUBE - 0.5) * self._selected.shape.extent * close_up
        self._scene.look_at(points @ turn.T, towards_camera)
        self._draw()
        self._handles.refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Leave:
            self._handles.pointer = None
            self._handles.refresh()
        elif isinstance(event, QMouseEvent):
            self._handles.pointer = event.position().x(), event.position().y()
            return self._tools.handle(event)
        return False

    @property
    def _all(self) -> tuple[Placed, ...]:
        return (self._selected, *self._others) if self._selected else ()

    @property
    def _pose(self) -> Pose | None:
        return self._selected.camera_from_object if self._selected and self._selected.label else None

    def _camera_offset(self) -> Floats | None:
        """From the selected object's centre to the camera, in the object's frame."""
        return camera_centre(self._pose) - self._selected.shape.centre if self._pose and self._selected else None

    def _follow_object(self) -> None:
        """Puts the selected object where it was when it was framed."""
        self._view_from_camera = self._view_from_object @ (self._pose or UNMOVED).inverse()
        self._scene.place(self._view_from_camera)

    def _needs_framing(self) -> bool:
        """Whether the pose is far from the framed one, as after a change to another alternative.

        Under a user who is working on the object, the view moves by itself only once the object has left it.
        """
        offset, drawing = self._camera_offset(), self._workspace.drawing
        if drawing.tool is Tool.MOVE and not drawing.moving.held and self._pose and self._selected:
            middle = self.stage().viewpoint.project(self._pose.apply(self._selected.shape.centre))
            if self._shown.changed("moved", self._pose) and not ((middle > 0) & (middle < self.canvas.size)).all():
                return True
        if offset is None or self._framed_from is None or drawing.tool in CLOSE_UPS:
            self._framed_from = offset
            return False
        return bool(np.linalg.norm(offset - self._framed_from) > 0.2 * np.linalg.norm(self._framed_from))

    def _frustum(self) -> Floats | None:
        pose, offset, camera = self._pose, self._camera_offset(), self._workspace.session.camera
        if not (pose and camera) or offset is None:
            return None
        return scene.frustum_corners(camera.camera, pose, scene.FRUSTUM_SHARE * float(np.linalg.norm(offset)))

    def _points(self) -> Floats:
        """Points (n, 3) in the selected object's frame that span the objects, the camera and its voxel."""
        grid, frustum = self._workspace.grid, self._frustum()
        if self._selected is None:
            return (scene.CUBE - 0.5) * [4, 4, 0] * grid.size
        object_from_camera = self._selected.camera_from_object.inverse()
        points = [
            (object_from_camera @ pose).apply(shape.centre + (scene.CUBE - 0.5) * shape.extent)
            for _, shape, pose in self._all
        ]
        if frustum is not None:
            points += [frustum, scene.voxel_lines(grid, grid.index(frustum[4]))]
        return np.vstack(points)

    def _draw(self) -> None:
        workspace, meshes = self._workspace, self._workspace.session.document.meshes
        grid, mesh, picture = workspace.grid, workspace.session.mesh, workspace.loading.picture
        shape, pose = self._selected.shape if self._selected else None, self._pose or UNMOVED
        up = scene.Up.along(self._view_from_camera.rotation[2] @ pose.rotation)
        floor, level = scene.grid_lines(grid, self._points(), up)
        lines, surfaces = [(floor, theme.FAINT, 0.45)], list(shape.surfaces if shape else ())
        if shape and workspace.drawing.moving.held:
            surfaces = [shape.coarse]
        if shape:
            lines += axis_lines(scene.axis_ends(shape.radius * 1.3))
        if shape and mesh and mesh.symmetries:
            found = scene.symmetry_lines(mesh.symmetries, shape.centre, shape.radius * 1.9)
            lines += [(ends, SYMMETRY_COLOUR, 1) for ends in found]
        if shape and (frustum := self._frustum()) is not None:
            voxel = grid.index(frustum[4])
            lines += [
                (scene.voxel_lines(grid, voxel), theme.ACCENT, 1),
                (scene.column_lines(grid, voxel, level, up), theme.ACCENT, 0.22),
                (scene.frustum_lines(frustum), theme.TEXT, 0.9),
                (np.array([frustum[4], shape.centre]), theme.TEXT, 0.3),
            ]
            surfaces += [scene.photo_surface(frustum, picture.thumbnail)] if picture else []
            surfaces.append(scene.voxel_surface(grid, voxel, Color(theme.ACCENT, 0.14).rgba))
        others = [
            _tinted(other.shape, other.camera_from_object, meshes[other.label.mesh_id].colour)
            for other in self._others
            if other.label and other.label.mesh_id in meshes
        ]
        moved = [(pose.apply(ends), colour, alpha) for ends, colour, alpha in lines]
        self._scene.draw(moved, [*others, *(surface.moved(pose) for surface in surfaces)])


@lru_cache(maxsize=64)
def _tinted(shape: Shape, camera_from_object: Pose, colour: str) -> Surface:
    return shape.tinted(Color(colour).rgb * 0.8).moved(camera_from_object)
