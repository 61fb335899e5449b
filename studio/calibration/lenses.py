"""What to expect of a camera before a photo is seen: Gaussians over its vector, without the focal length."""

from dataclasses import dataclass

import numpy as np

from studio.calibration.intrinsics import half_diagonal
from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera

ASPECT_DOUBT = 0.001
LOOSE_CENTRE, TIGHT_CENTRE = 0.03, 0.01
"""In half diagonals: for a lens in a screw mount, and for one that is aligned at the factory."""
TANGENTIAL_DOUBT, ASKEW = 0.0006, 0.0015
"""For most lenses, and for one that sits askew in its screw mount, which passes for another principal point."""


@dataclass(frozen=True, eq=False)
class LensKind:
    share: float
    """Of all cameras."""
    mean: Floats
    factor: Floats
    """Lower triangular; its product with its transpose is the covariance."""

    @property
    def covariance(self) -> Floats:
        return self.factor @ self.factor.T


def any_lens(camera: Camera) -> LensKind:
    """Wide enough for all kinds."""
    if camera.fisheye:
        return LensKind(1, np.zeros(7), np.diag([ASPECT_DOUBT, LOOSE_CENTRE, LOOSE_CENTRE, 0.06, 0.02, 0.008, 0.002]))
    return _standard(camera, 1, LOOSE_CENTRE, (0, 0, 0), (0.2, 0.08, 0.05), (-0.3, -0.15))


def lens_kinds(camera: Camera, tangential: float = TANGENTIAL_DOUBT) -> list[LensKind]:
    """The kinds that cameras come in. The photos weigh them, so that one kind's doubts do not burden another.

    `tangential` is the doubt of p1 and p2 for those that are not aligned at the factory.
    """
    if camera.fisheye:
        return [any_lens(camera)]
    return [
        # Phones and system cameras, which correct their pictures.
        _standard(camera, 0.45, TIGHT_CENTRE, (0, 0, 0), (0.02, 0.03, 0.02), (-1, -0.5)),
        # Small wide lenses, as in action, vehicle and security cameras, are close to equidistant: k1 = −1/3.
        _standard(camera, 0.25, LOOSE_CENTRE, (-0.3, 0.11, -0.02), (0.07, 0.04, 0.02), (-0.6, -0.3), tangential),
        _standard(camera, 0.25, LOOSE_CENTRE, (0, 0, 0), (0.15, 0.08, 0.05), (-0.5, -0.3), tangential),
        # Moulded aspheres, whose distortion changes sign on the way out.
        _standard(camera, 0.05, LOOSE_CENTRE, (0.05, -0.2, 0.2), (0.12, 0.25, 0.25), (-3, -1.2), tangential),
    ]


def _standard(
    camera: Camera,
    share: float,
    centre: float,
    radial: tuple[float, float, float],
    doubts: tuple[float, float, float],
    balance: tuple[float, float],
    tangential: float = TANGENTIAL_DOUBT,
) -> LensKind:
    """Lenses are designed so that each radial term takes back part of the one before: its `balance`."""
    # Through a long lens a term must be large to move the corners at all.
    longer = max(0.4 * camera.fx / half_diagonal(camera), 1)
    k1, k2, k3 = np.multiply(doubts, longer ** np.arange(1, 4))
    factor = np.diag([ASPECT_DOUBT, centre, centre, k1, k2, tangential, tangential, k3])
    factor[4] += balance[0] * factor[3]
    factor[7] += balance[1] * factor[4]
    return LensKind(share, np.array([0, 0, 0, *radial[:2], 0, 0, radial[2]]), factor)
