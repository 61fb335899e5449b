"""A pose drawn over its photo."""

from pathlib import Path
from typing import TYPE_CHECKING

from studio.formats.photo import write_picture
from studio.geometry.arrays import Mask, Pixels
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.operations.inputs import MeshLike, PathLike, PhotoLike, load_mesh, load_photo
from studio.operations.loaded import estimator_for
from studio.pose.layers import Layers
from studio.pose.result import TRUSTED
from studio.runtime.files import check_writable
from studio.runtime.progress import SILENT, Progress

if TYPE_CHECKING:
    from studio.operations.estimate import Estimate


def render_layers(
    photo: PhotoLike,
    mesh: MeshLike,
    camera: Camera,
    camera_from_object: Pose,
    *,
    unit: str | None = None,
    mask: Mask | None = None,
    progress: Progress = SILENT,
) -> Layers:
    """The render, the difference image and the outline of a pose."""
    from studio.pose.overlay import draw_layers

    progress.report("Drawing")
    model = estimator_for(load_mesh(mesh, unit)).model
    return draw_layers(model, load_photo(photo).pixels, camera, camera_from_object, mask)


def overlay(
    photo: PhotoLike, mesh: MeshLike, estimate: "Estimate", *, unit: str | None = None, out: PathLike | None = None
) -> Pixels:
    """The photo with the mesh blended in and outlined: green, or orange if the pose is doubtful. Saved to `out`."""
    from studio.pose.overlay import composed

    if out is not None:
        check_writable(Path(out), *load_mesh(mesh, unit).files)
    layers = render_layers(photo, mesh, estimate.camera, estimate.camera_from_object, unit=unit, mask=estimate.mask)
    picture = composed(load_photo(photo).pixels, layers, trusted=estimate.confidence >= TRUSTED)
    if out is not None:
        write_picture(Path(out), picture)
    return picture
