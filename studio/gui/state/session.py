"""The open project, the selection in it, and the message on show."""

import gc
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from studio.gui.jobs import NoWeights
from studio.gui.state.catalogue import Catalogue
from studio.gui.state.settings import Settings, unnamed_folder, unnamed_path
from studio.operations import projects
from studio.project.document import Document
from studio.project.project import Project
from studio.project.records import CameraRecord, Label, MeshRecord, PhotoRecord
from studio.project.store import NotSaved
from studio.runtime import faults
from studio.runtime.assets import data_folder
from studio.runtime.errors import StudioError
from studio.runtime.scratch import discard
from studio.runtime.worker import JobFault, WorkerDied

REMEDIES: dict[type[StudioError], str] = {NotSaved: "save_as", NoWeights: "choose_weights"}


@dataclass(frozen=True)
class Notice:
    """A message that stays until it is dismissed or the user tries again."""

    text: str
    remedy: str | None = None
    """The name of the action that may mend the problem."""
    details: str = ""
    good: bool = False
    """Whether it tells of a success."""


class Session:
    """There is always a project: until the user names one, it lives in the data folder."""

    def __init__(self, settings: Settings, changed: Callable[[], None]) -> None:
        self.settings, self.changed = settings, changed
        self.notice: Notice | None = None
        self.expected: PhotoRecord | None = None
        """Where the user is likely to go next, if that is not a neighbour."""
        self.log: list[str] = []
        """The details of each unexpected error, once each."""
        self._photo_id = self._mesh_id = self._label_id = ""
        self.project = projects.create_project(unnamed_path("Untitled"))
        self.catalogue = Catalogue(self.document)
        self.project.listeners.append(self._document_changed)
        if not unnamed_folder().is_relative_to(data_folder().resolve()):
            text = f"{data_folder()} cannot be written, so a project is only temporary until you save it."
            self.notice = Notice(text, "save_as")

    @property
    def document(self) -> Document:
        return self.project.document

    @property
    def unnamed(self) -> bool:
        return self.project.path.parent == unnamed_folder()

    @property
    def planning(self) -> bool:
        """Whether the project has a venue and no photos, so that its objects need not be prepared for labelling."""
        return bool(self.document.venues) and not self.photos

    @property
    def folder(self) -> Path:
        """Where to suggest that new files go."""
        if not self.unnamed:
            return self.project.path.parent
        # The sample's photo is in the data folder, where nobody would look.
        if self.photo and not self.photo.path.is_relative_to(data_folder().resolve()):
            return self.photo.path.parent
        return Path.home()

    @property
    def stem(self) -> str:
        """What to suggest that new files are named after."""
        return (self.photo or self.project).path.stem

    @property
    def title(self) -> str:
        """What to suggest that the project is named."""
        if not self.unnamed:
            return self.project.path.stem
        return self.photos[0].path.parent.name if len(self.photos) > 1 else self.stem

    @property
    def photos(self) -> list[PhotoRecord]:
        """In the order of their names."""
        return self.catalogue.photos

    @property
    def photo(self) -> PhotoRecord | None:
        return self.document.photos.get(self._photo_id)

    @property
    def mesh(self) -> MeshRecord | None:
        return self.document.meshes.get(self._mesh_id)

    @property
    def camera(self) -> CameraRecord | None:
        return self.document.camera_of(self.photo) if self.photo else None

    @property
    def meshes(self) -> list[MeshRecord]:
        return sorted(self.document.meshes.values(), key=lambda mesh: mesh.id)

    @property
    def labels(self) -> list[Label]:
        """Those of the selected photo."""
        return self.document.labels.owned_by(self._photo_id)

    @property
    def label(self) -> Label | None:
        """The selected copy of the selected object in the selected photo."""
        copies = [label for label in self.labels if label.mesh_id == self._mesh_id]
        return next((label for label in copies if label.id == self._label_id), copies[0] if copies else None)

    @property
    def objects(self) -> list[tuple[MeshRecord, Label | None]]:
        """Every labelled copy in the selected photo, and every mesh that has none."""
        labels = self.labels
        found: list[tuple[MeshRecord, Label | None]] = []
        for mesh in self.meshes:
            found += [(mesh, label) for label in labels if label.mesh_id == mesh.id] or [(mesh, None)]
        return found

    def new(self, title: str = "Untitled") -> None:
        self._switch(projects.create_project(unnamed_path(title)))

    def open(self, path: Path) -> None:
        """If it cannot be opened, the present project stays."""
        if path.resolve() == self.project.path:
            return
        # The collector would go through a large project's rows again and again, now and in pauses later.
        gc.disable()
        try:
            self._switch(projects.open_project(path))
        finally:
            gc.freeze()
            gc.enable()

    def save_as(self, path: Path) -> None:
        """Continues in the new file. An unnamed project moves there; a named one stays behind as it is."""
        earlier, unnamed = self.project.path, self.unnamed
        projects.save_copy(self.project, path)
        self.open(path)
        if unnamed and earlier != self.project.path:
            discard(earlier)

    def close(self) -> None:
        self.project.close()
        if self.unnamed and self._untouched:
            discard(self.project.path)

    def select_photo(self, photo: PhotoRecord) -> None:
        self._photo_id, self.expected = photo.id, None
        self.changed()

    def select_object(self, mesh: MeshRecord, label: Label | None = None) -> None:
        self._mesh_id, self._label_id = mesh.id, label.id if label else ""
        self.changed()

    def select_label(self, label: Label) -> None:
        self._photo_id = label.photo_id
        self.select_object(self.document.meshes[label.mesh_id], label)

    def neighbour(self, offset: int) -> PhotoRecord | None:
        """Among the photos that the filter admits."""
        return self.catalogue.neighbour(self._photo_id, offset)

    def step_photo(self, offset: int) -> None:
        if photo := self.neighbour(offset):
            self.select_photo(photo)

    def step_object(self, offset: int) -> None:
        if self.mesh:
            objects = self.objects
            self.select_object(*objects[(objects.index((self.mesh, self.label)) + offset) % len(objects)])

    def step_history(self, forward: bool) -> None:
        """Undo or redo. If that changed one photo, it is selected, so that nothing changes out of sight."""
        before = self.document
        self.project.redo() if forward else self.project.undo()
        rows = (before.labels.rows.get(row.id, row) for row in self.project.changed_rows)
        photo_ids = {row.id if row.table == PhotoRecord.table else row.owner for row in rows} - {None}
        if len(photo_ids) == 1 and (photo := self.document.photos.get(photo_ids.pop() or "")):
            self.select_photo(photo)

    def remove_photo(self) -> None:
        if self.photo:
            projects.remove_photo(self.project, self.photo)

    def remove_mesh(self) -> None:
        if (mesh := self.mesh) and (landmarks := projects.remove_mesh(self.project, mesh)):
            self.tell(Notice(f"The landmarks of {mesh.name} went with it: {', '.join(landmarks)}.", "undo"))

    def tell(self, notice: Notice | None) -> None:
        self.notice = notice
        self.changed()

    def report(self, error: BaseException) -> None:
        if isinstance(error, WorkerDied):
            self._report_fault(str(error), error.details)
        elif isinstance(error, StudioError):
            self._tell_once(Notice(str(error), REMEDIES.get(type(error))))
        else:
            details = str(error) if isinstance(error, JobFault) else "".join(traceback.format_exception(error))
            self._report_fault(f"Something unexpected went wrong: {faults.gist(details)}. Your work is saved.", details)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Shows a problem that the user can mend, in place of raising it."""
        try:
            yield
        except StudioError as error:
            self.report(error)

    @property
    def _untouched(self) -> bool:
        return not (self.project.undoable or self.project.redoable)

    def _report_fault(self, text: str, details: str) -> None:
        if details not in self.log:
            faults.record(details)
            self.log.append(details)
        self._tell_once(Notice(text, "error_log", faults.headed(details)))

    def _tell_once(self, notice: Notice) -> None:
        """An error in a redraw would otherwise ask for redraws without end."""
        if notice != self.notice:
            self.tell(notice)

    def _switch(self, project: Project) -> None:
        try:
            catalogue = Catalogue(project.document)
        except StudioError:
            project.close()
            raise
        self.close()
        self.project, self.catalogue, self.notice, self.expected = project, catalogue, None, None
        project.listeners.append(self._document_changed)
        self._keep_selection(next((place for place, photo in enumerate(self.photos) if photo.status == "open"), 0))

    def _document_changed(self) -> None:
        place = self.catalogue.places.get(self._photo_id, 0)
        self.catalogue.follow(self.document, self.project.changed_rows)
        self._keep_selection(place)

    def _keep_selection(self, place: int) -> None:
        """Selects the photo at `place` if the selected one has gone."""
        document = self.document
        if self.photos and not self.photo:
            self._photo_id = self.photos[min(place, len(self.photos) - 1)].id
        if document.meshes and not self.mesh:
            self._mesh_id = self.labels[0].mesh_id if self.labels else self.meshes[0].id
        if not (self.unnamed and self._untouched) and self.settings.recent[:1] != [str(self.project.path)]:
            self.settings.remember(self.project.path)
        self.changed()
