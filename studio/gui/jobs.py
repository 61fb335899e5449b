"""The functions that the window has its workers run.

The window imports this module to name them. Each imports its operation only when it runs, and takes and returns only
light types, which keeps torch, transformers, trimesh and moderngl out of the window's process.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from studio.formats.mask import read_mask, write_mask
from studio.formats.photo import PhotoHeader, read_photo_header
from studio.formats.suffixes import PHOTO_SUFFIXES
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.gui.shapes import Shape
from studio.operations.inputs import PathLike
from studio.pose.layers import Layers
from studio.project.masks import PackedMask
from studio.project.records import MeshRecord, PhotoRecord
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress
from studio.segmentation.prompt import Prompt


class NoWeights(StudioError):
    """The segmenter's weights cannot be had."""


@dataclass(frozen=True)
class SampleScene:
    photo: Path
    header: PhotoHeader
    mesh: Path
    shape: Shape
    camera: Path
    box: Box
    mask: PackedMask | None
    """For use when the segmenter's weights cannot be had."""


def read_shape(path: PathLike, unit: str | None, *, progress: Progress) -> Shape:
    progress.report(f"Reading {Path(path).name}")
    from studio.operations.inputs import load_mesh

    return Shape.of(load_mesh(path, unit))


def read_headers(paths: Sequence[Path], *, progress: Progress) -> tuple[dict[Path, PhotoHeader], list[str]]:
    """The photos among files and folders, and a message for each that cannot be read."""
    files = [file for path in paths for file in (sorted(path.glob("[!.]*")) if path.is_dir() else [path])]
    photos = [file for file in files if file.suffix.lower() in PHOTO_SUFFIXES]
    headers, problems = {}, [] if photos else [f"There are no photos in {paths[0]}."]
    for index, path in enumerate(photos):
        progress.report("Reading photos", index / len(photos))
        try:
            headers[path] = read_photo_header(path)
        except StudioError as error:
            problems.append(str(error))
    return headers, problems


def warm_up(path: PathLike, unit: str | None, weights: Path | None, *, progress: Progress) -> None:
    progress.report(f"Preparing {Path(path).stem}")
    from studio.operations import estimate

    estimate.warm_up(path, unit, weights=weights, progress=progress)


def find_mask(
    photo: Path, prompt: Prompt, weights: Path | None, spare: PackedMask | None, *, progress: Progress
) -> PackedMask:
    """`spare` serves if the weights cannot be had."""
    progress.report("Finding the mask")
    from studio.learning.pretrained import ModelUnavailable
    from studio.operations.segment import segment

    try:
        mask = segment(
            photo, box=prompt.box, include=prompt.include, exclude=prompt.exclude, weights=weights, progress=progress
        )
    except ModelUnavailable as error:
        if spare:
            return spare
        raise NoWeights(str(error)) from error
    if packed := PackedMask.pack(mask):
        return packed
    raise StudioError("Nothing was found there. Drag a tighter box, or click on the object.")


def load_mask(path: Path, photo: PhotoRecord, *, progress: Progress) -> PackedMask | None:
    progress.report(f"Reading {path.name}")
    return PackedMask.pack(read_mask(path, photo.width, photo.height))


def save_mask(path: Path, photo: PhotoRecord, mask: PackedMask, *, progress: Progress) -> None:
    progress.report(f"Writing {path.name}")
    write_mask(path, mask.unpack(photo.width, photo.height))


def render(
    photo: PhotoRecord, mesh: MeshRecord, camera: Camera, pose: Pose, mask: PackedMask | None, *, progress: Progress
) -> Layers:
    progress.report("Rendering")
    from studio.operations.overlay import render_layers

    pixels = mask.unpack(photo.width, photo.height) if mask else None
    return render_layers(photo.path, mesh.source, camera, pose, unit=mesh.unit, mask=pixels, progress=progress)


def wait_passively() -> None:
    """Call it before torch is imported, whose threads otherwise spin and waste a busy computer's cores."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def train_network(mesh: MeshRecord, *, progress: Progress) -> list[Path]:
    progress.report("Starting to train")
    wait_passively()
    from studio.operations.train import train

    return train([mesh.source], unit=mesh.unit, symmetries=[mesh.symmetries], progress=progress)


def make_sample(folder: Path, *, progress: Progress) -> SampleScene:
    progress.report("Making the sample")
    from studio.operations import sample

    made = sample.make_sample(folder, progress=progress)
    header = read_photo_header(made.photo)
    mask = PackedMask.pack(read_mask(made.mask, header.width, header.height))
    shape = read_shape(made.mesh, None, progress=progress)
    return SampleScene(made.photo, header, made.mesh, shape, made.camera, made.box, mask)
