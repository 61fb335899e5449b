"""Which photos are calibrated together and how, the job that does it, and its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from studio.calibration.prior import FocalPrior
from studio.calibration.result import Calibration, PhotoFit, TargetFit
from studio.gui.calibrate import jobs
from studio.gui.calibrate.state.evidence import is_solid, lack_of, name_of
from studio.gui.state.session import Notice, Session
from studio.gui.wording import typed_number
from studio.operations.calibrating import calibration_of, is_current, marks_in, shots_of, store_calibration
from studio.project.records import CameraRecord, PhotoRecord
from studio.runtime.errors import StudioError
from studio.runtime.worker import Job, Worker


@dataclass(frozen=True)
class Choices:
    lens: str = "auto"
    focal_mm: str = ""
    """From the datasheet, as typed, as is `pitch_um`."""
    pitch_um: str = ""

    def datasheet(self) -> tuple[FocalPrior | None, float | None]:
        """The prior, and the pixel pitch in metres."""
        pitch = typed_number(self.pitch_um) / 1e6 if self.pitch_um.strip() else None
        if pitch is not None and pitch <= 0:
            raise StudioError("The pixel pitch must be above zero.")
        if not self.focal_mm.strip():
            return None, pitch
        if pitch is None:
            raise StudioError("The lens's focal length needs the pixel pitch too.")
        return FocalPrior.from_datasheet(typed_number(self.focal_mm) / 1000, pitch), pitch


@dataclass(frozen=True, eq=False)
class Result:
    """The latest calibration that used a photo, as it concerns that photo."""

    record: CameraRecord
    calibration: Calibration
    index: int
    """Among the calibration's photos."""
    targets: dict[str, TargetFit]
    """By the id of the evidence, as far as that is still there."""
    current: bool
    """Whether the evidence is still what it was made from."""

    @property
    def photo(self) -> PhotoFit:
        return self.calibration.photos[self.index]


class Solving:
    def __init__(self, session: Session, worker: Worker) -> None:
        self._session, self._worker = session, worker
        self.choices = Choices()
        self.ticks: frozenset[str] = frozenset()
        self._job: tuple[Job[Calibration], Sequence[str], object] | None = None
        self._results: dict[str, Result | None] = {}
        self._document = session.document
        self._project: object = None

    @property
    def ticked(self) -> list[PhotoRecord]:
        return [photo for photo in self._session.photos if photo.id in self.ticks] if self.ticks else []

    @property
    def chosen(self) -> list[PhotoRecord]:
        """The photos that Calibrate would use: the ticked ones, or the selected one if that is not among them."""
        photo, targets = self._session.photo, self._session.document.targets
        photos = [] if photo is None else self.ticked if photo.id in self.ticks else [photo]
        return [photo for photo in photos if targets.rows_of(photo.id)]

    @property
    def same_size(self) -> list[PhotoRecord]:
        """As the selected photo, which is among them."""
        size = (photo.width, photo.height) if (photo := self._session.photo) else None
        return [other for other in self._session.photos if (other.width, other.height) == size]

    @property
    def running(self) -> bool:
        return self._job is not None and self._job[0] in self._worker.jobs

    @property
    def result(self) -> Result | None:
        return self.result_of(self._session.photo) if self._session.photo else None

    def result_of(self, photo: PhotoRecord) -> Result | None:
        if self._document is not self._session.document:
            self._document, self._results = self._session.document, {}
        if photo.id not in self._results:
            record = calibration_of(self._document, photo.id)
            self._results[photo.id] = (
                self._result(record, record.calibration, photo) if record and record.calibration else None
            )
        return self._results[photo.id]

    def choose(self, **changes: str) -> None:
        self.choices = replace(self.choices, **changes)
        self._session.changed()

    def toggle(self, photo: PhotoRecord) -> None:
        self.ticks ^= {photo.id}
        self._session.changed()

    def toggle_all(self) -> None:
        photo_ids = frozenset(photo.id for photo in self.same_size)
        self.ticks = frozenset() if photo_ids <= self.ticks else photo_ids
        self._session.changed()

    def update(self) -> None:
        if self._project is not self._session.project:
            self._project, self._results = self._session.project, {}
            self._take_up(self.result)
        if self._job and self.running and self._job[2] != (self._inputs(self._job[1]), self.choices):
            self._worker.cancel(self._job[0])

    def start(self) -> None:
        session, document, alike = self._session, self._session.document, {photo.id for photo in self.same_size}
        # Among portrait and landscape photos, the camera is that of the first.
        photos = sorted(self.chosen, key=lambda photo: photo.id not in alike)
        for photo in photos:
            for target in document.targets.owned_by(photo.id):
                if lack_of(target):
                    need = "a box around it or four points" if is_solid(target) else "at least four points"
                    raise StudioError(f"“{name_of(target, document)}” in {photo.path.name} needs {need}.")
        photo_ids, (prior, pitch), project = [photo.id for photo in photos], self.choices.datasheet(), session.project
        inputs, choices = self._inputs(photo_ids), self.choices

        def done(calibration: Calibration) -> None:
            if session.project is project and (self._inputs(photo_ids), self.choices) == (inputs, choices):
                labels = session.document.labels
                store_calibration(project, photo_ids, calibration, marks_in(session.document, photo_ids), choices.lens)
                if session.document.labels is not labels:
                    session.tell(
                        Notice("The poses found with the earlier camera must be found again in Annotate.", "undo")
                    )

        shots, weights = shots_of(document, photo_ids), session.settings.weights_folder
        if self._job:
            self._worker.cancel(self._job[0])
        session.tell(None)
        job = Job(partial(jobs.calibrate, shots, choices.lens, prior, pitch, weights), done, session.report)
        self._job = self._worker.submit(job), photo_ids, (inputs, choices)

    def _take_up(self, result: Result | None) -> None:
        """Sets the ticks and the choices to those that a stored calibration was made with."""
        self.choices = Choices()
        self.ticks = frozenset(result.record.calibrated_on if result and len(result.calibration.photos) > 1 else ())
        if result:
            self.choose(lens=result.record.lens_choice)
        if result and (prior := result.calibration.prior) and prior.source == "datasheet":
            pitch = result.calibration.pixel_pitch or 0
            self.choose(focal_mm=f"{prior.focal_px * pitch * 1000:.6g}", pitch_um=f"{pitch * 1e6:.6g}")

    def _inputs(self, photo_ids: Sequence[str]) -> dict[str, list[object]]:
        document = self._session.document
        inputs: dict[str, list[object]] = {}
        for photo_id in filter(document.photos.__contains__, photo_ids):
            targets = document.targets.owned_by(photo_id)
            meshes = [mesh.digest for target in targets if (mesh := document.meshes.get(target.mesh_id or ""))]
            inputs[photo_id] = [document.photos[photo_id].path, targets, document.lines.owned_by(photo_id), meshes]
        return inputs

    def _result(self, record: CameraRecord, calibration: Calibration, photo: PhotoRecord) -> Result:
        index, document = record.calibrated_on.index(photo.id), self._session.document
        fits = calibration.photos[index].targets
        # Ids sort by age.
        earlier = [target for target in document.targets.owned_by(photo.id) if target.id < record.id]
        targets = (
            {target.id: fit for target, fit in zip(earlier, fits, strict=True)} if len(earlier) == len(fits) else {}
        )
        return Result(record, calibration, index, targets, is_current(document, record))
