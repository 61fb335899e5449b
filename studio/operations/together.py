"""The poses of several objects in one photo, which help one another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from studio.geometry.arrays import Mask, Pixels
from studio.geometry.box import Box
from studio.geometry.mesh import Mesh
from studio.geometry.symmetry import Symmetries
from studio.operations.estimate import Estimate, estimate
from studio.operations.inputs import CameraLike, MeshLike, PathLike, PhotoLike, choose_camera, load_mesh, load_photo
from studio.operations.loaded import estimator_for, network_path, segmenter_from, symmetries_of
from studio.operations.second_look import CLEAR, Look, mended_mask, second_look
from studio.operations.segment import checked_prompt
from studio.pose.borders import share_outside
from studio.pose.result import Fit
from studio.pose.standing import FEWEST_SETTLED, judged_on, settled
from studio.pose.support import find_support
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress, Share
from studio.runtime.threads import serial_algebra
from studio.segmentation.crop import Crop
from studio.segmentation.prompt import Prompt


@dataclass(frozen=True)
class Boxed:
    """An object, and the box around what the photo shows of it."""

    mesh: MeshLike
    box: Sequence[float]
    unit: str | None = None
    symmetries: Symmetries | None = None


@dataclass(frozen=True, eq=False)
class _Alone:
    """An object after its own search."""

    mesh: Mesh
    box: Box
    symmetries: Symmetries | None
    first: Estimate
    mended: Mask | None

    @property
    def fits(self) -> list[Fit]:
        first = self.first
        return [Fit(first.camera_from_object, first.confidence, first.dice, first.colour_mse), *first.alternatives]

    def revised(self, look: Look) -> Estimate:
        fits, mask = look.fits, look.mask
        outside = share_outside(self.mesh, self.first.camera, fits[0].camera_from_object)
        remasked = replace(self.first, mask=mask, mask_mended=mask is not self.first.mask)
        return replace(remasked, **vars(fits[0]), alternatives=tuple(fits[1:]), outside_photo=outside)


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

    If three objects or more agree on a table or floor that they stand on, the doubtful ones are searched again on it,
    and it helps to fix the distances of the others. `networks` serves those meshes that have one.
    """
    picture = load_photo(photo)
    height, width = picture.pixels.shape[:2]
    chosen, source = choose_camera(width, height, picture.focal_px, camera, picture.orientation)
    meshes = [load_mesh(each.mesh, each.unit) for each in objects]
    problems: dict[int, StudioError] = {}
    boxes = {}
    for index, each in enumerate(objects):
        try:
            checked_prompt(each.box, (), (), width, height)
            boxes[index] = Box(*map(float, each.box))
        except StudioError as error:
            problems[index] = error
    crops = dict(zip(boxes, Crop.shared(list(boxes.values()), width, height), strict=True))
    segmenter, alone = segmenter_from(weights, progress), dict[int, _Alone]()
    for done, index in enumerate(sorted(crops, key=crops.__getitem__)):
        mesh, box, crop, symmetries = meshes[index], boxes[index], crops[index], objects[index].symmetries
        share = Share(progress, f"Object {done + 1} of {len(crops)}", done, len(crops))
        share.report("Segmenting")
        try:
            found = estimate(
                picture,
                mesh,
                camera=chosen,
                mask=segmenter.segment(picture.pixels, Prompt(box), crop),
                symmetries=symmetries,
                networks=networks if network_path(mesh, networks).is_file() else None,
                refine=refine,
                progress=share,
            )
        except StudioError as error:
            problems[index] = error
            continue
        # Made now, while the segmenter holds this crop's embedding.
        doubtful = refine and found.confidence < CLEAR
        mended = mended_mask(segmenter, picture.pixels, mesh, box, found.mask, crop) if doubtful else None
        alone[index] = _Alone(mesh, box, symmetries, replace(found, camera_source=source), mended)
    revised = _helped(picture.pixels, list(alone.values()), progress) if refine else {}
    results = problems | {index: revised.get(each, each.first) for index, each in alone.items()}
    return [results[index] for index in range(len(objects))]


def _helped(pixels: Pixels, objects: list[_Alone], progress: Progress) -> dict[_Alone, Estimate]:
    """New estimates for those objects of which more is known now."""
    from studio.alignment.view import Sighting
    from studio.pose.search import Hints

    def seen(each: _Alone) -> Sighting:
        return Sighting(pixels, each.first.camera, each.first.mask)

    support = find_support([(each.mesh, each.first.camera_from_object, each.first.confidence) for each in objects])
    clear = [each for each in objects if each.first.confidence >= CLEAR]
    doubtful, revised = [each for each in objects if each not in clear], {}
    if support and len(clear) >= FEWEST_SETTLED:
        poses = settled(support, [(each.mesh, each.first.camera_from_object) for each in clear])
        for each, pose in zip(clear, poses, strict=True):
            measured = estimator_for(each.mesh).search(seen(each), SILENT).from_pose(pose, refine=False)[0]
            fits = judged_on(support, each.mesh, [replace(measured, confidence=each.first.confidence), *each.fits[1:]])
            revised[each] = each.revised(Look(fits, each.first.mask))
    for done, each in enumerate(doubtful):
        hints = Hints(each.symmetries or symmetries_of(each.mesh), support=support, box=each.box)
        share = Share(progress, "Searching on the table" if support else "Searching again", done, len(doubtful))
        revised[each] = each.revised(second_look(each.mesh, seen(each), each.fits, hints, each.mended, share))
    return revised
