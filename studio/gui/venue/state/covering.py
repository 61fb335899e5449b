"""Keeps the voxels, the coverage and the probed voxel up with the project, through the worker."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from studio.coverage.blind_spots import BlindSpot
from studio.coverage.space import Cell, Space
from studio.coverage.venue import Venue
from studio.geometry.arrays import Floats
from studio.gui.remembered import Remembered
from studio.gui.stage import Point
from studio.gui.state.session import Notice
from studio.gui.state.workspace import Workspace
from studio.gui.venue import jobs
from studio.gui.venue.display import PHONE_MEASURES, Address, Display, Storey
from studio.gui.venue.state.eyes import Eye
from studio.gui.venue.state.latest import Latest
from studio.gui.venue.state.scheme import Scheme
from studio.runtime.errors import StudioError
from studio.runtime.files import file_version

BLANK_PAPER = np.array([[0.0, 0.0], [30.0, 20.0]])
UNDER_CEILING = 0.4
VIEW_WIDTH = 640


class Covering:
    """The cameras' sights stay in the worker, which traces only a camera that has changed."""

    def __init__(self, workspace: Workspace, scheme: Scheme) -> None:
        self._session, self._scheme, self._known = workspace.session, scheme, Remembered()
        worker, report = workspace.worker, self._session.report
        self.paper = Latest(worker, jobs.paper, report)
        self.model = Latest(worker, jobs.model, self._refused)
        self.picture = Latest(worker, jobs.picture, report)
        self.facts = Latest(worker, jobs.facts, report)
        self.view = Latest(worker, jobs.camera_view, report)
        """Through the selected camera, while `looking`."""
        self._all: tuple[Latest[Any], ...] = self.paper, self.model, self.picture, self.facts, self.view
        self.display, self.looking, self.missing, self.current = Display(), False, False, False
        self.probe: Address | None = None
        self.spot: BlindSpot | None = None
        self.focus: Floats | None = None
        """The point (3,) that the views were last asked to bring into sight."""
        self.subject = 0
        """Counts the venues that have been shown."""
        self._last_camera = 0
        """The place of the one that was selected last, since a click on a voxel selects nothing."""

    @property
    def stopped(self) -> bool:
        return any(each.stopped for each in self._all[:3])

    @property
    def bounds(self) -> Floats:
        """(2, 3): the lowest and highest corner of the voxels, or else of the paper."""
        if model := self.model.value:
            return model.bounds
        return np.column_stack([paper.bounds if (paper := self.paper.value) else BLANK_PAPER, self.storey()])

    @property
    def height(self) -> float:
        """Of the layer or the slice, above the floor."""
        stored = self._scheme.stored
        return self.display.height if self.display.height is not None else stored.goals.height if stored else 0.0

    @property
    def cut(self) -> float:
        """Above the floor."""
        floor, ceiling = self.storey()
        return ceiling - floor - UNDER_CEILING if self.display.cut is None else self.display.cut

    @property
    def tallest(self) -> float:
        """The height of the venue's top above the floor."""
        return float(self.bounds[1, 2] - self.storey().floor)

    def storey(self, place: Floats | None = None) -> Storey:
        """At a point, as far as it is known there."""
        stored, model = self._scheme.stored, self.model.value
        if model is None or (stored and stored.venue.kind == "plan"):
            floor = (stored.venue.floor_level if stored else None) or 0.0
            return Storey(floor, floor + (stored.venue if stored else Venue).plan_height)
        if place is not None:
            space = model.space
            x, y, _ = np.clip(space.address(place) - space.first, 0, np.subtract(space.cells.shape, 1))
            if np.isfinite(local := np.array([space.floor[x, y], space.ceiling[x, y]], float)).all():
                return Storey(*local.round(2).tolist())
        return model.storey

    def update(self) -> None:
        stored, scheme = self._scheme.stored, self._scheme
        venue, self.current = stored.venue if stored else None, False
        source = venue and (venue.kind, venue.path, venue.unit, venue.up, venue.plan_scale, venue.plan_page)
        version = _version(venue.path) if venue and venue.path else None
        self.missing = version == ()
        if self._known.changed("source", self._session.project, source, self.missing):
            self._start_afresh(venue)
        if stored is None or venue is None or self.missing:
            return
        if self._known.changed("size", venue.voxel_size):
            self.probe = None
        if venue.kind == "plan" and venue.path:
            self.paper.want(venue.path, venue.plan_page, venue.plan_scale, version)
        if not self.model.want(venue, version):
            if self.model.problem:
                self.picture.clear()
            return
        scene = jobs.Scene(venue, version, scheme.cameras, stored.goals)
        if for_phones := self.display.metric in PHONE_MEASURES:
            scene = scene._replace(phones=self.phones(exif=self.display.metric == "phone"))
        if scheme.pick and scheme.camera:
            self._last_camera = scheme.pick.place
        # The volume takes too long to follow a camera in the hand, and would hide where it is going.
        whole = self.display.mode == "volume" and scheme.cameras == stored.layout.cameras
        whole &= not (for_phones and scheme.dragging)
        mode = "layer" if self.display.mode == "volume" and not whole else self.display.mode
        display = replace(self.display, mode=mode, cut=self.cut if whole else None)
        display = replace(display, height=self.height) if for_phones else display
        if display.metric == "camera" and scheme.cameras:
            display = replace(display, camera=min(self._last_camera, len(scheme.cameras) - 1))
        self.current = self.picture.want(scene, display, quiet=scheme.dragging)
        if self.looking and scheme.camera:
            self.view.want(venue, scheme.camera, VIEW_WIDTH, quiet=True)
        else:
            self.looking = False
            self.view.clear()
        if self.probe is None:
            self.facts.clear()
        elif self.current and not scheme.dragging:
            self.facts.want(scene, self.probe, quiet=True)
        if self.spot and not any(spot is self.spot for spot in self.spots):
            self.spot = next((spot for spot in self.spots if np.array_equal(spot.centre, self.spot.centre)), None)

    @property
    def spots(self) -> list[BlindSpot]:
        return list(picture.summary.blind_spots) if (picture := self.picture.value) else []

    def phones(self, exif: bool) -> jobs.Phones:
        document, items = self._session.document, self._scheme.landmarks
        return jobs.Phones(tuple((each.name, each.thing(document), each.venue_from_object) for each in items), exif)

    def resume(self) -> None:
        for each in self._all:
            each.resume()

    def show(self, **choices: Any) -> None:
        """Changes fields of `display`."""
        self.display = replace(self.display, **({"hidden": frozenset()} | choices if "metric" in choices else choices))
        self._session.changed()

    def climb(self, voxels: int) -> None:
        if model := self.model.value:
            self.show(height=float(np.clip(self.height + voxels * model.space.size, 0, self.tallest)))

    def show_spot(self, spot: BlindSpot) -> None:
        self.spot, self.focus = spot, np.array(spot.centre, float)
        self.show(mode="layer", height=None)
        self._probe_at(self.focus)

    def next_spot(self) -> None:
        spots = self.spots
        self.show_spot(spots[(spots.index(self.spot) + 1) % len(spots)] if self.spot in spots else spots[0])

    def go_to(self, address: Address) -> None:
        """Probes it, and slices the venue there unless it is on show."""
        if not ((model := self.model.value) and (picture := self.picture.value)):
            return
        space = model.space
        if not space.holds(np.array(address)):
            ends = (", ".join(map(str, end)) for end in (space.first, space.first + space.cells.shape - 1))
            raise StudioError("That voxel is outside the venue, whose addresses run from {} to {}.".format(*ends))
        x, y, z = address - space.first
        self.probe, self.spot, self.focus = address, None, space.centre(np.array(address))
        if picture.levels.shape != space.floor.shape or picture.levels[x, y] != z:
            self.show(mode="slice", height=float(self.focus[2] - model.storey.floor))
        self._session.changed()

    def probe_along(self, eye: Eye, pixel: Point) -> None:
        """Probes the voxel that is seen there, or none."""
        self.probe = self.spot = None
        self._session.changed()
        model, picture = self.model.value, self.picture.value
        if not (model and picture and picture.levels.shape == model.space.floor.shape):
            return
        space, points = model.space, self.along(eye, pixel, model.space)
        x, y, z = (space.address(points) - space.first).T
        if eye.is_plan:
            hits = z == picture.levels[x, y]
        else:
            level = (z - picture.lowest).clip(0, picture.shown.shape[2] - 1)
            hits = picture.shown[x, y, level] & (level == z - picture.lowest)
            hits |= (space.cells[x, y, z] == Cell.OCCUPIED) & (points[:, 2] < model.storey.floor + self.cut)
        if hits.any():
            self._probe_at(points[hits.argmax()])

    def along(self, eye: Eye, pixel: Point, space: Space) -> Floats:
        """Points (n, 3) of the pixel's ray inside the voxels, close together and the nearest first."""
        (start, direction), bounds = eye.ray(pixel), self.bounds
        middle, radius = (bounds.mean(0) - start) @ direction, np.linalg.norm(np.ptp(bounds, axis=0)) / 2
        points = start + np.arange(max(middle - radius, 0), middle + radius, space.size / 16)[:, None] * direction
        return points[space.holds(space.address(points))]

    def _probe_at(self, point: Floats) -> None:
        if model := self.model.value:
            x, y, z = model.space.address(point).tolist()
            self.probe = x, y, z

    def _start_afresh(self, venue: Venue | None) -> None:
        for each in self._all:
            each.clear()
        self.subject, self.looking = self.subject + 1, False
        # With no landmarks, a measure of phones would show new cameras as covering nothing.
        useless = self.display.metric in PHONE_MEASURES and not self._scheme.landmarks
        self.display = Display() if useless else Display(self.display.metric)
        self.probe, self.spot, self.focus = None, None, None
        if venue and self.missing:
            self._session.tell(Notice(f"{venue.path} cannot be found.", "find_venue"))

    def _refused(self, error: Exception) -> None:
        """A plan is no venue until its walls are drawn, which needs no alarm."""
        stored = self._scheme.stored
        if not (isinstance(error, StudioError) and stored and stored.venue.kind == "plan"):
            self._session.report(error)


def _version(path: Path) -> jobs.Version:
    """Empty for a file that is missing or out of reach."""
    try:
        return file_version(path)
    except OSError:
        return ()
