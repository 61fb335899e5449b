"""Landmarks drawn as their meshes."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, about_centre
from studio.gui.shapes import Shape, Sketch
from studio.gui.venue.faces import Painted
from studio.gui.venue.state.eyes import Eye
from studio.gui.venue.state.standing import Standing
from studio.gui.views.marks import as_image

FAR = 1000
"""In radii: from so far above, a mesh looks as it does in a plan."""
DOWNWARD = np.diag([1.0, -1.0, -1.0])
ABOVE = Camera(FAR * 100, FAR * 100, 150, 150, 300, 300)
"""A radius is 100 of its pixels."""


def paint_from_above(painter: QPainter, eye: Eye, item: Standing, shape: Shape) -> None:
    if sketch := _from_above(shape, Pose.from_rotation(item.venue_from_object.rotation)):
        centre = item.venue_from_object.apply(shape.centre)
        scale, (x, y, width, height) = shape.radius / 100 / float(eye.pixel_at(centre)), sketch.box
        left, top = eye.project(centre) + (np.array([x, y]) - ABOVE.cx) * scale
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRectF(left, top, width * scale, height * scale), as_image(sketch.pixels))


def painted_in_3d(shapes: Sequence[tuple[Standing, Shape]], origin: Floats) -> Painted | None:
    """Counted from `origin` (3,)."""
    if not shapes:
        return None
    corners = np.concatenate([item.venue_from_object.apply(shape.coarse.corners) for item, shape in shapes]) - origin
    colours = np.concatenate([shape.coarse.colours[:, :3] for _, shape in shapes]).clip(0, 1) * 255
    return Painted(corners.astype(np.float32), colours.astype(np.uint8))


@lru_cache(maxsize=64)
def _from_above(shape: Shape, turned: Pose) -> Sketch | None:
    middle = np.array([0, 0, FAR * shape.radius])
    return shape.sketch(ABOVE, about_centre(DOWNWARD @ turned.rotation, middle, shape.centre))
