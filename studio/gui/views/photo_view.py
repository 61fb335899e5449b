"""The photo with its masks, poses and handles."""

from PySide6.QtCore import QRectF, Qt

from studio.gui.remembered import Remembered
from studio.gui.stage import Point, Stage, Viewpoint
from studio.gui.state.drawing import Tool
from studio.gui.state.workspace import Workspace
from studio.gui.views.handles import Handles, placed_objects
from studio.gui.views.photo_canvas import PhotoCanvas
from studio.gui.views.photo_layers import PhotoLayers
from studio.gui.views.pointer import Follower

FOLLOW_MS = 100
"""How often the photo catches up with a drag in the 3D view."""


class PhotoView(PhotoCanvas):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._shown = workspace, Remembered()
        super().__init__(workspace.session, workspace.drawing)
        self._layers = PhotoLayers(workspace, self._view)
        self._handles = Handles(self.viewport(), workspace, self.stage, self.position_of)
        self._follower = Follower(workspace, True, FOLLOW_MS, self.refresh)
        self._view.sigTransformChanged.connect(self._rescaled)

    def refresh(self) -> None:
        if not self._follower.may_redraw():
            return
        photo = self._workspace.session.photo
        if self._shown.changed("photo", photo and photo.id):
            self._workspace.drawing.abandon()
        self.follow_size()
        self._layers.refresh()
        self._show_pointer(self._pointer)
        if self._shown.changed("cursor", moving := self._workspace.drawing.tool is Tool.MOVE):
            self.viewport().setCursor(Qt.CursorShape.ArrowCursor if moving else Qt.CursorShape.CrossCursor)

    def stage(self) -> Stage | None:
        workspace = self._workspace
        if (record := workspace.session.camera) is None:
            return None
        viewpoint = Viewpoint(record.camera, pixel=workspace.drawing.pixel)
        return Stage(viewpoint, workspace.loading.shape, *placed_objects(workspace), is_photo=True)

    def show_object(self) -> None:
        label = self._workspace.session.label
        if box := (label.mask.box if label and label.mask else self._layers.object_box):
            self._view.setRange(QRectF(*box), padding=0.35)

    def _show_pointer(self, pointer: Point | None) -> None:
        self._pointer = self._handles.pointer = pointer
        self._layers.show_gesture(pointer)
        self._handles.refresh()

    def _rescaled(self) -> None:
        self._workspace.drawing.pixel = self.pixel
        self._layers.show_photo()
        self._handles.refresh()
