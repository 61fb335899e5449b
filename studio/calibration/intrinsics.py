"""A camera as a vector of unknowns.

The vector holds the logarithms of fx and of fy / fx, the principal point's offset from the middle in half diagonals,
and then the distortion terms that are fitted.
"""

from dataclasses import replace

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera

FOCAL, ASPECT, CENTRE, TERMS = 0, 1, slice(2, 4), slice(4, None)
STANDARD_TERMS = 5
"""k1, k2, p1, p2 and k3, as OpenCV fits by default."""


def half_diagonal(camera: Camera) -> float:
    return float(np.hypot(camera.width, camera.height)) / 2


def vector_of(camera: Camera) -> Floats:
    offset = (np.array([camera.cx, camera.cy]) - _middle(camera)) / half_diagonal(camera)
    return np.array([np.log(camera.fx), np.log(camera.fy / camera.fx), *offset, *camera.terms[:STANDARD_TERMS]])


def camera_of(vector: Floats, like: Camera) -> Camera:
    """With the size and the lens model of `like`, and those of its terms that are not fitted."""
    fx, fy = np.exp(np.cumsum(vector[:2])).tolist()
    cx, cy = (_middle(like) + vector[CENTRE] * half_diagonal(like)).tolist()
    distortion = (*vector[TERMS].tolist(), *like.distortion[STANDARD_TERMS:])
    return replace(like, fx=fx, fy=fy, cx=cx, cy=cy, distortion=distortion)


def parameters_by_vector(camera: Camera) -> Floats:
    """The derivatives of the parameters of `Camera.linearised` by the vector."""
    count = 4 + len(camera.term_names)
    chain = np.eye(count, min(count, 4 + STANDARD_TERMS))
    chain[:2, :2] = [[camera.fx, 0], [camera.fy, camera.fy]]
    chain[CENTRE, CENTRE] *= half_diagonal(camera)
    return chain


def _middle(camera: Camera) -> Floats:
    return (np.array([camera.width, camera.height]) - 1) / 2
