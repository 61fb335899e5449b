"""The camera that took the footage."""

from dataclasses import dataclass
from pathlib import Path

from studio.formats.camera_fields import stored_camera
from studio.formats.failures import reading
from studio.formats.photo import Photo
from studio.geometry.camera import Camera
from studio.gui.state.cameras import usable_cameras
from studio.operations.inputs import choose_camera
from studio.project.document import Document
from studio.runtime.files import file_version


@dataclass(frozen=True)
class Lens:
    """Where each frame's camera comes from. With no `source`, that is the photo's EXIF."""

    name: str
    source: Path | Camera | None = None
    version: object = None
    """Of the file, so that choosing it again after an edit counts as a change."""

    @staticmethod
    def from_file(path: Path) -> "Lens":
        with reading(path):
            stored_camera(path)
        return Lens(path.name, path.resolve(), file_version(path))

    def camera_of(self, photo: Photo) -> tuple[Camera, str]:
        """With a phrase that says where it came from. Raises `StudioError` if it does not fit the photo."""
        height, width = photo.pixels.shape[:2]
        camera, phrase = choose_camera(width, height, photo.focal_px, self.source, photo.orientation)
        return camera, self.name if isinstance(self.source, Camera) else phrase


EXIF = Lens("From each photo's EXIF")


def project_lenses(document: Document) -> list[Lens]:
    named = {each.camera: f"{each.camera.fx:.0f} px · {each.source}" for each in usable_cameras(document)}
    return [Lens(name, camera) for camera, name in named.items()]
