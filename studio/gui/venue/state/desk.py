"""The whole state of the Venue workspace, wired together, with the files that come and go."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from studio.coverage.block import check_grid
from studio.coverage.camera_list import write_cameras
from studio.coverage.layout import Layout
from studio.coverage.venue import Venue
from studio.gui.remembered import Remembered
from studio.gui.state.session import Notice
from studio.gui.state.workspace import Workspace
from studio.gui.venue import jobs
from studio.gui.venue.display import PHONE_MEASURES
from studio.gui.venue.state.covering import Covering
from studio.gui.venue.state.landmarking import Landmarking
from studio.gui.venue.state.scheme import Scheme, noun_of
from studio.gui.venue.state.sketching import Sketching
from studio.gui.venue.state.tools import SELECT, WALL
from studio.gui.wording import counted
from studio.operations.venues import set_venue
from studio.project.project import Edit
from studio.project.records import Record
from studio.runtime.assets import data_folder
from studio.runtime.errors import StudioError
from studio.runtime.files import check_writable


class Desk:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.session = workspace, workspace.session
        self.scheme = Scheme(self.session)
        self.covering = Covering(workspace, self.scheme)
        self.landmarking = Landmarking(workspace, self.scheme, self.covering)
        self.sketching = Sketching(self.session, self.scheme, self.covering, self.landmarking)
        self._known = Remembered()

    @property
    def marks(self) -> object:
        """All that the overlay depends on, to tell when to paint it again."""
        scheme, covering = self.scheme, self.covering
        trail = self.sketching.trail.tolist(), self.landmarking.located
        return scheme.setup, scheme.pick, scheme.dragging, covering.probe, covering.spot, covering.model.value, trail

    @property
    def in_hand(self) -> bool:
        """Whether the marks follow the pointer."""
        return self.scheme.dragging or len(self.sketching.trail) > 0

    @property
    def hint(self) -> str:
        """What to do next."""
        scheme, covering = self.scheme, self.covering
        if scheme.record is None:
            return "Open a scan, a mesh or a floor plan. Files can be dropped anywhere."
        if covering.missing:
            return "The venue's file is missing. Ctrl+Alt+F finds it again."
        if self.sketching.tool is not SELECT:
            return self.sketching.tool.hint
        if scheme.camera:
            return "Drag the camera or its knobs to move, aim and raise it. L looks through it, and 8 shows its voxels."
        if scheme.landmark:
            return "Drag the landmark or its knobs to move and turn it. S adds a sign, and 6 shows where phones work."
        if item := scheme.selected:
            return f"Drag the {noun_of(item)} or its corners. A side's middle adds a corner; a right click removes one."
        if covering.model.problem and scheme.record.venue.kind == "plan":
            return "Press W and draw the walls, or F and draw the floor."
        if covering.display.metric in PHONE_MEASURES:
            return "A adds an object as a landmark, and Alt+A a marker. Click a voxel to see which a phone sees there."
        return SELECT.hint if scheme.cameras else "Press C and click to add a camera, or Ctrl+G to have some suggested."

    def update(self) -> None:
        if self._known.changed("project", self.session.project):
            self.scheme.pick = None
            self.sketching.choose(SELECT)
        self.landmarking.update()
        self.covering.update()

    def set_venue(self, venue: Venue) -> None:
        """A plan with nothing on it yet starts with the wall tool."""
        record = self.scheme.record
        name = venue.path.stem if venue.path else "Plan"
        set_venue(self.session.project, record.name if record and record.venue.path == venue.path else name, venue)
        self.session.tell(None)
        self.sketching.choose(WALL if venue.kind == "plan" and not venue.shapes else SELECT)

    def relink(self, path: Path) -> None:
        self.scheme.change_venue("relink the venue", path=path.resolve())
        self.session.tell(None)

    def set_voxel_size(self, metres: float) -> None:
        check_grid(np.ptp(self.covering.bounds, axis=0), metres)
        self.scheme.change_venue("change the voxel size", voxel_size=metres)

    def open_sample(self) -> None:
        def made(records: list[Record]) -> None:
            self.session.project.apply(Edit("add the sample", put=records))

        self.workspace.new_project("Venue sample")
        self.workspace.run(partial(jobs.make_sample, data_folder() / "sample"), made)

    def import_cameras(self, path: Path) -> None:
        """As a new layout."""

        def add(layout: Layout) -> None:
            self.scheme.add_layout(layout)
            self.session.tell(Notice(f"Read {counted(len(layout.cameras), 'camera')} as a new layout.", good=True))

        if (stored := self.scheme.stored) is None:
            raise StudioError(f"Open a venue first, for the cameras of {path.name} to stand in.")
        self.workspace.run(partial(jobs.read_layout, path, stored.venue), add)

    def export_cameras(self, out: Path) -> None:
        self._check_target(out)
        write_cameras(out, self.scheme.cameras)
        self._written(out)

    def export_coverage(self, out: Path) -> None:
        if stored := self.scheme.stored:
            self._write(partial(jobs.export, jobs.Scene(stored.venue, None, stored.layout.cameras, stored.goals)), out)

    def write_report(self, out: Path) -> None:
        """The other layouts are compared in it."""
        scheme = self.scheme
        if (stored := scheme.stored) and (record := scheme.record):
            others = [each.layout for each in scheme.layouts if each is not scheme.layout and each.layout.cameras]
            scene = jobs.Scene(stored.venue, None, stored.layout.cameras, stored.goals, self.covering.phones(exif=True))
            self._write(partial(jobs.report, scene, stored.layout.name, others, record.name), out)

    def toggle_fixed(self) -> None:
        if placed := self.scheme.camera:
            self.scheme.put("release" if placed.fixed else "fix", replace(placed, fixed=not placed.fixed))

    def _write(self, write: Callable[..., None], out: Path) -> None:
        self._check_target(out)
        self.workspace.tasks.start(partial(write, out), lambda _: self._written(out))

    def _check_target(self, out: Path) -> None:
        check_writable(out, stored.venue.path if (stored := self.scheme.stored) else None)

    def _written(self, out: Path) -> None:
        self.session.tell(Notice(f"Wrote {out}.", good=True))
