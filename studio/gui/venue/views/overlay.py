"""What is painted over the plan and the 3D view at the screen's scale: outlines, cameras, handles and lengths."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from studio.coverage.aiming import angles
from studio.coverage.layout import PlacedCamera
from studio.geometry.arrays import Floats, Indices
from studio.geometry.pose import Pose
from studio.geometry.voxels import VoxelGrid
from studio.gui import scene, theme
from studio.gui.venue.state.desk import Desk
from studio.gui.venue.state.eyes import Eye
from studio.gui.venue.state.grips import Grip, Role, grips_of, lifted, on_show, path_of
from studio.gui.venue.state.scheme import Drawn, is_closed, noun_of
from studio.gui.venue.state.standing import Standing
from studio.gui.venue.state.tools import CAMERA
from studio.gui.venue.views.likeness import paint_from_above
from studio.gui.views.marks import stroke

LOOKS = {
    "camera": ("cctv", theme.TEXT),
    "landmark": ("chess-rook", theme.TEXT),
    "zone": ("selection", theme.TEXT),
    "mount": ("pin-outline", "#e08cff"),
    "wall": ("wall", "#c9d1e2"),
    "obstacle": ("cube-outline", theme.WARNING),
    "erasure": ("eraser", theme.BAD),
    "floor": ("texture-box", theme.GOOD),
}
"""The icon and the colour of each kind of item."""
WEDGE, FRUSTUM = 30, 26
"""Lengths in screen pixels. The selected camera's are twice these."""
SHADE, LIT = QColor(17, 19, 24, 95), QColor(40, 100, 220, 120)
KNOBS = {Role.AIM: "crosshairs", Role.HEIGHT: "arrow-up-down", Role.TURN: "rotate-left", Role.TARGET: "sign-direction"}
RING = np.column_stack([wave(np.linspace(0, 2 * np.pi, 25)) for wave in (np.cos, np.sin)])
FACING = 12
"""In screen pixels: how far beyond its ring a line shows which way a marker faces."""
LONGEST_TAG = 150
FAR_OFF = 2e4
"""In screen pixels. Qt takes long over a line that runs further."""


def paint_overlay(painter: QPainter, desk: Desk, eye: Eye) -> None:
    scheme, covering = desk.scheme, desk.covering
    floor, selected, items = covering.storey().floor, scheme.selected, on_show(scheme.items, scheme.pick, eye)
    for pick, item in sorted(items.items(), key=lambda each: each[0] == scheme.pick):
        if isinstance(item, Drawn):
            _outline(painter, eye, item, floor, pick == scheme.pick)
    for item, shape in desk.landmarking.shapes if eye.is_plan else ():
        paint_from_above(painter, eye, item, shape)
    names: list[QRectF] = []
    for item in sorted(scheme.landmarks, key=lambda each: each is not selected):
        _landmark(painter, eye, item, item is selected, item is selected or not desk.landmarking.located, names)
    if desk.landmarking.located:
        _phone(painter, eye, *desk.landmarking.located)
    _cameras(painter, eye, [placed for placed in scheme.cameras if placed is not selected], False)
    if spot := covering.spot:
        _line(painter, eye.project(lifted(spot.outline + spot.outline[:1], spot.centre[2])), theme.TEXT, 2)
    if covering.probe and (model := covering.model.value):
        _voxel(painter, eye, VoxelGrid(model.space.size), np.array(covering.probe))
    if selected:
        _grips(painter, grips_of(selected, eye, floor))
        if scheme.dragging and isinstance(selected, Drawn):
            _lengths(painter, eye, path_of(selected, floor))
    _cameras(painter, eye, [scheme.camera] if scheme.camera else [], True)
    trail = desk.sketching.trail
    _line(painter, eye.project(trail), theme.ACCENT, 2)
    for pixel in eye.project(trail) if desk.sketching.tool is not CAMERA else ():
        _dot(painter, pixel, 3, theme.TEXT)
    _lengths(painter, eye, trail[-3:])


