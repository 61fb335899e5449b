"""The selected map in 3D, in its own frame, with the cameras that saw it."""

from functools import lru_cache

import numpy as np
from PySide6.QtGui import QAction, QPainter

from studio.geometry.arrays import Floats
from studio.geometry.pose import Pose, camera_centre
from studio.gui import scene, theme
from studio.gui.remembered import Remembered
from studio.gui.shapes import Surface
from studio.gui.stage import Point
from studio.gui.track.objects.card import Card
from studio.gui.track.objects.layers import REACH, axes_of, paint_picks
from studio.gui.track.objects.state import Objects
from studio.gui.track.views.layer import Scenery, ToScreen
from studio.gui.track.views.scene_panel import ScenePanel
from studio.gui.views.scene_canvas import Lines, axis_lines

GRAIN = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])[[0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3]] * 0.005
"""The tetrahedron that stands for a point, in diagonals of the map's box."""
DARKEST = 0.22
"""Black points would vanish against the background."""
KEYFRAME_SHARE, CAMERA_SHARE = 0.07, 0.25
"""The lengths of the frusta, as shares of the keyframes' distance from the object."""


class SpaceLayer:
    def __init__(self, objects: Objects) -> None:
        self._objects, self._shown = objects, Remembered()
        self.trajectory = np.zeros((0, 3))
        """The ends of its lines. It is broken where the object was lost."""

    @property
    def subject(self) -> object:
        objects = self._objects
        return objects.selected, objects.version, objects.player.picture, objects.picking, objects.picks

    @property
    def selected_points(self) -> Floats | None:
        return self._objects.selected.corners if self._objects.selected else None

    def compose(self) -> Scenery:
        objects = self._objects
        if (card := objects.selected) is None:
            return Scenery([], [], "A map's points and cameras appear here.")
        colour, (cloud, keyframes, distance) = objects.colour_of(objects.shelf.selected or ""), _fixtures(card)
        if self._shown.changed("trajectory", objects.version):
            centres = {
                index: camera_centre(each.camera_from_object)
                for index, each in objects.run.of(objects.shelf.selected).items()
            }
            steps = [(centre, centres[index + 1]) for index, centre in centres.items() if index + 1 in centres]
            self.trajectory = np.reshape(steps, (-1, 3))
        lines: list[Lines] = [(keyframes, theme.MUTED, 0.6), (card.corners[scene.CUBE_EDGES], colour, 0.6)]
        lines += axis_lines(axes_of(card))
        lines.append((self.trajectory, theme.WARNING, 1))
        surfaces = [cloud]
        if (tracked := objects.tracked) and objects.sighting and objects.player.picture and not objects.picking:
            frustum = scene.frustum_corners(
                objects.sighting.camera, tracked.camera_from_object, CAMERA_SHARE * distance
            )
            lines.append((scene.frustum_lines(frustum), theme.TEXT, 1))
            surfaces.append(scene.photo_surface(frustum, objects.player.picture.thumbnail))
        legend = "Grey: the scan's keyframes" + "\nOrange: the camera's path" * bool(len(self.trajectory))
        return Scenery(
            lines,
            surfaces,
            "Click a point. Drag to turn the view." if objects.picking else legend,
        )

    def paint(self, painter: QPainter, to_screen: ToScreen) -> None:
        if picked := self._objects.picked:
            paint_picks(painter, to_screen(np.array(picked)))

    def pick(self, place: Point, to_screen: ToScreen) -> None:
        if self._objects.picking and (card := self._objects.selected):
            distances = np.nan_to_num(np.linalg.norm(to_screen(card.points) - place, axis=1), nan=np.inf)
            if distances.min() < REACH:
                self._objects.pick(int(distances.argmin()))


class MapScene(ScenePanel):
    def __init__(self, objects: Objects, reset_view: QAction) -> None:
        self._objects, self._space = objects, SpaceLayer(objects)
        super().__init__(objects.session, self._space, reset_view, scene.Up(), np.array([0.2, -1, 1.8]))

    def refresh(self) -> None:
        objects, card = self._objects, self._objects.selected
        if not self._shown.changed("drawn", self._space.subject):
            return
        lines, surfaces, caption = self._space.compose()
        self.caption.setText(caption)
        if card:
            self._points = np.vstack([card.corners, _fixtures(card)[1], self._space.trajectory])
        if self._shown.changed("framed", card, objects.picking, objects.run.complete) and card:
            self._lay_floor(card.corners + (card.corners - card.corners.mean(0)) * [1.5, 1.5, 0])
            self._look_at(card.corners if objects.picking else self._points)
        self._draw(lines, surfaces)


@lru_cache(maxsize=1)
def _fixtures(card: Card) -> tuple[Surface, Floats, float]:
    """The points, the keyframes' lines, and the keyframes' usual distance."""
    colours = np.column_stack([DARKEST + (1 - DARKEST) * card.colours / 255, np.ones(len(card.points))])
    grains = card.points[:, None] + GRAIN * np.linalg.norm(card.extent)
    poses: Pose = card.view_from_object
    distance = float(np.median(np.linalg.norm(poses.inverse().translation - card.bounds.mean(0), axis=1)))
    frusta = (
        scene.frustum_corners(card.camera, poses[index], KEYFRAME_SHARE * distance) for index in range(len(poses))
    )
    lines = np.vstack([scene.frustum_lines(corners) for corners in frusta])
    return Surface.plain(grains.reshape(-1, 3), colours.repeat(len(GRAIN), axis=0)), lines, distance
