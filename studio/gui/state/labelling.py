"""From a gesture to a mask, and from the mask to a pose."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.gui import jobs
from studio.gui.state.session import Notice, Session
from studio.operations import projects
from studio.pose.result import Step
from studio.project.masks import PackedMask
from studio.project.project import Edit
from studio.project.records import Label
from studio.runtime.errors import StudioError
from studio.runtime.worker import Job, Worker
from studio.segmentation.prompt import Prompt


@dataclass
class _Run:
    """The job that is working on a label."""

    job: Job[Any]
    inputs: Callable[[], object]
    submitted_with: object
    steps: list[Step] = field(default_factory=list)


class Labelling:
    """Each gesture is saved at once. The mask and the pose that follow from it join its step in the history."""

    def __init__(self, session: Session, worker: Worker, ask_for_camera: Callable[[], None]) -> None:
        self._session, self._worker, self._ask_for_camera = session, worker, ask_for_camera
        self._runs: dict[str, _Run] = {}
        self._click: Job[Any] | None = None
        self._histories: dict[str, tuple[Label, tuple[Step, ...]]] = {}

    def is_working_on(self, label: Label | None) -> bool:
        return label is not None and label.id in self._runs

    @property
    def awaits_click(self) -> bool:
        """Whether the answer to a click is only moments away."""
        return any(run.job is self._click for run in self._runs.values())

    def live_step(self, label: Label | None) -> Step | None:
        """Where the refinement that is under way has got to."""
        run = self._runs.get(label.id) if label else None
        return run.steps[-1] if run and run.steps else None

    def live_pose(self, label: Label | None) -> Pose | None:
        """The `camera_from_object` on show in place of the saved one, if any."""
        step = self.live_step(label)
        return step.camera_from_object if step else None

    def history(self, label: Label | None) -> tuple[Step, ...]:
        """The steps of the refinement under way, or of the one in this run of the program that gave the pose."""
        if label and label.id in self._runs:
            return tuple(self._runs[label.id].steps)
        fitted, steps = self._histories.get(label.id if label else "", (None, ()))
        return steps if fitted == label else ()

    def draw_box(self, box: Box, spare: PackedMask | None = None) -> None:
        """`spare` becomes the mask if the segmenter's weights cannot be had."""
        label = replace(self._target().without_pose(), prompt=Prompt(box), mask=None)
        self._segment(label, self._save("draw box", label), spare)

    def click(self, point: tuple[float, float], include: bool) -> None:
        label = self._target()
        if include:
            prompt = replace(label.prompt, include=(*label.prompt.include, point))
        elif label.prompt.box or label.prompt.include:
            prompt = replace(label.prompt, exclude=(*label.prompt.exclude, point))
        else:
            raise StudioError("A right click leaves a part out. First drag a box around the object, or left-click it.")
        label = replace(label, prompt=prompt)
        self._segment(label, self._save("click", label))
        self._click = self._runs[label.id].job

    def set_mask(self, title: str, mask: PackedMask | None) -> None:
        label = replace(self._target().without_pose(), mask=mask)
        step = self._save(title, label)
        if mask:
            self._fit(label, step)

    def load_mask(self, path: Path) -> None:
        label = self._target()
        read = partial(jobs.load_mask, path, self._session.document.photos[label.photo_id])
        self._start_masking(label, read, self._save("load mask", label))

    def estimate(self) -> None:
        """Takes the selected label on from wherever it stopped, or fits it afresh."""
        label = self._target()
        self._session.tell(None)
        if label.mask:
            self._fit(label, None)
        elif label.prompt.box or label.prompt.include:
            self._segment(label, None)
        else:
            raise StudioError("First drag a box around the object, or paint its mask.")

    def refine(self) -> None:
        """Polishes the chosen pose, without trying others."""
        if (label := self._session.label) and label.mask:
            self._fit(label, None, keep_pose=True)

    def step_candidate(self, offset: int) -> None:
        if (label := self._session.label) and label.fit:
            candidates = label.candidates
            index = (candidates.index(label.fit) + offset) % len(candidates)
            projects.choose_candidate(self._session.project, label, index)

    def add_copy(self) -> None:
        self._save("add copy", self._target(fresh=True))

    def remove(self) -> None:
        if self._session.label:
            self._session.project.apply(Edit("remove label", remove=[self._session.label]))

    def set_camera(self, camera: Camera, source: str, share: bool) -> None:
        """For the selected photo and, with `share`, for `photos_that_could_share`. Its masks are then fitted."""
        if photo := self._session.photo:
            photo_ids = [photo.id, *(self.photos_that_could_share() if share else ())]
            step = projects.set_camera(self._session.project, photo_ids, camera, source)
            self._session.tell(None)
            self.drop_stale()
            for label in self._session.labels:
                if label.mask and not label.camera_from_object and not self.is_working_on(label):
                    self._fit(label, step)

    def photos_that_could_share(self) -> list[str]:
        """Other photos of the selected one's size, with no camera or the same one, and with no pose to lose."""
        session, photo = self._session, self._session.photo
        return [
            other.id
            for other in session.photos
            if photo
            and other.id != photo.id
            and (other.width, other.height) == (photo.width, photo.height)
            and other.camera_id in (None, photo.camera_id)
            and not any(label.camera_from_object for label in session.document.labels.owned_by(other.id))
        ]

    def drop_stale(self) -> None:
        """Cancels each job whose inputs have changed, so that its result is never applied."""
        for label_id, run in list(self._runs.items()):
            if run.job not in self._worker.jobs or run.inputs() != run.submitted_with:
                self._worker.cancel(self._runs.pop(label_id).job)

    def _target(self, fresh: bool = False) -> Label:
        photo, mesh = self._session.photo, self._session.mesh
        if photo is None or mesh is None:
            raise StudioError("Add a photo first." if photo is None else "Add the object's mesh first.")
        return Label(photo.id, mesh.id) if fresh or self._session.label is None else self._session.label

    def _save(self, title: str, label: Label) -> int:
        step = self._session.project.apply(Edit(title, put=[label]))
        self._session.select_object(self._session.document.meshes[label.mesh_id], label)
        self._session.tell(None)
        return step

    def _segment(self, label: Label, step: int | None, spare: PackedMask | None = None) -> None:
        path, weights = self._session.document.photos[label.photo_id].path, self._session.settings.weights_folder
        self._start_masking(label, partial(jobs.find_mask, path, label.prompt, weights, spare), step)

    def _start_masking(self, label: Label, function: Callable[..., PackedMask | None], step: int | None) -> None:
        def masked(mask: PackedMask | None) -> None:
            changed = replace(label.without_pose(), mask=mask)
            self._fit(changed, self._session.project.apply(Edit("find mask", put=[changed], continues=step)))

        self._start(label, function, masked, lambda: self._session.document.labels.get(label.id))

    def _fit(self, label: Label, step: int | None, keep_pose: bool = False) -> None:
        session = self._session
        photo, mesh = session.document.photos[label.photo_id], session.document.meshes[label.mesh_id]
        camera = session.document.camera_of(photo)
        if camera is None:
            session.tell(Notice(f"The mask is saved. For a pose, {photo.path.name} needs a camera.", "set_camera"))
            if photo == session.photo:
                self._ask_for_camera()
            return

        def inputs() -> object:
            now = session.document
            return now.labels.get(label.id), now.photos.get(photo.id), now.meshes.get(mesh.id)

        def fitted(result: jobs.Fitted) -> None:
            changed = label.with_fit(result.fit, label.alternatives if keep_pose else result.alternatives)
            session.project.apply(Edit("refine pose" if keep_pose else "estimate pose", put=[changed], continues=step))
            self._histories[label.id] = changed, result.history

        start = label.camera_from_object if keep_pose else None
        self._start(label, partial(jobs.find_pose, photo, mesh, camera.camera, label, start), fitted, inputs)

    def _start(
        self, label: Label, function: Callable[..., Any], apply: Callable[[Any], None], inputs: Callable[[], object]
    ) -> None:
        def done(result: object) -> None:
            del self._runs[label.id]
            if inputs() == run.submitted_with:
                apply(result)

        if earlier := self._runs.get(label.id):
            self._worker.cancel(earlier.job)
        job = Job(function, done, self._failed, lambda step: run.steps.append(step))
        run = self._runs[label.id] = _Run(job, inputs, inputs())
        self._worker.submit(job)

    def _failed(self, error: Exception) -> None:
        if isinstance(error, jobs.NoWeights):
            self._session.tell(Notice(str(error), "choose_weights"))
        else:
            self._session.report(error)
