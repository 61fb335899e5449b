"""The numbers of a calibration that only the window writes and reads."""

from collections.abc import Sequence

import cv2
import numpy as np

from studio.calibration.result import Calibration, PhotoFit, TargetFit
from studio.formats.shots import placement
from studio.geometry.pose import Pose
from studio.gui.wording import pixels, typed_number
from studio.operations.calibration_figures import Figure


def fit_figures(calibration: Calibration, photo: PhotoFit, fit: TargetFit | None) -> list[Figure]:
    errors = {
        "All points": calibration.rms_px,
        "This object": fit.residuals.rms_px if fit else None,
        "Check points": fit.checks.rms_px if fit else None,
        "Straight edges": photo.lines.rms_px,
    }
    return [Figure(name, pixels(error)) for name, error in errors.items() if error is not None]


def marks_of(fit: TargetFit) -> dict[str, str]:
    """What qualifies a pose, each in a word and in a sentence."""
    marks = {}
    if fit.ambiguous:
        marks["ambiguous"] = "Ambiguous: the object looks the same in another pose, so the camera may stand there too."
    if not fit.scaled:
        marks["unscaled"] = "Unscaled: the board's size is not given, so lengths are in squares."
    if fit.weight < 0.99:
        marks["repeat"] = f"Repeat: this view is in {round(1 / fit.weight)} photos, which count as one."
    return marks


def placement_texts(world_from_object: Pose | None) -> list[str]:
    """The position in metres, then the turns about the world's x, y and z, in that order and in degrees."""
    if world_from_object is None:
        return ["0"] * 6
    angles = cv2.RQDecomp3x3(np.ascontiguousarray(world_from_object.rotation, float))[0]
    return [f"{round(value, 7):z.12g}" for value in (*world_from_object.translation, *np.round(angles, 4))]


def typed_placement(texts: Sequence[str]) -> Pose:
    """The reverse of `placement_texts`."""
    values = [typed_number(text) for text in texts]
    return placement(values[:3], values[3:])
