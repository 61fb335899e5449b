"""A mask from a box and clicks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from studio.formats.mask import write_mask
from studio.geometry.arrays import Mask
from studio.geometry.box import Box
from studio.operations.inputs import PathLike, PhotoLike, load_photo
from studio.operations.loaded import segmenter_from
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress
from studio.segmentation.prompt import Prompt

NEAR = 0.1
Points = Sequence[Sequence[float]]


def segment(
    photo: PhotoLike,
    *,
    box: Sequence[float] | None = None,
    include: Points = (),
    exclude: Points = (),
    weights: PathLike | None = None,
    progress: Progress = SILENT,
) -> Mask:
    """The object's pixels, from a box (x, y, width, height) and points (x, y) on and off the object.

    `weights` is a folder with SAM 2.1's files; by default they are downloaded once from the model hub.
    """
    pixels = load_photo(photo).pixels
    prompt = checked_prompt(box, include, exclude, pixels.shape[1], pixels.shape[0])
    if prompt.box is None and not prompt.include:
        raise StudioError("Say where the object is: give a box, a point on it, or a mask.")
    segmenter = segmenter_from(weights, progress)
    progress.report("Segmenting")
    return segmenter.segment(pixels, prompt)


def segment_near(photo: PhotoLike, rough: Mask, *, weights: PathLike | None, progress: Progress) -> Mask:
    """The mask of the object that lies about where `rough` does. Without the segmenter's weights, colours decide."""
    from studio.learning.pretrained import ModelUnavailable
    from studio.segmentation.colours import tightened

    if not rough.any():
        raise StudioError("At this pose the mesh is outside the photo, or wholly behind other objects.")
    x, y, width, height = Box.around(rough)
    box = x - NEAR * width, y - NEAR * height, width * (1 + 2 * NEAR), height * (1 + 2 * NEAR)
    try:
        return segment(photo, box=box, weights=weights, progress=progress)
    except ModelUnavailable:
        return tightened(load_photo(photo).pixels, rough)


def save_mask(path: PathLike, mask: Mask) -> None:
    """As a black and white picture."""
    write_mask(Path(path), mask)


def checked_prompt(box: Sequence[float] | None, include: Points, exclude: Points, width: int, height: int) -> Prompt:
    """The prompt, once it is known to lie in a photo of this size."""
    outside = f"lies outside the photo, which has {width}×{height} pixels"
    if box is not None:
        if len(box) != 4 or not np.isfinite(box).all() or min(box[2:]) <= 0:
            raise StudioError("A box is x, y, width, height in pixels, with a width and height above zero.")
        if box[0] >= width or box[1] >= height or box[0] + box[2] <= 0 or box[1] + box[3] <= 0:
            raise StudioError(f"The box {','.join(f'{value:g}' for value in box)} {outside}.")
    for point in (*include, *exclude):
        if np.shape(point) != (2,):
            raise StudioError("Points are a list of (x, y) pairs in pixels.")
        if not (-0.5 <= point[0] <= width and -0.5 <= point[1] <= height):
            raise StudioError(f"The point {point[0]:g},{point[1]:g} {outside}.")
    return Prompt(
        None if box is None else Box(*map(float, box)),
        tuple((float(x), float(y)) for x, y in include),
        tuple((float(x), float(y)) for x, y in exclude),
    )
