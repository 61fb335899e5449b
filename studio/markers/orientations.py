"""A marker's orientation as the MLP gives it.

From afar a sheet looks the same when its depths are mirrored, so a tilt is told as an axis, which does not change
under that mirror, and a separate lean, whose sign picks one of the two.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from studio.geometry.arrays import Floats
from studio.geometry.bending import FACING
from studio.markers.warps import as_pairs


def described(rotations: Floats) -> Floats:
    """(n, 5) for rotations (n, 3, 3) into a crop's camera: the tilt at twice its heading, the tilt, and the roll."""
    turns = rotations @ FACING
    sideways = turns[:, 0, 2] + 1j * turns[:, 1, 2]
    heading = np.exp(1j * np.angle(sideways))
    tilts = np.arctan2(np.abs(sideways), turns[:, 2, 2]) * heading
    rolls = np.arctan2(turns[:, 1, 0] - turns[:, 0, 1], turns[:, 0, 0] + turns[:, 1, 1])
    return np.column_stack([as_pairs(tilts * heading), as_pairs(tilts), rolls])


def rotations_of(descriptions: Floats) -> Floats:
    doubled, lean = descriptions[:, :2] @ [1, 1j], descriptions[:, 2:4] @ [1, 1j]
    tilts = np.abs(doubled) * np.exp(0.5j * np.angle(doubled))
    tilts *= np.where((tilts * lean.conj()).real < 0, -1, 1)
    tilted = Rotation.from_rotvec(np.pad(as_pairs(1j * tilts), ((0, 0), (0, 1))))
    return (tilted * Rotation.from_rotvec(descriptions[:, 4:] * [0, 0, 1])).as_matrix() @ FACING


def rolled(angles: Floats) -> Floats:
    """The rotations (n, 3, 3) about the line of sight by `angles` (n,)."""
    return Rotation.from_rotvec(np.outer(angles, [0, 0, 1])).as_matrix()
