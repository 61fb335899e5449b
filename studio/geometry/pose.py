"""Rigid transforms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from studio.geometry.arrays import Floats, normalised


@dataclass(frozen=True, eq=False)
class Pose:
    """A rigid transform `a_from_b`, or a stack of them along leading axes."""

    rotation: Floats
    """(..., 3, 3)"""
    translation: Floats
    """(..., 3), in metres."""

    @staticmethod
    def from_matrix(matrix: ArrayLike) -> "Pose":
        """From (..., 4, 4) or (..., 3, 4), taking the nearest rotation."""
        values = np.asarray(matrix, float)
        return Pose(nearest_rotation(values[..., :3, :3]), values[..., :3, 3].copy())

    @staticmethod
    def from_rotation(rotation: Floats) -> "Pose":
        return Pose(rotation, np.zeros(rotation.shape[:-1]))

    @staticmethod
    def stack(poses: Sequence["Pose"]) -> "Pose":
        """Single poses and stacks, joined into one stack."""
        return Pose(
            np.concatenate([pose.rotation.reshape(-1, 3, 3) for pose in poses]),
            np.concatenate([pose.translation.reshape(-1, 3) for pose in poses]),
        )

    @property
    def matrix(self) -> Floats:
        """(..., 4, 4)"""
        matrix = np.zeros((*self.translation.shape[:-1], 4, 4))
        matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = self.rotation, self.translation, 1
        return matrix

    def inverse(self) -> "Pose":
        rotation = self.rotation.swapaxes(-1, -2)
        return Pose(rotation, -(rotation @ self.translation[..., None])[..., 0])

    def apply(self, points: Floats) -> Floats:
        """Points (n, 3) or (3,) in frame b, moved to frame a; a stack gives one set per pose."""
        moved = points @ self.rotation.swapaxes(-1, -2)
        return moved + (self.translation if points.ndim == 1 else self.translation[..., None, :])

    def scaled(self, factor: float) -> "Pose":
        """With all lengths times `factor`."""
        return Pose(self.rotation, self.translation * factor)

    def __matmul__(self, other: "Pose") -> "Pose":
        translation = (self.rotation @ other.translation[..., None])[..., 0] + self.translation
        return Pose(self.rotation @ other.rotation, translation)

    def __getitem__(self, index: Any) -> "Pose":
        return Pose(self.rotation[index], self.translation[index])

    def __len__(self) -> int:
        return len(self.translation[..., 0])

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pose) and np.array_equal(self.matrix, other.matrix)

    def __hash__(self) -> int:
        return hash((self.matrix + 0.0).tobytes())


def camera_centre(camera_from_object: Pose) -> Floats:
    """Position of the camera in the object's frame, in metres."""
    return camera_from_object.inverse().translation


def nearest_rotation(matrix: Floats) -> Floats:
    """The rotation closest to each (..., 3, 3) matrix in the Frobenius norm."""
    left, _, right = np.linalg.svd(matrix)
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return left @ right


def rotation_angle(first: Floats, second: Floats) -> Floats:
    """The angle in radians between (..., 3, 3) rotations."""
    # The chord stays exact near zero, where the arc cosine of the trace does not.
    chord = np.linalg.norm(first - second, axis=(-2, -1))
    return 2 * np.arcsin(np.minimum(chord / np.sqrt(8), 1))


def looking_along(direction: Floats, down: ArrayLike = (0, 1, 0)) -> Floats:
    """The rotation into a camera whose z axis is `direction` (..., 3), with y as close to `down` as it can be.

    The two must not be parallel.
    """
    forward = normalised(direction)
    right = normalised(np.cross(np.asarray(down, float), forward))
    return np.stack([right, np.cross(forward, right), forward], axis=-2)


def sphere_points(count: int) -> Floats:
    """(count, 3) unit vectors spread evenly, on a Fibonacci spiral. None lies on the y axis."""
    index = np.arange(count) + 0.5
    y = 1 - 2 * index / count
    turn = index * np.pi * (3 - np.sqrt(5))
    return np.stack([np.sqrt(1 - y**2) * np.cos(turn), y, np.sqrt(1 - y**2) * np.sin(turn)], axis=-1)


def spread_out(directions: Floats, count: int) -> list[int]:
    """Up to `count` of the unit vectors (n, 3): the first, and then each time the farthest from all those chosen."""
    chosen = [0]
    while len(chosen) < min(count, len(directions)):
        nearness = (directions @ directions[chosen].T).max(1)
        nearness[chosen] = np.inf
        chosen.append(int(nearness.argmin()))
    return chosen


def about_centre(rotation: Floats, centre_in_camera: Floats, centre: Floats) -> Pose:
    """The pose with this rotation (..., 3, 3) that puts the object's point `centre` (3,) at `centre_in_camera`."""
    return Pose(rotation, centre_in_camera - rotation @ centre)


def mirrored_tilt(camera_from_object: Pose, normal: ArrayLike = (0, 0, 1), through: ArrayLike = (0, 0, 0)) -> Pose:
    """The pose in which a plane, with this unit normal and through this point, looks the same from afar."""
    point = np.asarray(through, float)
    in_camera = camera_from_object.apply(point)
    by_sight, by_plane = (
        np.eye(3) - 2 * axis[..., None] * axis[..., None, :]
        for axis in (normalised(in_camera), np.asarray(normal, float))
    )
    return about_centre(by_sight @ camera_from_object.rotation @ by_plane, in_camera, point)


def seen_towards(rotation: Floats, centre_in_camera: Floats, centre: Floats) -> Pose:
    """Like `about_centre`, for a rotation as it appears to a camera that is turned straight at the object."""
    return about_centre(looking_along(centre_in_camera).swapaxes(-1, -2) @ rotation, centre_in_camera, centre)


def step_at(levers: Floats) -> Floats:
    """(..., 6, 6): from a small turn about a pivot and a shift, to those of points at `levers` (..., 3) from it."""
    jacobian = np.tile(np.eye(6), (*levers.shape[:-1], 1, 1))
    jacobian[..., 3:, :3] = np.cross(levers[..., None, :], np.eye(3))
    return jacobian
