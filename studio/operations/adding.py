"""Meshes, photos and videos into a project, by path."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from studio.formats.folders import is_vacant, photos_among
from studio.formats.mesh_source import MeshSource
from studio.formats.photo import read_photo_header
from studio.formats.suffixes import MESH_SUFFIXES, PHOTO_SUFFIXES, VIDEO_SUFFIXES
from studio.operations import projects
from studio.operations.inputs import CameraLike, PathLike, choose_camera, file_digest, load_mesh
from studio.operations.videos import extract_frames
from studio.project.project import PROJECT_SUFFIX
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress


@dataclass(frozen=True)
class AddReport:
    meshes: int
    photos: int
    """Both count only what the project did not have."""
    without_camera: int
    """Of all the project's photos."""
    unsettled: int
    """Poses that were found with another camera or mesh, and must be found or checked again."""


def add_files(
    project: PathLike,
    paths: PathLike | Sequence[PathLike],
    *,
    unit: str | None = None,
    without: Sequence[str] | None = None,
    camera: CameraLike | None = None,
    every: int = 1,
    progress: Progress = SILENT,
) -> AddReport:
    """Adds meshes, photos, folders of photos and videos, told apart by their suffixes. Makes the project if need be.

    `camera` goes to all these photos, new or not. Every nth frame of a video is written to a folder beside the project.
    `without` names parts to leave out of the meshes; with None, a mesh that the project has keeps its choice. A file
    that cannot be read leaves the project as it was.
    """
    project = Path(project)
    if not project.exists() and project.suffix != PROJECT_SUFFIX:
        raise StudioError(f"{project} does not exist, and the name of a new project must end in {PROJECT_SUFFIX}.")
    meshes, photos, videos = _sorted_out(
        [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    )
    if without and not meshes:
        raise StudioError("Parts belong to a mesh. Name its file as well.")
    digests = {}
    for path in meshes:
        progress.report(f"Reading {path.name}")
        digests[path] = load_mesh(path, unit, without=without or ()).digest
    for video in videos:
        photos += frames_beside(project, video, every, progress)
    headers = []
    for index, path in enumerate(photos):
        progress.report("Reading photos", index / len(photos))
        headers.append(read_photo_header(path))
    if camera is not None and not photos:
        raise StudioError("A camera belongs to photos. Name the photos, or their folder, as well.")
    shapes = [(header.width, header.height, header.orientation) for header in headers]
    cameras = {shape: choose_camera(*shape[:2], None, camera, shape[2]) for shape in set(shapes) if camera is not None}

    with projects.open_project(project) if project.exists() else projects.create_project(project) as opened:
        before = opened.document
        for path, digest in digests.items():
            projects.add_mesh(opened, path if without is None else MeshSource.of(path, without), unit, digest=digest)
        by_camera = defaultdict(list)
        for photo, shape in zip(projects.add_photos(opened, photos, headers=headers), shapes, strict=True):
            by_camera[cameras.get(shape)].append(photo.id)
        for chosen in dict.fromkeys(cameras.values()):
            projects.set_camera(opened, by_camera[chosen], *chosen)
        after = opened.document
    without_camera = sum(photo.camera_id is None for photo in after.photos.values())
    unsettled = (
        0 if after.labels is before.labels else sum(after.labels[key] != label for key, label in before.labels.items())
    )
    return AddReport(
        len(after.meshes) - len(before.meshes), len(after.photos) - len(before.photos), without_camera, unsettled
    )


def frames_beside(project: Path, video: Path, every: int, progress: Progress) -> list[Path]:
    """The folder is named by content, so that adding a video again, say with a camera, finds the same photos."""
    folder = project.with_name(f"{project.stem}-frames") / f"{video.stem}-{file_digest(video)[:8]}-{every}"
    if is_vacant(folder):
        return extract_frames(video, folder, every=every, progress=progress)
    return sorted(folder.glob("[!.]*.jpg"))


def _sorted_out(paths: list[Path]) -> tuple[list[Path], list[Path], list[Path]]:
    """Meshes, photos and videos."""
    kinds: dict[tuple[str, ...], list[Path]] = {MESH_SUFFIXES: [], PHOTO_SUFFIXES: [], VIDEO_SUFFIXES: []}
    for path in paths:
        if path.is_dir():
            kinds[PHOTO_SUFFIXES] += photos_among([path])
        elif suffixes := next((each for each in kinds if path.suffix.lower() in each), None):
            kinds[suffixes].append(path)
        else:
            raise StudioError(f"{path} {'is not a mesh, a photo or a video' if path.exists() else 'does not exist'}.")
    return kinds[MESH_SUFFIXES], kinds[PHOTO_SUFFIXES], kinds[VIDEO_SUFFIXES]
