"""Scanning an object that has no mesh."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from studio.formats.webcam import Webcam
from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.operations.footage import FootageLike, camera_of, files_of, no_frames, open_footage, read_ahead, recorded
from studio.operations.inputs import CameraLike, PathLike, PhotoLike, load_photo
from studio.operations.loaded import follower_from, segmenter_from
from studio.operations.maps import save_map
from studio.runtime.errors import StudioError
from studio.runtime.files import check_writable
from studio.runtime.progress import SILENT, Progress
from studio.scanning.frame import check_length, sized_by_side, squared, with_origin
from studio.scanning.scan import Scan, scan

if TYPE_CHECKING:
    from studio.scanning.following import Glimpse, Outliner

SMALLEST_BOX = 8
"""In pixels."""
MOSTLY = 0.8
"""With a smaller share of the frames followed or of the keyframes placed, a scan gets advice."""
PART_OF_THE_WAY = np.radians(120)


@dataclass(frozen=True, eq=False)
class Followed:
    """What a scan previews of each frame in which it has the object."""

    frame: int
    box: Box
    outline: Floats | None
    """(n, 2) pixels of a closed line. Known in keyframes only."""


@dataclass(frozen=True, eq=False)
class ScanReport(Scan):
    frames: int
    """How many were read."""


def scan_object(
    source: FootageLike,
    *,
    camera: CameraLike | None = None,
    box: Sequence[float] | int,
    frames: range | None = None,
    size: float | None = None,
    out: PathLike | None = None,
    weights: PathLike | None = None,
    outliner: "Outliner | None" = None,
    progress: Progress = SILENT,
) -> ScanReport:
    """Map the object in a video, in photos in their order, or before a webcam. The map is saved to `out`.

    `box` is x, y, width, height in the first frame, or an index into what `propose_objects` finds there. An
    `outliner` gives the object's masks in place of the segmenter. It previews `Followed`s. `size` is the object's
    longest side in metres; with it the map is squared and scaled. `frames` limits the scan to those, numbered from 0.
    With no `camera`, each photo's is from its EXIF.
    """
    from studio.scanning.colmap import load_pycolmap
    from studio.scanning.following import follow

    footage = open_footage(source, camera, frames)
    if out is not None:
        check_writable(Path(out), *files_of(footage, camera))
    if size is not None:
        check_length(size)
    load_pycolmap()
    if isinstance(footage, Webcam):
        (coming, count), offset = recorded(footage, camera, progress), 0
    else:
        coming, offset = read_ahead(footage), footage.start
    progress.report("Reading the first frame")
    if (first := next(coming, None)) is None:
        raise no_frames(footage)
    # Whatever can be refused is, before the seconds that the segmenter takes to load.
    start = _picked(first.pixels, box, weights, progress) if isinstance(box, int) else _checked(box, first.pixels)

    read = 0

    def reported() -> Iterator[tuple[Pixels, Camera]]:
        nonlocal read
        for read, frame in enumerate(chain([first], coming), 1):
            progress.report(
                "Following the object", read / count if isinstance(footage, Webcam) else footage.fraction(read)
            )
            yield frame.pixels, camera_of(frame)

    video = isinstance(footage, Webcam) or footage.video is not None
    glimpses = follow(reported(), start, outliner or follower_from(weights, progress), video=video)
    made = scan(_previewed((replace(each, frame=each.frame + offset) for each in glimpses), progress), progress)
    mapped = made.map if size is None else with_origin(sized_by_side(squared(made.map), size), "centre")
    result = ScanReport(mapped, made.boxes, made.taken, read)
    if out is not None:
        save_map(out, result.map)
    return result


def scan_advice(result: Scan, frames: int | None = None) -> list[str]:
    """What a better scan would take. `frames` is how many the footage has."""
    placed, advice = len(result.map.keyframes), []
    if frames and len(result.boxes) < MOSTLY * frames:
        advice.append(
            f"The object was followed in only {len(result.boxes)} of {frames} frames. Keep it in view, and uncovered."
        )
    if placed < MOSTLY * result.taken:
        advice.append(
            f"{result.taken - placed} keyframes could not be placed, so the map lacks what they show. Move slowly "
            "past edges and plain sides, or put stickers on them."
        )
    if result.turn < PART_OF_THE_WAY:
        advice.append("It will be recognised only from about the sides that were mapped. Film all round it for more.")
    return advice


def propose_objects(photo: PhotoLike, *, weights: PathLike | None = None, progress: Progress = SILENT) -> list[Box]:
    """The boxes of up to eight things in a photo that might be scanned, the likeliest first."""
    pixels = load_photo(photo).pixels
    segmenter = segmenter_from(weights, progress)
    progress.report("Looking for objects")
    from studio.segmentation.proposals import propose

    return propose(segmenter, pixels)


def _checked(box: Sequence[float], pixels: Pixels) -> Box:
    """Cut to the frame."""
    height, width = pixels.shape[:2]
    if len(box) != 4 or not np.isfinite(box).all():
        raise StudioError("A box is four numbers: x, y, width and height.")
    low, high = np.clip(Box(*box).corners[[0, 2]], -0.5, [width - 0.5, height - 0.5])
    if (high - low).min() < SMALLEST_BOX:
        raise StudioError(
            f"The box {','.join(f'{value:g}' for value in box)} must cover at least {SMALLEST_BOX}×{SMALLEST_BOX} "
            f"pixels of the {width}×{height} first frame."
        )
    return Box(*low.tolist(), *(high - low).tolist())


def _picked(pixels: Pixels, index: int, weights: PathLike | None, progress: Progress) -> Box:
    boxes = propose_objects(pixels, weights=weights, progress=progress)
    if not 0 <= index < len(boxes):
        raise StudioError(f"There is no such candidate: the first frame has {len(boxes)}. Pick another, or give a box.")
    return boxes[index]


def _previewed(glimpses: Iterable["Glimpse"], progress: Progress) -> Iterator["Glimpse"]:
    for glimpse in glimpses:
        progress.preview(Followed(glimpse.frame, glimpse.box, None if glimpse.mask is None else _outline(glimpse.mask)))
        yield glimpse


def _outline(mask: Mask) -> Floats:
    contours = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.approxPolyDP(max(contours, key=cv2.contourArea), 1, True).reshape(-1, 2).astype(float)
