"""What is believed of a phone's focal length, and how that is remembered from frame to frame."""

import re
from dataclasses import dataclass

import numpy as np

from studio.calibration.bundle import LensPrior
from studio.calibration.fitting import held_lens, lens_prior, usual_focal
from studio.calibration.intrinsics import half_diagonal
from studio.calibration.lenses import lens_kinds
from studio.calibration.prior import EXIF_DOUBT
from studio.geometry.camera import Camera
from studio.runtime.errors import StudioError

PHONE_FOCAL, PHONE_DOUBT = 1.3, 0.25
"""In half diagonals, and of its logarithm. Main lenses are 23 to 28 mm in full-frame terms, and video crops them."""
SURPRISE = 3.0
"""In standard deviations. A belief that a photo contradicts by more is dropped, as after zooming or cropping."""
SHARED = 0.6
"""The correlation between the errors of two frames, which show the same flaws of the same meshes."""
LEAST_DOUBT = 0.003
FOCALS = 0.2, 40.0
"""In half diagonals: no phone has a lens outside this range."""
_MEMORY = re.compile(r"(\d{1,3}\.\d{2})_(\d{1,2}\.\d{4})_(\d\.\d{4})", re.ASCII)


@dataclass(frozen=True)
class Belief:
    """A Gaussian over the logarithm of the focal length in pixels."""

    mean: float
    doubt: float
    """Zero for a camera that is known in full."""
    source: str

    @staticmethod
    def before(camera: Camera, focal_px: float | None) -> "Belief":
        """For photos of the camera's size, whose EXIF may give a focal length."""
        if focal_px is not None and FOCALS[0] < focal_px / half_diagonal(camera) < FOCALS[1]:
            return Belief(float(np.log(focal_px)), EXIF_DOUBT, "EXIF")
        return Belief(float(np.log(PHONE_FOCAL * half_diagonal(camera))), PHONE_DOUBT, "estimated")

    @staticmethod
    def of_any_lens(camera: Camera) -> "Belief":
        return Belief(*usual_focal(camera), "estimated")

    def prior(self, camera: Camera) -> LensPrior:
        """Over all of the camera's values. The rest of them are as a phone's are."""
        if not self.doubt:
            return held_lens(camera)
        return lens_prior(camera, (self.mean, self.doubt), kind=lens_kinds(camera)[0])

    def without(self, prior: "Belief") -> "Belief":
        """What the photo alone says, if this came of the photo and `prior`. That may be next to nothing."""
        precision = max(self.doubt**-2 - prior.doubt**-2, 1e-6 * prior.doubt**-2)
        shift = (self.mean - prior.mean) / self.doubt**2 / precision
        return Belief(prior.mean + shift, precision**-0.5, self.source)

    def times(self, other: "Belief") -> "Belief":
        """With another that is independent of it."""
        precision = self.doubt**-2 + other.doubt**-2
        return Belief(self.mean + (other.mean - self.mean) / other.doubt**2 / precision, precision**-0.5, self.source)

    def contradicts(self, other: "Belief") -> bool:
        """One that says next to nothing never does: its mean is only rounding."""
        return self.doubt < 1 and bool(abs(self.mean - other.mean) > SURPRISE * np.hypot(self.doubt, other.doubt))

    def joined(self, frame: "Belief") -> "Belief":
        """The best mean of two estimates with `SHARED` errors. Seeing the same again and again soon adds nothing."""
        own, new, both = self.doubt**2, frame.doubt**2, SHARED * self.doubt * frame.doubt
        share = float(np.clip((own - both) / (own + new - 2 * both), 0, 1))
        variance = (1 - share) ** 2 * own + share**2 * new + 2 * share * (1 - share) * both
        return Belief(self.mean + share * (frame.mean - self.mean), variance**0.5, self.source)


def memory_of(belief: Belief, camera: Camera) -> str | None:
    """The shape of the frames, the focal length in half diagonals and its doubt. None if it says nothing."""
    focal = belief.mean - np.log(half_diagonal(camera))
    if belief.doubt > 1 or not np.log(FOCALS[0]) < focal < np.log(FOCALS[1]):
        return None
    return f"{_shape(camera)}_{np.exp(focal):.4f}_{max(belief.doubt, LEAST_DOUBT):.4f}"


def remembered(memory: object, camera: Camera) -> Belief | None:
    """What a client says an earlier answer held. None if that was for frames of another shape."""
    parts = _MEMORY.fullmatch(memory) if isinstance(memory, str) else None
    if not parts or not FOCALS[0] <= float(parts[2]) <= FOCALS[1] or not LEAST_DOUBT <= float(parts[3]) <= 1:
        raise StudioError("The memory is not one that an earlier answer gave. Send that unchanged, or none.")
    if parts[1] != _shape(camera):
        return None
    return Belief(float(np.log(float(parts[2]) * half_diagonal(camera))), float(parts[3]), "remembered")


def _shape(camera: Camera) -> str:
    return f"{min(max(camera.width / camera.height, camera.height / camera.width), 999):.2f}"