def tag(
    painter: QPainter, pixel: Floats, text: str, colour: str = theme.TEXT, taken: list[QRectF] | None = None
) -> None:
    """A short text on a dark plate, centred on the pixel. It goes a row lower or is left out to avoid those `taken`."""
    if _is_near(pixel):
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, LONGEST_TAG)
        width = painter.fontMetrics().horizontalAdvance(text) + 8
        plate = QRectF(pixel[0] - width / 2, pixel[1] - 8, width, 16)
        if taken is not None:
            clear = [each for each in (plate, plate.translated(0, 17)) if not any(map(each.intersects, taken))]
            if not clear:
                return
            taken.append(plate := clear[0])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(17, 19, 24, 205))
        painter.drawRoundedRect(plate, 4, 4)
        painter.setPen(QColor(colour))
        painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)


def _outline(painter: QPainter, eye: Eye, item: Drawn, floor: float, selected: bool) -> None:
    noun, pixels = noun_of(item), eye.project(path_of(item, floor))
    colour = theme.ACCENT if selected else LOOKS[noun][1]
    if not _is_near(pixels):
        return
    if is_closed(item) and selected:
        _fill(painter, pixels, colour, 45)
    _line(painter, pixels, colour, 2.5 if noun == "wall" else 2 if selected else 1.2)
    if len(pixels) == 1:
        _dot(painter, pixels[0], 4, colour)
    if noun == "zone":
        # In a corner, since a zone may have another in its middle.
        width = min(painter.fontMetrics().horizontalAdvance(item.name), LONGEST_TAG)
        tag(painter, pixels[pixels.sum(1).argmin()] + np.array([width / 2 + 8, 12]), item.name, colour)


def _landmark(painter: QPainter, eye: Eye, item: Standing, selected: bool, named: bool, names: list[QRectF]) -> None:
    """A ring shows where it is, as it may be too small to find. The selected one has its box and its signs' texts."""
    corners = eye.project(item.corners)
    if not _is_near(corners):
        return
    middle, radius = corners.mean(0), item.radius / float(eye.pixel_at(item.foot)) + 4
    colour = theme.ACCENT if selected else theme.TEXT
    if selected and radius > 16:
        for edge in corners[scene.CUBE_EDGES].reshape(-1, 2, 2):
            _line(painter, edge, colour, 1)
    else:
        _line(painter, middle + RING * max(radius, 7), colour, 1.5)
    if item.marker:
        ahead = item.venue_from_object.apply(
            np.array([0, 0, (max(radius, 7) + FACING) * float(eye.pixel_at(item.foot))])
        )
        _line(painter, np.array([middle, eye.project(ahead)]), colour, 2)
        # From above, one on a wall has no face to show.
        _line(painter, corners[[1, 3, 7, 5, 1]], colour, 2)
    if named:
        tag(painter, middle + np.array([0, max(radius, 7) + 11]), item.name, taken=names)
    for sign in item.signs if selected else ():
        if sign.towards:
            target = eye.project(np.array(sign.towards))
            _line(painter, np.array([corners[sign.corner], target]), theme.TEXT, 1)
            tag(painter, target - np.array([0, 19]), sign.text)
        elif radius > 40:
            tag(painter, corners[sign.corner] - np.array([0, 13]), sign.text)
        if radius > 16:
            _dot(painter, corners[sign.corner], 3, theme.TEXT)


def _phone(painter: QPainter, eye: Eye, phone: PlacedCamera, sigma: float) -> None:
    place = phone.venue_from_camera.translation
    _line(painter, eye.project(place + lifted(RING * sigma, 0)), theme.TEXT, 1.5)
    _cameras(painter, eye, [phone], True)


