"""The 3D view: the mesh, the camera with its photo, and the camera's voxel."""

import numpy as np
from vispy import scene as vispy_scene
from vispy.color import Color
from vispy.visuals.transforms import MatrixTransform

from studio.geometry.arrays import Floats
from studio.geometry.pose import Pose, camera_centre
from studio.gui import scene, theme
from studio.gui.state.workspace import Workspace
from studio.gui.views.surfaces import Surfaces
from studio.gui.widgets import Remembered

FRUSTUM_SHARE = 0.38
"""The length of the frustum's edges, as a share of the distance to the object."""
AXIS_COLOURS = (theme.BAD, theme.GOOD, theme.ACCENT)


class SceneView:
    """Dragging turns the view, and the wheel zooms it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._shown, self._up = workspace, Remembered(), scene.Up()
        self._framed_from: Floats | None = None
        self.canvas = vispy_scene.SceneCanvas(app="pyside6", bgcolor=theme.CANVAS, config={"samples": 4})
        self._camera = vispy_scene.TurntableCamera(fov=scene.FIELD_OF_VIEW, up="+z")
        self._root = vispy_scene.Node(parent=self.canvas.central_widget.add_view(camera=self._camera).scene)
        self._root.transform = MatrixTransform()
        self._lines = vispy_scene.visuals.Line(connect="segments", parent=self._root)
        self._lines.set_gl_state("translucent", depth_test=True)
        self._surfaces = Surfaces(self._root)
        self._surfaces.order = 1
        self.canvas.events.resize.connect(lambda event: self.frame())

    def refresh(self) -> None:
        workspace, session = self._workspace, self._workspace.session
        shape, pose, label = workspace.loading.shape, workspace.pose, session.label
        subject = shape, label and label.id
        if not self._shown.changed("subject", subject) and not pose and workspace.labelling.is_working_on(label):
            # The camera stays where it was until the first new pose, so that a click does not make the view jump.
            return
        if self._shown.changed("framed", subject, pose is None, workspace.grid) or self._camera_has_left():
            self.frame()
        elif self._shown.changed("camera", pose, session.camera, workspace.loading.picture):
            self._draw()

    def frame(self) -> None:
        """Shows the object and the camera, with the axis that is up in the photo pointing up."""
        pose, shape = self._workspace.pose, self._workspace.loading.shape
        self._up = scene.Up.in_photo(pose) if pose else scene.Up()
        turn = self._up.view_from_object
        self._root.transform.matrix = Pose.from_rotation(turn).matrix.T
        self._framed_from = camera_centre(pose) - shape.centre if pose and shape else None
        towards_camera = np.array([1, -0.4, 1]) if self._framed_from is None else turn @ self._framed_from
        width, height = self.canvas.size
        self._camera.set_state(scene.Framing.of(self._points() @ turn.T, towards_camera, width / height)._asdict())
        self._draw()

    def _camera_has_left(self) -> bool:
        """Whether the camera is far from where it was framed, as after a change to another alternative."""
        pose, shape = self._workspace.pose, self._workspace.loading.shape
        if not (pose and shape) or self._framed_from is None:
            return False
        moved = camera_centre(pose) - shape.centre - self._framed_from
        return bool(np.linalg.norm(moved) > 0.2 * np.linalg.norm(self._framed_from))

    def _frustum(self) -> Floats | None:
        shape, pose, camera = self._workspace.loading.shape, self._workspace.pose, self._workspace.session.camera
        if not (shape and pose and camera):
            return None
        reach = FRUSTUM_SHARE * float(np.linalg.norm(pose.apply(shape.centre)))
        return scene.frustum_corners(camera.camera, pose, reach)

    def _points(self) -> Floats:
        """Points (n, 3) that span the object, the camera and its voxel."""
        shape, frustum = self._workspace.loading.shape, self._frustum()
        if shape is None:
            return (scene.CUBE - 0.5) * [4, 4, 0] * self._workspace.grid.size
        corners = shape.centre + (scene.CUBE - 0.5) * shape.extent
        if frustum is None:
            return corners
        grid = self._workspace.grid
        return np.vstack([corners, frustum, scene.voxel_lines(grid, grid.index(frustum[4]))])

    def _draw(self) -> None:
        workspace = self._workspace
        grid, voxel, shape, picture = (
            workspace.grid,
            workspace.voxel,
            workspace.loading.shape,
            workspace.loading.picture,
        )
        floor, level = scene.grid_lines(grid, self._points(), self._up)
        lines, surfaces = [(floor, theme.FAINT, 0.45)], list(shape.surfaces if shape else ())
        if shape:
            axes = np.eye(3) * shape.radius * 1.3
            lines += [(np.array([[0, 0, 0], end]), colour, 1) for end, colour in zip(axes, AXIS_COLOURS, strict=True)]
        frustum = self._frustum()
        if shape and frustum is not None and voxel is not None:
            lines += [
                (scene.voxel_lines(grid, voxel), theme.ACCENT, 1),
                (scene.column_lines(grid, voxel, level, self._up), theme.ACCENT, 0.22),
                (scene.frustum_lines(frustum), theme.TEXT, 0.9),
                (np.array([frustum[4], shape.centre]), theme.TEXT, 0.3),
            ]
            surfaces += [scene.photo_surface(frustum, picture.thumbnail)] if picture else []
            surfaces.append(scene.voxel_surface(grid, voxel, Color(theme.ACCENT, 0.14).rgba))
        self._surfaces.show(surfaces)
        colours = [np.tile(Color(colour, alpha).rgba, (len(ends), 1)) for ends, colour, alpha in lines]
        ends = np.concatenate([ends for ends, _, _ in lines]).astype(np.float32)
        self._lines.set_data(ends, color=np.concatenate(colours))
