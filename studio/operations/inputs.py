"""Paths and arrays, as users give them, to meshes, photos, cameras and masks."""

import hashlib
import logging
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from studio.formats.camera import read_camera
from studio.formats.failures import reading
from studio.formats.mask import read_mask
from studio.formats.mesh_source import MeshSource
from studio.formats.photo import Photo, read_photo
from studio.geometry.arrays import Mask
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.runtime.errors import StudioError
from studio.runtime.files import file_version

PathLike: TypeAlias = str | os.PathLike[str]
PhotoLike: TypeAlias = PathLike | Photo | NDArray[np.uint8]
MeshLike: TypeAlias = PathLike | Mesh
CameraLike: TypeAlias = PathLike | Camera | float | NDArray[np.floating[Any]]
PoseLike: TypeAlias = Pose | ArrayLike
MaskLike: TypeAlias = PathLike | NDArray[Any]


def load_mesh(mesh: MeshLike, unit: str | None = None, *, without: str | Sequence[str] = ()) -> Mesh:
    """A mesh in metres. `unit` (mm, cm, m, in, ft) is needed if the file has none.

    `without` names parts of the file to leave out, from `Mesh.names`. `Mesh.notes` are also logged as warnings.
    """
    if isinstance(mesh, Mesh):
        if without:
            raise StudioError("Parts are left out as a file is read, so give the mesh's path.")
        return mesh
    path = _path(mesh, "A mesh must be a path or a Mesh")
    return _mesh(path, unit, MeshSource.of(mesh, without).without, file_version(path))


def load_photo(photo: PhotoLike) -> Photo:
    """An upright photo, from a file or from a uint8 array: RGB, RGBA or grey."""
    if isinstance(photo, Photo):
        return photo
    if not isinstance(photo, np.ndarray):
        path = _path(photo, "A photo must be a path or a uint8 array")
        return _photo(path, file_version(path))
    if photo.dtype != np.uint8 or not photo.size or photo.shape[2:] not in ((), (3,), (4,)) or photo.ndim < 2:
        raise StudioError(f"A photo must be a uint8 array (height, width, 3), not {photo.dtype} {photo.shape}.")
    return Photo(np.dstack([photo] * 3) if photo.ndim == 2 else np.ascontiguousarray(photo[..., :3]), None)


def load_mask(mask: MaskLike, width: int, height: int) -> Mask:
    """The mask for a photo of this size, from a file or from an array that is not zero on the object."""
    if not isinstance(mask, np.ndarray):
        return read_mask(_path(mask, "A mask must be a path or an array"), width, height)
    if mask.shape != (height, width):
        raise StudioError(f"The mask has the shape {mask.shape}, but the photo needs {(height, width)}.")
    return mask >= 0.5 if mask.dtype.kind == "f" else mask != 0


def choose_camera(
    width: int, height: int, focal_px: float | None, camera: CameraLike | None, orientation: int = 1
) -> tuple[Camera, str]:
    """The camera for a photo of this size, EXIF focal length and orientation, and a phrase for its source.

    `camera` is a file, a `Camera`, a matrix K or a focal length in pixels.
    """
    if isinstance(camera, Camera):
        if (camera.width, camera.height) != (width, height):
            raise StudioError(
                f"The camera is for {camera.width}×{camera.height} pixels, but the photo has {width}×{height}."
            )
        return camera, "given values"
    if isinstance(camera, str | os.PathLike):
        return read_camera(Path(camera), width, height, orientation)
    if camera is None:
        if focal_px is None:
            raise StudioError(
                "The photo's EXIF has no focal length. Give a camera file, or the focal length in pixels."
            )
        return Camera.centred(focal_px, width, height), "EXIF"
    values = np.asarray(camera)
    if values.dtype.kind not in "iuf":
        raise StudioError("A camera must be a path, a Camera, a 3×3 matrix or a focal length in pixels.")
    if values.shape == ():
        return Camera.centred(float(values), width, height), "given focal length"
    if values.shape != (3, 3) or values[0, 1] or values[2].tolist() != [0, 0, 1]:
        raise StudioError("A camera matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]].")
    (fx, _, cx), (_, fy, cy), _ = values.tolist()
    return Camera(fx, fy, cx, cy, width, height), "given matrix"


def camera_for(photo: Photo, camera: CameraLike | None) -> tuple[Camera, str]:
    """`choose_camera` for a photo that is loaded."""
    height, width = photo.pixels.shape[:2]
    return choose_camera(width, height, photo.focal_px, camera, photo.orientation)


def file_digest(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def as_pose(pose: PoseLike) -> Pose:
    """From a `Pose`, or a 4×4 matrix in metres."""
    if isinstance(pose, Pose):
        return pose
    matrix = np.asarray(pose)
    if matrix.shape != (4, 4) or matrix.dtype.kind not in "iuf" or not np.isfinite(matrix).all():
        raise StudioError("A pose must be a Pose, or a 4×4 matrix in metres.")
    return Pose.from_matrix(matrix)


def _path(value: object, rule: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise StudioError(f"{rule}, not {type(value).__name__}.")
    return Path(value)


@lru_cache(maxsize=8)
def _mesh(path: Path, unit: str | None, without: tuple[str, ...], version: object) -> Mesh:
    from studio.formats.mesh import read_mesh

    mesh = read_mesh(path, unit, without)
    for note in mesh.notes:
        logging.getLogger("studio").warning(note)
    return mesh


@lru_cache(maxsize=2)
def _photo(path: Path, version: object) -> Photo:
    return read_photo(path)
