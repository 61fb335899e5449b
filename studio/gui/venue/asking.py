"""Opens this workspace's dialogs, and stores their answers."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from studio.coverage.goals import Mount, Zone
from studio.coverage.layout import PlacedCamera
from studio.coverage.venue import Shape, Venue
from studio.formats.suffixes import CAMERA_LIST_SUFFIXES, CLOUD_SUFFIXES, MESH_SUFFIXES, PHOTO_SUFFIXES, PLAN_SUFFIXES
from studio.gui.dialogs import files
from studio.gui.state.session import Notice
from studio.gui.venue.dialogs.by_photo import PhotoPlacementDialog
from studio.gui.venue.dialogs.camera import PlacedCameraDialog
from studio.gui.venue.dialogs.compare import CompareDialog
from studio.gui.venue.dialogs.goals import GoalsDialog, ZoneDialog
from studio.gui.venue.dialogs.landmark import LandmarkDialog
from studio.gui.venue.dialogs.layout import RenameDialog
from studio.gui.venue.dialogs.marker import MarkerDialog
from studio.gui.venue.dialogs.opening import VenueDialog
from studio.gui.venue.dialogs.serve import ServeDialog
from studio.gui.venue.dialogs.shape import MountDialog, ShapeDialog
from studio.gui.venue.dialogs.suggest import SuggestDialog
from studio.gui.venue.state.desk import Desk
from studio.gui.venue.state.scheme import Setup
from studio.gui.venue.state.standing import Standing
from studio.gui.venue.state.tools import LANDMARK, MARKER, SCANNED
from studio.gui.window import Window
from studio.runtime.errors import StudioError
from studio.scanning.files import SUFFIX

VENUE_SUFFIXES = {*MESH_SUFFIXES, *CLOUD_SUFFIXES, *PLAN_SUFFIXES}


class Asking:
    def __init__(self, window: Window, desk: Desk) -> None:
        self._window, self._desk, self._scheme, self._session = window, desk, desk.scheme, desk.session

    @property
    def _stored(self) -> Setup:
        """The commands that come here are enabled only when there is a venue."""
        stored = self._scheme.stored
        assert stored
        return stored

    def choose_venue(self) -> None:
        files.choose_one(self._window, self._session, "Open venue", VENUE_SUFFIXES, self.open_venue)

    def open_venue(self, path: Path | None, cameras: Path | None = None) -> None:
        """With no path, blank paper."""

        def use(venue: Venue) -> None:
            self._desk.set_venue(venue)
            if cameras:
                self._desk.import_cameras(cameras)

        self._ask(VenueDialog(self._window, path, None), use)

    def settings(self) -> None:
        venue = self._stored.venue
        self._ask(VenueDialog(self._window, venue.path, venue), self._desk.set_venue)

    def find_venue(self) -> None:
        if path := self._stored.venue.path:
            files.choose_one(self._window, self._session, f"Find {path.name}", [path.suffix.lower()], self._desk.relink)

    def import_cameras(self) -> None:
        files.choose_one(self._window, self._session, "Import cameras", CAMERA_LIST_SUFFIXES, self._desk.import_cameras)

    def name_file(self, title: str, ending: str, write: Callable[[Path], None]) -> None:
        files.name_one(
            self._window, self._session, title, (self._stored.venue.path or Path("plan")).stem + ending, write
        )

    def new_camera(self) -> None:
        start = self._desk.sketching.new_camera(np.round(self._desk.covering.bounds.mean(0), 1))
        self._ask(
            PlacedCameraDialog(self._window, None, start.venue_from_camera.translation.tolist()), self._scheme.add
        )

    def camera_by_photo(self) -> None:
        self._ask(PhotoPlacementDialog(self._window, self._stored.venue), self._scheme.add)

    def edit(self) -> None:
        window, put = self._window, partial(self._scheme.put, "edit")
        match item := self._scheme.selected:
            case PlacedCamera():
                self._ask(PlacedCameraDialog(window, item), put)
            case Standing():
                self._ask(LandmarkDialog(window, item, self._scheme.landmarks), put)
            case Zone():
                self._ask(ZoneDialog(window, item, self._stored.goals), put)
            case Mount():
                self._ask(MountDialog(window, item), put)
            case Shape():
                self._ask(ShapeDialog(window, item), put)

    def landmark(self) -> None:
        self._desk.sketching.choose(LANDMARK) if self._session.mesh else self.landmark_file()

    def landmark_file(self) -> None:
        def use(path: Path) -> None:
            if path.suffix.lower() not in MESH_SUFFIXES:
                raise StudioError(f"{path.name} is not a mesh, whose name ends in one of {', '.join(MESH_SUFFIXES)}.")
            self._desk.workspace.importing.add_mesh(path, partial(self._desk.sketching.choose, LANDMARK))

        files.choose_one(self._window, self._session, "The landmark's mesh", MESH_SUFFIXES, use)

    def marker(self) -> None:
        def use(item: Standing) -> None:
            self._desk.landmarking.next_marker = item
            self._desk.sketching.choose(MARKER)

        self._ask(MarkerDialog(self._window, self._scheme.landmarks), use)

    def scanned(self) -> None:
        def use(path: Path) -> None:
            self._desk.landmarking.choose_map(path, partial(self._desk.sketching.choose, SCANNED))

        files.choose_one(self._window, self._session, "The landmark's map", [SUFFIX], use)

    def locate(self) -> None:
        if self._trained():
            files.choose_one(
                self._window, self._session, "Locate a photo", PHOTO_SUFFIXES, self._desk.landmarking.locate
            )

    def serve(self) -> None:
        if self._desk.workspace.serving.job or self._trained():
            self._window.ask(ServeDialog(self._window))

    def _trained(self) -> bool:
        """Whether every landmark has a detector. If not, training one is offered."""
        lacking = [each.name for each in self._scheme.landmarks if not self._desk.landmarking.has_detector(each)]
        if lacking:
            self._session.tell(Notice(f"First train a detector for {', '.join(lacking)}.", "train_detector"))
        return not lacking

    def goals(self) -> None:
        dialog = GoalsDialog(self._window, self._stored.goals)
        self._ask(dialog, lambda goals: self._scheme.change("change the requirements", goals=goals))

    def suggest(self) -> None:
        """The suggestion is a new layout, so that it can be compared with the one before."""
        stored = self._stored
        self._ask(SuggestDialog(self._window, stored.venue, stored.goals, stored.layout), self._scheme.add_layout)

    def compare(self) -> None:
        layouts = [each.layout for each in self._scheme.layouts]
        self._window.ask(CompareDialog(self._window, self._stored.venue, self._stored.goals, layouts))

    def rename_layout(self) -> None:
        self._window.ask(RenameDialog(self._window, self._stored.layout.name, self._scheme.rename_layout))

    def _ask(self, dialog: Any, use: Callable[[Any], object]) -> None:
        dialog.accepted.connect(self._session.reporting()(lambda: use(dialog.value)))
        self._window.ask(dialog)
