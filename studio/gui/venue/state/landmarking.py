"""Placing landmarks and their signs, and locating a photo by them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from studio.coverage.layout import PlacedCamera
from studio.coverage.source import venue_from_file
from studio.coverage.space import Cell
from studio.coverage.zones import within
from studio.geometry.arrays import Floats
from studio.geometry.pose import Pose
from studio.gui.remembered import Remembered
from studio.gui.shapes import Shape
from studio.gui.stage import Point
from studio.gui.state.session import Notice
from studio.gui.state.workspace import Workspace
from studio.gui.venue import jobs
from studio.gui.venue.state.covering import Covering
from studio.gui.venue.state.eyes import Eye, on_level
from studio.gui.venue.state.scheme import Scheme
from studio.gui.venue.state.standing import Standing
from studio.gui.wording import numbers
from studio.operations.standing import WITHIN_REACH, level_below
from studio.operations.surveying import standard_up
from studio.positioning.landmarks import Sign
from studio.positioning.printed import PrintedMarker
from studio.positioning.result import Location
from studio.positioning.scanned import ScannedObject
from studio.runtime.errors import StudioError

STEP_UP = 0.03
"""In metres: how much higher a nudged landmark may come to stand."""
TRIED_POINTS = 24


class Landmarking:
    def __init__(self, workspace: Workspace, scheme: Scheme, covering: Covering) -> None:
        self._workspace, self._session, self._scheme, self._covering = workspace, workspace.session, scheme, covering
        self._known = Remembered()
        self.next_marker: Standing | None = None
        """What the Marker tool places. Its z counts from the floor."""
        self.next_scanned: Standing | None = None
        """What the tool for scanned objects places."""
        self._scanned_shapes: dict[str, Shape] = {}
        """By digest."""
        self.located: tuple[PlacedCamera, float] | None = None
        """The phone that took the last located photo, and its expected error in metres."""

    @property
    def shapes(self) -> list[tuple[Standing, Shape]]:
        """The landmarks whose meshes have been read."""
        return [(each, shape) for each in self._scheme.landmarks if (shape := self._shape_of(each))]

    def has_detector(self, item: Standing) -> bool:
        """Markers and maps need none of their own."""
        return not item.mesh_id or self._workspace.detecting.knows(self._session.document.meshes[item.mesh_id])

    def update(self) -> None:
        loading, document = self._workspace.loading, self._session.document
        loading.also_want([each.mesh_id for each in self._scheme.landmarks if each.mesh_id])
        shapes = {key: loading.shape_of(key) for key in document.meshes}
        self._scheme.boxes = {key: tuple(map(tuple, shape.bounds.tolist())) for key, shape in shapes.items() if shape}
        for each in (item.scanned for item in self._scheme.landmarks if item.scanned):
            if each.digest not in self._scanned_shapes and self._workspace.links.is_sound(each):
                key = "map", each, self._workspace.links.round
                self._workspace.tasks.offer_chore(key, partial(jobs.scanned_shape, each), self._keep_shape)
        if self._known.changed("basis", self._covering.subject, dict(document.landmarks)):
            self.located = None

    def place(self, eye: Eye, pixel: Point, through: Floats) -> None:
        """Stands the chosen object where the pixel's ray meets the venue, or else at `through`, on the floor."""
        if (mesh := self._session.mesh) is None:
            raise StudioError("A landmark needs a mesh. Shift+A chooses one.")
        if (box := self._scheme.boxes.get(mesh.id)) is None:
            raise StudioError(f"{mesh.path.name} has not been read yet. Click again in a moment.")
        like = [each.venue_from_object for each in self._scheme.landmarks if each.mesh_id == mesh.id]
        pose = like[-1] if like else Pose.from_rotation(venue_from_file(standard_up(mesh.path)))
        self._stand(Standing(mesh.name, mesh.id, pose, box=box), eye, pixel, through)

    def choose_map(self, path: Path, then: Callable[[], None]) -> None:
        """Reads the map that `place_scanned` is to place."""

        def use(read: tuple[ScannedObject, Shape]) -> None:
            self._keep_shape(read)
            self.next_scanned = Standing(
                read[0].name, None, Pose.from_rotation(np.eye(3)), box=read[0].box, scanned=read[0]
            )
            then()

        self._workspace.tasks.start(partial(jobs.scanned_shape, path), use)

    def place_scanned(self, eye: Eye, pixel: Point, through: Floats) -> None:
        if self.next_scanned:
            self._stand(self.next_scanned, eye, pixel, through)

    def place_marker(self, place: Floats) -> None:
        """An upright one goes onto the wall that is clicked."""
        if (chosen := self.next_marker) is None or (stored := self._scheme.stored) is None:
            return
        item = chosen.moved(np.append(place[:2], self._covering.storey(place).floor) + chosen.foot)
        project = self._session.project

        def add(venue_from_marker: Pose) -> None:
            if self._session.project is project:
                self._scheme.add(replace(item, venue_from_object=venue_from_marker))

        if abs(item.venue_from_object.rotation[2, 2]) > 0.5:
            self._scheme.add(item)
        else:
            self._workspace.run(
                partial(jobs.onto_wall, stored.venue, item.venue_from_object), self._session.reporting()(add)
            )

    def lowered(self, item: Standing, before: Standing) -> Standing:
        """On what is below it. Near its old place it does not climb, as a scan may hold the object itself."""
        if item.box is None:
            return item
        near = np.linalg.norm(item.foot - before.foot) < 2 * item.radius
        return item.moved(self._below(item.foot, before.foot[2] + STEP_UP if near else None))

    def add_sign(self, target: Floats) -> None:
        """To the selected landmark. It is named after the zone that it points to, and goes on a free top corner."""
        if (item := self._scheme.landmark) is None or (stored := self._scheme.stored) is None:
            raise StudioError("Select the landmark that is to have the sign.")
        zones = [zone.name for zone in stored.goals.zones if within(zone.outline, target[:1], target[1:2]).all()]
        taken = [sign.corner for sign in item.signs]
        corner = min(np.argsort(-item.corners[:, 2], kind="stable")[:4].tolist(), key=taken.count)
        sign = Sign(zones[-1] if zones else f"Sign {len(item.signs) + 1}", corner)
        item = replace(item, signs=(*item.signs, sign))
        self._scheme.put("add a sign to", item.pointing(len(item.signs) - 1, np.append(target[:2], item.foot[2])))

    def locate(self, photo: Path) -> None:
        def show(location: Location) -> None:
            self.located = None
            if (found := location.position) is None:
                self._session.tell(Notice(f"{photo.name}: {location.message}"))
            elif dict(self._session.document.landmarks) == before:
                self.located = PlacedCamera(photo.name, found.camera, found.venue_from_camera), found.sigma
                place = self._covering.focus = found.venue_from_camera.translation
                text = f"{photo.name} was taken at {numbers(place, 2)} m, ± {max(found.sigma, 0.01):.2f} m, in voxel "
                text += numbers(found.voxel) + (f", in the zone {found.zone}." if found.zone else ".")
                self._session.tell(Notice(text, good=True))

        before = dict(self._session.document.landmarks)
        self._workspace.tasks.start(partial(jobs.locate, self._session.project.path, photo), show)

    def _stand(self, item: Standing, eye: Eye, pixel: Point, through: Floats) -> None:
        foot = next(iter(() if eye.is_plan else self._surfaces_along(eye, pixel)), self._below(through))
        self._scheme.add(item.moved(foot))

    def _keep_shape(self, read: tuple[ScannedObject, Shape]) -> None:
        self._scanned_shapes[read[0].digest] = read[1]
        self._session.changed()

    def _shape_of(self, item: Standing) -> Shape | None:
        if item.scanned:
            return self._scanned_shapes.get(item.scanned.digest)
        return _sheet_shape(item.marker) if item.marker else self._workspace.loading.shape_of(item.mesh_id or "")

    def _below(self, place: Floats, top: float | None = None) -> Floats:
        floor = self._covering.storey(place).floor
        level = self._level(np.append(place[:2], floor + WITHIN_REACH if top is None else top))
        return np.append(place[:2], floor if level is None else level)

    def _level(self, point: Floats) -> float | None:
        if (model := self._covering.model.value) is None:
            return None
        points, triangles = model.scenery
        level = level_below(point - model.origin, triangles.vertices.reshape(-1, 3, 3), points.vertices)
        return None if level is None else level + float(model.origin[2])

    def _surfaces_along(self, eye: Eye, pixel: Point) -> Iterable[Floats]:
        """Where the pixel's ray comes down on something. The voxels say where to look."""
        if model := self._covering.model.value:
            space, points = model.space, self._covering.along(eye, pixel, model.space)
            solid = (space.cell_at(points) == Cell.OCCUPIED) & (points[:, 2] < model.storey.floor + self._covering.cut)
            for point in points[solid][::2][:TRIED_POINTS]:
                level = self._level(np.append(point[:2], point[2] + space.size / 4))
                if level is not None and level >= point[2] and (hit := on_level(eye, pixel, level)) is not None:
                    yield hit


@lru_cache(maxsize=256)
def _sheet_shape(marker: PrintedMarker) -> Shape:
    return Shape.of(marker.mesh)
