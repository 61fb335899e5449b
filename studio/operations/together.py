"""The poses of several objects in one photo, which help one another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from studio.geometry.arrays import Pixels
from studio.geometry.box import Box
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Symmetries
from studio.operations.estimate import Estimate, estimate
from studio.operations.inputs import CameraLike, MeshLike, PathLike, PhotoLike, choose_camera, load_mesh, load_photo
from studio.operations.loaded import estimator_for, network_path, segmenter_from, symmetries_of
from studio.operations.segment import checked_prompt
from studio.pose.borders import doubted_if_cut, share_outside
from studio.pose.support import Support, find_support
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress, Share
from studio.runtime.threads import serial_algebra
from studio.segmentation.crop import Crop

WITNESS, CLEAR = 0.1, 0.4
"""Confidences: from the first a pose has a say in where the table is, and from the second it is left as it is."""
EARLIER, STANDING = 3, 16
"""The starts of a second search: poses from the first, and templates that stand on the table."""


@dataclass(frozen=True)
class Boxed:
    """An object, and the box around what the photo shows of it."""

    mesh: MeshLike
    box: Sequence[float]
    unit: str | None = None
    symmetries: Symmetries | None = None


@serial_algebra()
def estimate_together(
    photo: PhotoLike,
    objects: Sequence[Boxed],
    *,
    camera: CameraLike | None = None,
    networks: PathLike | None = None,
    weights: PathLike | None = None,
    refine: bool = True,
    progress: Progress = SILENT,
) -> list[Estimate | StudioError]:
    """Each object's pose, or why it has none. With no `camera`, the photo's EXIF must give the focal length.

    If three objects or more agree on a table or floor that they stand on, the doubtful ones are searched again on it.
    `networks` serves those meshes that have one.
    """
    picture = load_photo(photo)
    height, width = picture.pixels.shape[:2]
    chosen, source = choose_camera(width, height, picture.focal_px, camera, picture.orientation)
    meshes = [load_mesh(each.mesh, each.unit) for each in objects]
    results: dict[int, Estimate | StudioError] = {}
    prompts = {}
    for index, each in enumerate(objects):
        try:
            prompts[index] = checked_prompt(each.box, (), (), width, height)
        except StudioError as error:
            results[index] = error
    crops = dict(zip(prompts, Crop.shared([Box(*objects[index].box) for index in prompts], width, height), strict=True))
    segmenter = segmenter_from(weights, progress)
    for done, index in enumerate(sorted(crops, key=crops.__getitem__)):
        share = Share(progress, f"Object {done + 1} of {len(crops)}", done, len(crops))
        share.report("Segmenting")
        try:
            found = estimate(
                picture,
                meshes[index],
                camera=chosen,
                mask=segmenter.segment(picture.pixels, prompts[index], crops[index]),
                symmetries=objects[index].symmetries,
                networks=networks if network_path(meshes[index], networks).is_file() else None,
                refine=refine,
                progress=share,
            )
            results[index] = replace(found, camera_source=source)
        except StudioError as error:
            results[index] = error
    fitted = {index: each for index, each in results.items() if isinstance(each, Estimate)}
    witnesses = [(meshes[index], each.camera_from_object, each.confidence) for index, each in fitted.items()]
    if refine and (support := find_support([each for each in witnesses if each[2] > WITNESS])):
        doubtful = [index for index, each in fitted.items() if each.confidence < CLEAR]
        for done, index in enumerate(doubtful):
            share = Share(progress, "Searching on the table", done, len(doubtful))
            results[index] = _standing(
                picture.pixels, meshes[index], objects[index].symmetries, fitted[index], support, share
            )
    return [results[index] for index in range(len(objects))]


def _standing(
    pixels: Pixels, mesh: Mesh, symmetries: Symmetries | None, first: Estimate, support: Support, progress: Progress
) -> Estimate:
    from studio.alignment.view import Sighting
    from studio.pose.search import Hints

    hints = Hints(symmetries or symmetries_of(mesh), support=support)
    search = estimator_for(mesh).search(Sighting(pixels, first.camera, first.mask), progress, hints)
    earlier = Pose.stack([each.camera_from_object for each in (first, *first.alternatives)[:EARLIER]])
    best, *others = (doubted_if_cut(each, first.mask) for each in search.from_guesses(earlier, STANDING))
    outside = share_outside(mesh, first.camera, best.camera_from_object)
    return replace(first, **vars(best), alternatives=tuple(others), outside_photo=outside)
