"""From a gesture to a mask or a pose, and from there to a fitted pose."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from studio.calibration.result import Calibration
from studio.formats.camera import TURNED
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.gui import jobs
from studio.gui.fitting_jobs import Fitted, Request, fit_pose
from studio.gui.state.cameras import orientation_of
from studio.gui.state.runs import Run, Runs
from studio.gui.state.session import Notice, Session
from studio.operations import projects
from studio.operations.calibrating import digest_of
from studio.pose.result import TRUSTED, Step
from studio.project.masks import PackedMask
from studio.project.project import Edit
from studio.project.records import CameraRecord, Label, Record, TargetRecord
from studio.runtime.errors import StudioError
from studio.runtime.worker import Worker
from studio.segmentation.prompt import Prompt


class Labelling:
    """Each gesture is saved at once. What follows from it joins its step in the history, except for a snap."""

    def __init__(self, session: Session, worker: Worker) -> None:
        self._session, self._worker = session, worker
        self._runs = Runs(session, worker)
        self._click: Run | None = None
        self._histories: dict[str, tuple[Pose, tuple[Step, ...]]] = {}
        self._preview: tuple[str, Pose] | None = None

    def is_working_on(self, label: Label | None) -> bool:
        return self._runs.of(label) is not None

    @property
    def awaits_click(self) -> bool:
        """Whether the answer to a click is only moments away."""
        return self._click is not None and self._click.job in self._worker.jobs

    def live_step(self, label: Label | None) -> Step | None:
        """Where the refinement that is under way has got to."""
        run = self._runs.of(label)
        return run.steps[-1] if run and run.steps else None

    def live_pose(self, label: Label | None) -> Pose | None:
        """The `camera_from_object` on show in place of the saved one: the drag's, or else the refinement's."""
        if label and self._preview and self._preview[0] == label.id:
            return self._preview[1]
        step = self.live_step(label)
        return step.camera_from_object if step else None

    def history(self, label: Label | None) -> tuple[Step, ...]:
        """The steps of the refinement under way, or of the one in this run of the program that gave the pose."""
        if run := self._runs.of(label):
            return tuple(run.steps)
        fitted, steps = self._histories.get(label.id if label else "", (None, ()))
        return steps if label and fitted == label.camera_from_object else ()

    def preview(self, label: Label, pose: Pose) -> None:
        """Shows a pose without saving it. The user's hand takes over from any job on the label."""
        self._runs.stop(label.id)
        self._preview = label.id, pose
        self._session.changed()

    def end_preview(self) -> None:
        self._preview = None
        self._session.changed()

    def draw_box(self, box: Box, spare: PackedMask | None = None, *, fresh: bool = False) -> None:
        """Starts a further copy if `fresh`, or if the selected label is accepted.

        `spare` becomes the mask if the segmenter's weights cannot be had.
        """
        target = self.target(fresh or bool(self._session.label and self._session.label.accepted))
        self._segment(*self.save("draw box", replace(target.without_pose(), prompt=Prompt(box), mask=None)), spare)

    def click(self, point: tuple[float, float], include: bool, *, fresh: bool = False) -> None:
        label = self.target(fresh)
        if include:
            prompt = replace(label.prompt, include=(*label.prompt.include, point))
        elif label.prompt.box or label.prompt.include:
            prompt = replace(label.prompt, exclude=(*label.prompt.exclude, point))
        else:
            raise StudioError("A right click leaves a part out. First drag a box around the object, or left-click it.")
        self._segment(*self.save("click", replace(label, prompt=prompt)))
        self._click = self._runs.of(label)

    def set_mask(self, title: str, mask: PackedMask | None) -> None:
        label, step = self.save(title, replace(self.target().without_pose(), mask=mask))
        if mask:
            self._fit(label, step)

    def load_mask(self, path: Path) -> None:
        label, step = self.save("load mask", self.target())
        self._start_masking(label, partial(jobs.load_mask, path, self._session.document.photos[label.photo_id]), step)

    def correct(self, title: str, label: Label, *, continues: int | None = None, rest: float = 0) -> int:
        """Saves a label that was posed by hand. After `rest` seconds it is snapped to the image, or only scored."""
        label, step = self.save(title, replace(label, accepted=False), continues)
        snap = self._session.settings.snap
        self._fit(label, None if snap else step, label.camera_from_object, refine=snap, rest=rest)
        return step

    def estimate(self) -> None:
        """Takes the selected label on from wherever it stopped, or fits it afresh."""
        label = self.target()
        self._session.tell(None)
        if label.mask:
            self._fit(label, None)
        elif label.prompt.box or label.prompt.include:
            self._segment(label, None)
        elif label.camera_from_object:
            self.refine()
        else:
            raise StudioError("First drag a box around the object, or paint its mask.")

    def refine(self) -> None:
        """Snaps the chosen pose to the image, without trying others."""
        if (label := self._session.label) and label.camera_from_object:
            self._session.tell(None)
            self._fit(label, None, label.camera_from_object)

    def step_candidate(self, offset: int) -> None:
        if (label := self._session.label) and label.fit:
            self.choose_candidate((label.candidates.index(label.fit) + offset) % len(label.candidates))

    def choose_candidate(self, index: int) -> None:
        if (label := self._session.label) and label.candidates[index] != label.fit:
            projects.choose_candidate(self._session.project, replace(label, accepted=False, by_hand=True), index)

    def add_copy(self) -> None:
        self.save("add copy", self.target(fresh=True))

    def remove(self) -> None:
        if self._session.label:
            self._session.project.apply(Edit("remove label", remove=[self._session.label]))

    def set_camera(self, camera: Camera, source: str, share: bool) -> None:
        """For the selected photo and, with `share`, for `photos_that_could_share`. Its masks are then fitted."""
        if photo := self._session.photo:
            photo_ids = [photo.id, *(self.photos_that_could_share() if share else ())]
            if TURNED in source:
                photos, turn = self._session.document.photos, orientation_of(photo)
                photo_ids = [each for each in photo_ids if orientation_of(photos[each]) == turn]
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
            and not any(row.viewpoint for row in session.document.labels.rows_of(other.id))
        ]

    def drop_stale(self) -> None:
        """Cancels each job whose inputs have changed, so that its result is never applied."""
        self._runs.drop_stale()

    def target(self, fresh: bool = False) -> Label:
        """The selected label, or else a new and unsaved one for the selected object."""
        photo, mesh = self._session.photo, self._session.mesh
        if photo is None or mesh is None:
            raise StudioError("Add a photo first." if photo is None else "Add the object's mesh first.")
        return Label(photo.id, mesh.id) if fresh or self._session.label is None else self._session.label

    def save(self, title: str, label: Label, continues: int | None = None) -> tuple[Label, int]:
        """Saves and selects what the user made. Returns it as saved, and the number of its step."""
        label = replace(label, by_hand=True)
        step = self._session.project.apply(Edit(title, put=[label], continues=continues))
        self._session.select_object(self._session.document.meshes[label.mesh_id], label)
        self._session.tell(None)
        return label, step

    def _camera_records(
        self, label: Label, camera: Camera, source: str, calibration: Calibration | None
    ) -> list[Record]:
        """Give the photo the camera that was measured from the label, and the label to Calibrate as evidence."""
        document, evidence = self._session.document, []
        if calibration and label.prompt.box and not document.targets.rows_of(label.photo_id):
            evidence.append(TargetRecord(label.photo_id, mesh_id=label.mesh_id, prompt=label.prompt))
        photo_ids = (label.photo_id,) if calibration else ()
        record = CameraRecord(camera, source, calibration, photo_ids, digest_of(document, [evidence]))
        return [*evidence, record, replace(document.photos[label.photo_id], camera_id=record.id)]

    def _segment(self, label: Label, step: int | None, spare: PackedMask | None = None) -> None:
        path, weights = self._session.document.photos[label.photo_id].path, self._session.settings.weights_folder
        boxed = not (spare or label.prompt.include or label.prompt.exclude)
        self._start_masking(label, partial(jobs.find_mask, path, label.prompt, weights, spare), step, boxed=boxed)

    def _start_masking(
        self, label: Label, function: Callable[..., PackedMask | None], step: int | None, *, boxed: bool = False
    ) -> None:
        def masked(now: Label, mask: PackedMask | None) -> None:
            changed = replace(now.without_pose(), mask=mask)
            joined = self._session.project.apply(Edit("find mask", put=[changed], continues=step))
            if mask:
                self._fit(changed, joined, boxed=boxed)

        self._runs.start(label, function, masked)

    def _fit(
        self,
        label: Label,
        step: int | None,
        start: Pose | None = None,
        *,
        refine: bool = True,
        rest: float = 0,
        boxed: bool = False,
    ) -> None:
        session, document = self._session, self._session.document
        photo, mesh = document.photos[label.photo_id], document.meshes[label.mesh_id]
        camera = document.camera_of(photo)

        def fitted(now: Label, result: Fitted) -> None:
            changed = now.with_fit(result.fit, now.alternatives if start else result.alternatives)
            changed = replace(changed, mask=result.mended or now.mask)
            if now.accepted and result.fit.camera_from_object != now.camera_from_object:
                if label.accepted:
                    changed = replace(changed, accepted=False)
                elif result.fit.confidence < TRUSTED:
                    # Accepting while the job ran vouches for a good result, but not for any result.
                    session.tell(Notice(f"The fit of {mesh.name} came out doubtful, so the pose you accepted stays."))
                    return
            title = "estimate pose" if start is None else "snap to image" if refine else "score pose"
            camera_records = self._camera_records(now, *result.camera) if result.camera else []
            session.project.apply(Edit(title, put=[changed, *camera_records], continues=step))
            if result.camera and (calibration := result.camera[2]) and not calibration.well_determined:
                session.tell(Notice(f"{calibration.verdict} The distance is a guess too.", "set_camera"))
            self._histories[label.id] = result.fit.camera_from_object, result.history

        others = tuple(
            (document.meshes[other.mesh_id], other.camera_from_object)
            for other in document.labels.owned_by(photo.id)
            if other.id != label.id and other.camera_from_object
            if other.accepted or (other.confidence or 0) >= TRUSTED
        )
        weights = session.settings.weights_folder
        request = Request(
            photo, mesh, camera.camera if camera else None, label, others, weights, start, refine, rest, boxed
        )
        self._runs.start(label, partial(fit_pose, request), fitted)
