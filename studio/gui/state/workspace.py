"""The whole state of the window, wired together."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from studio.geometry.arrays import Indices
from studio.geometry.pose import Pose, camera_centre
from studio.geometry.voxels import VoxelGrid
from studio.gui import jobs
from studio.gui.state.detecting import Detecting
from studio.gui.state.drawing import Drawing, Tool
from studio.gui.state.exchange import Exchange
from studio.gui.state.importing import Importing
from studio.gui.state.labelling import Labelling
from studio.gui.state.layers import Overlays
from studio.gui.state.links import Links
from studio.gui.state.loading import Loading
from studio.gui.state.proposing import Proposing
from studio.gui.state.reviewing import Reviewing
from studio.gui.state.serving import Serving
from studio.gui.state.session import Session
from studio.gui.state.settings import Settings
from studio.gui.state.symmetries import SymmetrySearch
from studio.gui.state.tasks import Tasks
from studio.gui.state.training import Training
from studio.operations.estimate import Estimate
from studio.pose.result import TRUSTED
from studio.project.project import PROJECT_SUFFIX
from studio.runtime.files import check_writable, write_text
from studio.runtime.worker import Job, Post, Worker

T = TypeVar("T")

CHECKPOINT_SECONDS = 2.0
VOXEL_SIZES = 0.001, 10.0
"""The smallest and the largest, in metres."""
TOOL_HINTS = {
    Tool.BRUSH: "Paint over what belongs to the object. [ and ] resize the brush.",
    Tool.ERASER: "Paint over what does not belong to the object. [ and ] resize the eraser.",
    Tool.POLYGON: "Click the corners. Enter or the first corner adds the area; a right click cuts it out.",
    Tool.MOVE: "Drag the object to move it, a ring to turn it, the outer knob for distance. No pose yet? Click.",
    Tool.PAIR: "Click a point on the mesh, in either view, then its place in the photo. A right click removes a pair.",
}


class Workspace:
    """`changed` may be called many times in a row. Answer it, once and later, with `update` and a redraw."""

    def __init__(self, post: Post, changed: Callable[[], None]) -> None:
        self.settings, self.post = Settings.load(), post
        self.overlays = Overlays()
        self.session = Session(self.settings, changed)
        self.worker = Worker(post, changed)
        self.trainer = Worker(post, changed, background=True)
        self.tasks = Tasks(self.session, Worker(post, changed))
        self.links = Links(self.session, self.tasks)
        self.labelling = Labelling(self.session, self.worker)
        self.drawing = Drawing(self.session, self.labelling)
        self.loading = Loading(self.session, self.worker, self.labelling, self.links, post)
        self.importing = Importing(self.session, self.worker, self.tasks, self.labelling, self.loading)
        self.training = Training(self.session, self.trainer, self.worker, self.tasks.worker)
        self.reviewing = Reviewing(self.session, self.labelling)
        self.proposing = Proposing(self.session, self.tasks)
        self.detecting = Detecting(self.session, self.tasks)
        self.serving = Serving(self.session, post)
        self.exchange = Exchange(self.session, self.tasks, self.open_project)
        self._symmetries = SymmetrySearch(self.session, self.tasks, self.links)

    @property
    def pose(self) -> Pose | None:
        """The selected label's `camera_from_object`, moving while it is dragged or refined."""
        label = self.session.label
        return self.labelling.live_pose(label) or (label.camera_from_object if label else None)

    @property
    def grid(self) -> VoxelGrid:
        """In the selected object's frame."""
        return VoxelGrid(self.settings.voxel_size)

    @property
    def voxel(self) -> Indices | None:
        """The voxel of `grid` that holds the camera."""
        return self.grid.index(camera_centre(pose)) if (pose := self.pose) else None

    @property
    def hint(self) -> str:
        """What to do next."""
        photo, mesh, label = self.session.photo, self.session.mesh, self.session.label
        if not photo or not mesh:
            missing = "the object's mesh" if photo else "a photo of the object" if mesh else "a mesh and a photo of it"
            return f"Add {missing}. Files can be dropped anywhere."
        if self.drawing.tool in TOOL_HINTS:
            return TOOL_HINTS[self.drawing.tool]
        if photo.status != "open":
            onward = "A and D change photo" if self.session.catalogue.statuses["open"] else "Export writes the dataset"
            return f"This photo is {photo.status}. O reopens it; {onward}."
        if label and not label.camera_from_object and self.labelling.is_working_on(label):
            return f"Finding the pose of {mesh.name}. You can go on to the next object meanwhile."
        if not label or not (label.mask or label.camera_from_object):
            finish = " If every object is labelled, Q completes the photo." if self.session.labels else ""
            find = ", or press F6 to find all objects" * (self.detecting.knows(mesh) and not self.session.labels)
            return f"Drag a box around {mesh.name}{find}.{finish}"
        if label.accepted:
            return "Accepted. Q completes the photo and goes on; C labels another copy."
        if label.fit and label.fit.confidence < TRUSTED:
            runners_up = "N tries the next alternative, " * bool(label.alternatives)
            return (
                f"This pose is doubtful. {runners_up}G moves it, a click or a new box mends the mask, Del removes it."
            )
        if not label.camera_from_object:
            return "Press F5 to estimate the pose."
        return "Space accepts the pose. G moves it. Left click adds a part to the mask, right click leaves one out."

    def update(self) -> None:
        """Cancels the jobs that are no longer wanted, and starts those that are."""
        self.labelling.drop_stale()
        self.loading.update()
        self.links.update()
        self._symmetries.update()
        self.training.update()
        self.detecting.update()

    def run(self, function: Callable[..., T], done: Callable[[T], None]) -> Job[T]:
        """A short job, whose failure becomes the notice."""
        return self.worker.submit(Job(function, done, self.session.report))

    def cancel(self) -> None:
        self.drawing.abandon()
        for job in list(self.worker.jobs):
            self.worker.cancel(job)

    def check_files(self) -> None:
        """For when files may have changed behind the window's back."""
        self.loading.forget_files()
        self.links.check_again()
        self.detecting.look_again()

    def new_project(self, title: str = "Untitled") -> None:
        self.session.new(title)
        self._start_afresh()

    def open_project(self, path: Path) -> None:
        before = self.session.project
        self.session.open(path)
        if self.session.project is not before:
            self._start_afresh()

    def save_as(self, path: Path) -> None:
        self.session.save_as(path)
        # It may be about to read the file that has just moved.
        self.tasks.drop_chore()

    def open_sample(self) -> None:
        self.new_project("Sample")
        self.importing.add_sample()

    def open_files(self, paths: Sequence[Path]) -> None:
        """A project is opened; other files are added to the open one."""
        for path in [path for path in paths if path.suffix.lower() == PROJECT_SUFFIX][:1]:
            self.open_project(path)
        self.importing.add_files([path for path in paths if path.suffix.lower() != PROJECT_SUFFIX])

    def use_weights(self, folder: Path | None) -> None:
        """None goes back to the downloaded weights. A prompt that is waiting for its mask gets it."""
        self.settings.weights = str(folder) if folder else None
        self.settings.save()
        self.session.tell(None)
        if (label := self.session.label) and not label.mask and (label.prompt.box or label.prompt.include):
            self.labelling.estimate()

    def set_opacity(self, opacity: float) -> None:
        self.overlays.opacity = min(max(opacity, 0), 1)
        self.session.changed()

    def set_voxel_size(self, metres: float) -> None:
        self.settings.voxel_size = min(max(round(metres, 3), VOXEL_SIZES[0]), VOXEL_SIZES[1])
        self.settings.save()
        self.session.changed()

    def save_mask(self, path: Path) -> None:
        photo, label = self.session.photo, self.session.label
        if photo and label and label.mask:
            check_writable(path, *(each.path for each in self.session.photos))
            self.run(partial(jobs.save_mask, path, photo, label.mask), lambda _: None)

    def pose_json(self) -> str:
        """The selected pose as `studio estimate` prints it, with the files and the voxel. It may have no scores."""
        photo, mesh, camera, label = self.session.photo, self.session.mesh, self.session.camera, self.session.label
        if not (photo and mesh and camera and label and (pose := label.camera_from_object)):
            return "{}"
        found: dict[str, object] = {"camera_from_object": pose.matrix.tolist()}
        if label.fit:
            found = Estimate(
                **vars(label.fit),
                alternatives=label.alternatives,
                mask=label.mask.unpack(photo.width, photo.height) if label.mask else np.zeros((0, 0), bool),
                camera=camera.camera,
                camera_source=camera.source,
                started_from="the project",
                history=(),
            ).to_json()
        voxel = self.grid.index(camera_centre(pose))
        place = {"voxel": voxel.tolist(), "voxel_size": self.grid.size}
        return json.dumps({"photo": str(photo.path), "mesh": str(mesh.path)} | place | found, indent=2)

    def export_pose(self, path: Path) -> None:
        write_text(path, self.pose_json())

    def close(self) -> None:
        self.serving.stop()
        self.worker.close()
        self.tasks.worker.close()
        self.trainer.close(CHECKPOINT_SECONDS)
        self.loading.close()
        self.session.close()

    def _start_afresh(self) -> None:
        self.cancel()
        self.tasks.reset()
        self.serving.stop()
        self.links.reset()
        self.exchange.conflicts = []
        self.loading.forget_files()
