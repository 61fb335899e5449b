"""What is known of the focal length before the photo is measured."""

from dataclasses import dataclass

from studio.runtime.errors import StudioError

EXIF_DOUBT = 0.04
DATASHEET_DOUBT = 0.03
"""Lenses are sold by a rounded focal length, which also changes with focus."""


@dataclass(frozen=True)
class FocalPrior:
    focal_px: float
    doubt: float
    """One standard deviation, as a share of the focal length."""
    source: str
    """A word for where it comes from, such as EXIF."""

    @staticmethod
    def from_datasheet(lens: float, pixel_pitch: float) -> "FocalPrior":
        """From the lens's focal length and the size of one of the photo's pixels, both in metres."""
        if not (0 < pixel_pitch < lens < 10):
            raise StudioError("The lens's focal length and the pixel pitch must be above zero, as in 4 mm and 2.2 µm.")
        return FocalPrior(lens / pixel_pitch, DATASHEET_DOUBT, "datasheet")