def _cameras(painter: QPainter, eye: Eye, cameras: list[PlacedCamera], selected: bool) -> None:
    """They are projected together and drawn with hairlines, since this runs for every frame of an orbit."""
    if not cameras:
        return
    places = np.array([placed.venue_from_camera.translation for placed in cameras])[:, None]
    shapes = np.array([_fan(placed) if eye.is_plan else _pyramid(placed) for placed in cameras])
    sizes = np.reshape(eye.pixel_at(places), (-1, 1, 1)) * (1 + selected)
    bodies, outlines = eye.project(places)[:, 0], eye.project(places + shapes * sizes)
    colour, near = theme.ACCENT if selected else theme.TEXT, (np.abs(outlines) < FAR_OFF).all((1, 2))
    painter.setPen(QPen(QColor(colour), 0))
    painter.setBrush(LIT if selected else SHADE)
    for pixels in outlines[near]:
        painter.drawPolygon(_polygon(pixels if eye.is_plan else pixels[:4]))
        if not eye.is_plan:
            painter.drawPolyline(_polygon(pixels[[0, 4, 1, 2, 4, 3]]))
    for placed, body in zip(cameras, bodies, strict=True):
        _dot(painter, body, 5, theme.WARNING if placed.fixed else colour)
        if selected:
            tag(painter, body + np.array([0, 18]), placed.name)


@lru_cache(maxsize=256)
def _fan(placed: PlacedCamera) -> Floats:
    """An outline (n, 3), in screen pixels from the camera, of where it looks as seen from above."""
    pose, (across, down, _) = placed.venue_from_camera, placed.camera.field_of_view
    pan, tilt, _ = angles(pose)
    whole = abs(tilt) > np.pi / 2 - down / 4
    turns = pan + np.linspace(-0.5, 0.5, 13) * (2 * np.pi if whole else across)
    arc = np.column_stack([np.cos(turns), np.sin(turns), np.zeros_like(turns)])
    return WEDGE * (np.vstack([arc, arc[:1]]) * 0.6 if whole else np.vstack([arc, np.zeros(3)]))


@lru_cache(maxsize=256)
def _pyramid(placed: PlacedCamera) -> Floats:
    """The picture's corners and the camera (5, 3), likewise."""
    return scene.frustum_corners(placed.camera, Pose.from_rotation(placed.venue_from_camera.rotation.T), FRUSTUM)


def _voxel(painter: QPainter, eye: Eye, grid: VoxelGrid, address: Indices) -> None:
    ends = eye.project(scene.voxel_lines(grid, address))
    for edge in ends.reshape(-1, 2, 2) if np.ptp(ends, axis=0).max() > 8 else ():
        _line(painter, edge, theme.TEXT, 1)
    # A voxel may be too small to find.
    ring = RING * (np.ptp(ends, axis=0).max() * 0.7 + 7)
    _line(painter, ends.mean(0) + ring, theme.TEXT, 1.5)


def _grips(painter: QPainter, grips: list[Grip]) -> None:
    for role, pixel, *_ in reversed(grips):
        if role in KNOBS and _is_near(pixel):
            if role is not Role.TARGET:
                _line(painter, np.array([grips[0].pixel, pixel]), theme.ACCENT, 1.2)
            _dot(painter, pixel, 8, theme.TEXT)
            theme.badge(KNOBS[role], theme.CANVAS).paint(painter, round(pixel[0]) - 6, round(pixel[1]) - 6, 12, 12)
        elif role is not Role.BODY:
            radius = 4 if role is Role.CORNER else 3
            _dot(painter, pixel, radius, theme.TEXT if role is Role.CORNER else theme.ACCENT)


def _lengths(painter: QPainter, eye: Eye, path: Floats) -> None:
    for start, end in pairwise(path):
        if (length := np.linalg.norm(end - start)) > 12 * eye.pixel_at(start):
            tag(painter, eye.project((start + end) / 2), f"{length:.2f} m")


def _line(painter: QPainter, pixels: Floats, colour: str, width: float) -> None:
    if _is_near(pixels):
        stroke(painter, _polygon(pixels), colour, width)


def _fill(painter: QPainter, pixels: Floats, colour: str, alpha: int) -> None:
    tint = QColor(colour)
    tint.setAlpha(alpha)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(tint)
    painter.drawPolygon(_polygon(pixels))


def _dot(painter: QPainter, pixel: Floats, radius: float, colour: str) -> None:
    if _is_near(pixel):
        painter.setPen(QPen(QColor(theme.CANVAS), 0))
        painter.setBrush(QColor(colour))
        painter.drawEllipse(QPointF(*pixel), radius, radius)


def _polygon(pixels: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in pixels.tolist()])


def _is_near(pixels: Floats) -> bool:
    return bool((np.abs(pixels) < FAR_OFF).all())
