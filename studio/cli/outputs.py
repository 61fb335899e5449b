"""The files that `studio calibrate` writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from studio.calibration.result import Calibration
from studio.formats.photo import SAVE_OPTIONS
from studio.operations import calibration_pictures as pictures
from studio.operations.camera_export import camera_format, export_camera
from studio.operations.projects import create_project
from studio.operations.shots import store_shots
from studio.operations.targets import Shot
from studio.project.project import PROJECT_SUFFIX
from studio.runtime.errors import StudioError
from studio.runtime.files import check_suffix, check_writable
from studio.runtime.progress import Progress
from studio.runtime.scratch import discard


@dataclass(frozen=True)
class Outputs:
    photos: Sequence[Path]
    camera: Path | None
    format: str | None
    force: bool
    new_project: Path | None
    overlay: Path | None
    undistorted: Path | None
    plot: Path | None

    def check(self, inputs: Sequence[Path | None]) -> None:
        """Refuses now what `write` would refuse after the work, and whatever would replace an input."""
        paths = [*self._numbered(self.overlay), *self._numbered(self.undistorted), *filter(None, [self.plot])]
        for path in paths:
            check_suffix(path, SAVE_OPTIONS)
        if self.new_project:
            if self.new_project.suffix != PROJECT_SUFFIX:
                raise StudioError(f"Cannot write {self.new_project}: a project's name must end in {PROJECT_SUFFIX}.")
            paths.append(self.new_project)
        if self.camera:
            is_folder = camera_format(self.camera, self.format) == "colmap"
            paths += [self.camera / f"{part}.txt" for part in ("cameras", "images")] if is_folder else [self.camera]
        elif self.format or self.force:
            raise StudioError("--format and --force belong to --out. Give that too.")
        taken = {path.resolve() for path in inputs if path}
        for path in paths:
            check_writable(path, *taken & {path.resolve()})
            taken.add(path.resolve())

    def write(
        self, calibration: Calibration, shots: Sequence[Shot], lens: str, progress: Progress
    ) -> tuple[list[Path], list[str]]:
        """Returns the files, and what was left out of them."""
        written, refusals = [], []
        if self.camera and (calibration.well_determined or self.force):
            written += export_camera(calibration, self.camera, self.format, force=self.force)
            posed = camera_format(self.camera, self.format) in ("colmap", "transforms", "ros")
            if posed and any(target.ambiguous for photo in calibration.photos for target in photo.targets[:1]):
                refusals.append(f"Ambiguous poses are left out of {self.camera}. A .json, .yml or .gltf file has them.")
        elif self.camera:
            older = " What is there is older, and was left as it is." * self.camera.exists()
            refusals.append(
                f"{self.camera} was not written, as the focal length is not determined.{older} "
                "With --force it is written, and marked NOT CALIBRATED."
            )
        if self.new_project:
            project = create_project(self.new_project)
            try:
                with project:
                    store_shots(project, shots, calibration, lens)
            except BaseException:
                discard(self.new_project)
                raise
            written.append(self.new_project)
        for index, path in self._drawable(self.overlay, calibration):
            progress.report("Drawing", index / len(self.photos))
            pictures.calibration_overlay(self.photos[index], calibration, index, out=path)
            written.append(path)
        for index, path in self._drawable(self.undistorted, calibration):
            progress.report("Undistorting", index / len(self.photos))
            pictures.undistort(self.photos[index], calibration.camera, out=path)
            written.append(path)
        if self.plot:
            pictures.calibration_plot(calibration, out=self.plot)
            written.append(self.plot)
        return written, refusals

    def _drawable(self, path: Path | None, calibration: Calibration) -> list[tuple[int, Path]]:
        return [(index, own) for index, own in enumerate(self._numbered(path)) if not calibration.photos[index].turned]

    def _numbered(self, path: Path | None) -> list[Path]:
        """One for each photo."""
        if path is None or len(self.photos) == 1 or not path.name:
            return [path] if path else []
        digits = len(str(len(self.photos)))
        return [path.with_stem(f"{path.stem}-{index + 1:0{digits}}") for index in range(len(self.photos))]
