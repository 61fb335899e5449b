"""A camera as a vector of unknowns, and what to expect of them before a photo is seen.

The vector holds the logarithms of fx and of fy / fx, the principal point's offset from the middle in half diagonals,
and then the distortion terms that are fitted.
"""

from dataclasses import dataclass, replace

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera

FOCAL, ASPECT, CENTRE, TERMS = 0, 1, slice(2, 4), slice(4, None)
STANDARD_TERMS = 5
"""k1, k2, p1, p2 and k3, as OpenCV fits by default."""


@dataclass(frozen=True)
class Group:
    """Unknowns that are freed together."""

    name: str
    indices: tuple[int, ...]
    needs: str | None = None


STANDARD_GROUPS = (
    Group("k1", (4,)),
    Group("k2", (5,), "k1"),
    Group("k3", (8,), "k2"),
    Group("centre", (2, 3)),
    Group("tangential", (6, 7), "centre"),
    Group("aspect", (1,), "centre"),
)
FISHEYE_GROUPS = (
    Group("k1", (4,)),
    Group("k2", (5,), "k1"),
    Group("k3", (6,), "k2"),
    Group("k4", (7,), "k3"),
    Group("centre", (2, 3)),
    Group("aspect", (1,), "centre"),
)


def half_diagonal(camera: Camera) -> float:
    return float(np.hypot(camera.width, camera.height)) / 2


def vector_of(camera: Camera) -> Floats:
    offset = (np.array([camera.cx, camera.cy]) - _middle(camera)) / half_diagonal(camera)
    return np.array([np.log(camera.fx), np.log(camera.fy / camera.fx), *offset, *camera.terms[:STANDARD_TERMS]])


def camera_of(vector: Floats, like: Camera) -> Camera:
    """With the size and the lens model of `like`."""
    fx, fy = np.exp(np.cumsum(vector[:2])).tolist()
    cx, cy = (_middle(like) + vector[CENTRE] * half_diagonal(like)).tolist()
    return replace(like, fx=fx, fy=fy, cx=cx, cy=cy, distortion=tuple(vector[TERMS].tolist()))


def parameters_by_vector(camera: Camera) -> Floats:
    """The derivatives of the parameters of `Camera.linearised` by the vector."""
    count = 4 + len(camera.term_names)
    chain = np.eye(count, min(count, 4 + STANDARD_TERMS))
    chain[:2, :2] = [[camera.fx, 0], [camera.fy, camera.fy]]
    chain[CENTRE, CENTRE] *= half_diagonal(camera)
    return chain


def spread(camera: Camera, *, tidy: bool = False) -> Floats:
    """The covariance of the vector without its focal length, about zero, among cameras of this field of view.

    Tidy cameras are phones and system cameras, whose sensors are centred and whose distortion is corrected. The others
    are webcams, action, vehicle and machine-vision cameras.
    """
    # Through a long lens a term must be large to move the corners at all.
    longer = max(0.5 * camera.fx / half_diagonal(camera), 1) ** 2
    centre, k1 = (P["tidy_centre"], P["tidy_k1"]) if tidy else (P["centre"], P["k1"] / np.sqrt(longer))
    if camera.fisheye:
        return np.diag([P["aspect"], centre, centre, 0.06, 0.02, 0.008, 0.002]) ** 2
    higher = P["tidy_higher"] if tidy else 1
    sigmas = [
        P["aspect"],
        centre,
        centre,
        k1 * longer,
        P["k2"] * higher * longer,
        P["p"],
        P["p"],
        P["k3"] * higher * longer**2,
    ]
    factor = np.diag(sigmas)
    # Lenses are designed so that each radial term takes back part of the one before.
    factor[4] += P["k21"] * factor[3]
    factor[7] += P["k32"] * factor[4]
    return factor @ factor.T


P = dict(
    aspect=0.001,
    centre=0.035,
    k1=0.2,
    k2=0.06,
    k3=0.03,
    p=0.001,
    k21=-0.3,
    k32=-0.15,
    tidy_centre=0.01,
    tidy_k1=0.02,
    tidy_higher=0.5,
)


def _middle(camera: Camera) -> Floats:
    return (np.array([camera.width, camera.height]) - 1) / 2
