"""The photo with its masks, poses and handles."""

import pyqtgraph as pg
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
        self._zoomed_to_object = False
        super().__init__(workspace.session, workspace.drawing)
        self._layers = PhotoLayers(workspace, self._view)
        self._handles = Handles(self.viewport(), workspace, self.stage, self.position_of)
        self._follower = Follower(workspace, True, FOLLOW_MS, self.refresh)
        self._view.sigTransformChanged.connect(self._rescaled)
        self._view.sigRangeChangedManually.connect(self._zoomed_by_hand)

    def refresh(self) -> None:
        if not self._follower.may_redraw():
            return
        photo, label = self._workspace.session.photo, self._workspace.session.label
        if other_photo := self._shown.changed("photo", photo and photo.id):
            self._workspace.drawing.abandon()
        self.follow_size()
        self._layers.refresh()
        if self._shown.changed("label", label and label.id) or other_photo:
            self._keep_in_sight(other_photo)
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
        if place := self._place():
            self._view.setRange(place, padding=0.35)
            self._zoomed_to_object = True

    def show_all(self) -> None:
        super().show_all()
        self._zoomed_to_object = False

    def _place(self) -> QRectF | None:
        """Around the selected object, in photo pixels."""
        label = self._workspace.session.label
        box = label.mask.box if label and label.mask else self._layers.object_box
        return QRectF(*box) if box else None

    def _keep_in_sight(self, other_photo: bool) -> None:
        """Within a photo, one that partly shows stays put, since it may have been selected under the pointer."""
        place, shown = self._place(), self._view.viewRect()
        if place is None:
            if other_photo and self._zoomed_to_object:
                self.show_all()
            return
        place = place.intersected(QRectF(-0.5, -0.5, *(self.photo_size or (0, 0))))
        if place.isEmpty():
            return
        fits = place.width() < shown.width() and place.height() < shown.height()
        if not (shown.contains(place) if other_photo and fits else shown.intersects(place)):
            self._view.translateBy(pg.Point(place.center() - shown.center()))

    def _zoomed_by_hand(self) -> None:
        self._zoomed_to_object = False

    def _show_pointer(self, pointer: Point | None) -> None:
        self._pointer = self._handles.pointer = pointer
        self._layers.show_gesture(pointer)
        self._handles.refresh()

    def _rescaled(self) -> None:
        self._workspace.drawing.pixel = self.pixel
        self._layers.show_photo()
        self._handles.refresh()
