"""Bringing files into the project, whether they were chosen or dropped."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from studio.formats.photo import PhotoHeader
from studio.formats.suffixes import CAMERA_SUFFIXES, MESH_SUFFIXES, PHOTO_SUFFIXES, VIDEO_SUFFIXES
from studio.formats.units import UnitNeeded
from studio.gui import jobs, project_jobs
from studio.gui.shapes import Shape
from studio.gui.state.cameras import file_camera
from studio.gui.state.labelling import Labelling
from studio.gui.state.loading import Loading
from studio.gui.state.session import Notice, Session
from studio.gui.state.tasks import Tasks
from studio.operations import projects
from studio.operations.inputs import PathLike
from studio.project.records import MeshRecord
from studio.runtime.assets import data_folder
from studio.runtime.errors import StudioError
from studio.runtime.worker import Job, Worker


class Importing:
    def __init__(self, session: Session, worker: Worker, tasks: Tasks, labelling: Labelling, loading: Loading) -> None:
        self._tasks = tasks
        self._session, self._worker, self._labelling, self._loading = session, worker, labelling, loading
        self.unit_questions: list[UnitNeeded] = []
        """Meshes that wait for `answer_unit`, in turn."""
        self.likely_unit: str | None = None
        """The last answer for the meshes that were added together."""
        self.video_questions: list[tuple[Path, Path | None]] = []
        """Videos that wait for `answer_video`, each with the camera file that came with it."""
        self._awaited: tuple[Path, Callable[[], None]] | None = None

    def add_files(self, paths: Sequence[Path]) -> None:
        """Meshes, photos, folders of photos, videos and a camera file, told apart by their suffixes."""
        meshes, photos, videos, cameras = (
            [path for path in paths if path.suffix.lower() in suffixes]
            for suffixes in (MESH_SUFFIXES, PHOTO_SUFFIXES, VIDEO_SUFFIXES, (*CAMERA_SUFFIXES, ".txt"))
        )
        photos += [path for path in paths if path.is_dir()]
        camera = cameras[0] if cameras else None
        self._session.tell(None)
        if photos:
            self._worker.submit(
                Job(partial(jobs.read_headers, photos), partial(self._add_photos, camera), self._session.report)
            )
        self.likely_unit = None
        for path in meshes:
            self._read_mesh(path, None)
        self.video_questions += [(video, camera) for video in videos]
        if camera and not photos and not videos:
            self.use_camera_file(camera)
        if unknown := sorted(set(paths) - {*meshes, *photos, *videos, *cameras}):
            raise StudioError(f"{unknown[0].name} is not a mesh, a photo, a video, a camera file or a project.")

    def add_mesh(self, path: Path, then: Callable[[], None]) -> None:
        """`then` is called once it is in the project and selected."""
        self._awaited = path.resolve(), then
        self.add_files([path])

    def leave_out(self, mesh: MeshRecord, without: tuple[str, ...]) -> None:
        """Reads the mesh again without these parts. Its labels become proposed."""

        def use(shape: Shape) -> None:
            if now := self._session.document.meshes.get(mesh.id):
                self._loading.keep(mesh.path, shape)
                projects.change_mesh(self._session.project, replace(now, without=without), shape.digest, "choose parts")

        if without != mesh.without:
            read = partial(jobs.read_shape, replace(mesh, without=without).source, mesh.unit)
            self._tasks.start(read, use)

    def answer_unit(self, unit: str | None) -> None:
        """Answers the first question. None leaves that mesh out."""
        question = self.unit_questions.pop(0)
        if unit:
            self.likely_unit = unit
            self._read_mesh(question.path, unit)
        self._session.changed()

    def answer_video(self, every: int | None) -> None:
        """Takes one frame in `every` of the first video. None leaves it out."""
        video, camera = self.video_questions.pop(0)
        if every:
            read = partial(project_jobs.read_video, self._session.project.path, video, every)
            self._tasks.start(read, partial(self._add_photos, camera))
        self._session.changed()

    def use_camera_file(self, path: Path) -> None:
        photo = self._session.photo
        if photo is None:
            raise StudioError(f"Add a photo first, then give it the camera in {path.name}.")
        self._labelling.set_camera(*file_camera(path, photo), share=True)

    def add_sample(self) -> None:
        """Adds the sample scene and runs the main job on it."""
        make = partial(jobs.make_sample, data_folder() / "sample")
        self._worker.submit(Job(make, self._use_sample, self._session.report))

    def _read_mesh(self, path: Path, unit: str | None) -> None:
        def failed(error: Exception) -> None:
            if isinstance(error, UnitNeeded):
                self.unit_questions.append(error)
            else:
                self._session.report(error)

        source = projects.source_in(self._session.document, path)
        self._worker.submit(Job(partial(jobs.read_shape, source, unit), partial(self._add_mesh, source, unit), failed))

    def _add_mesh(self, file: PathLike, unit: str | None, shape: Shape) -> None:
        path = Path(file)
        self._loading.keep(path, shape)
        self._session.select_object(projects.add_mesh(self._session.project, file, unit, digest=shape.digest))
        if shape.notes:
            self._session.tell(Notice(" ".join(shape.notes[:3])))
        if self._awaited and self._awaited[0] == path.resolve():
            then, self._awaited = self._awaited[1], None
            then()

    def _add_photos(self, camera: Path | None, found: tuple[dict[Path, PhotoHeader], list[str]]) -> None:
        headers, problems = found
        if headers:
            photos = projects.add_photos(self._session.project, list(headers), headers=list(headers.values()))
            self._session.select_photo(photos[0])
            if camera:
                self.use_camera_file(camera)
        if problems:
            more = f" {len(problems) - 1} more could not be read either." if len(problems) > 1 else ""
            self._session.tell(Notice(problems[0] + more, "details" if more else None, "\n".join(problems)))

    def _use_sample(self, sample: jobs.SampleScene) -> None:
        self._add_mesh(sample.mesh, None, sample.shape)
        self._add_photos(sample.camera, ({sample.photo: sample.header}, []))
        self._labelling.draw_box(sample.box, spare=sample.mask)
