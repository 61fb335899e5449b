"""A calibration's numbers as the window writes and reads them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from studio.calibration.result import Calibration, Interval, PhotoFit, Stance, TargetFit
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.gui.wording import number, numbers, pixels, typed_number

FULL_FRAME_DIAGONAL = float(np.hypot(36, 24))
"""In millimetres."""


class Figure(NamedTuple):
    name: str
    value: str
    interval: str = ""
    note: str = ""


def figure(name: str, value: float, interval: Sequence[float], unit: str = "") -> Figure:
    """With as many decimals as the interval's width justifies."""
    low, high = sorted(interval)
    decimals = int(np.clip(1 - np.floor(np.log10(high - low)), 0, 4)) if 0 < high - low < np.inf else 3
    return Figure(name, number(value, decimals) + unit, f"{number(low, decimals)} to {number(high, decimals)}")


def focal_figures(calibration: Calibration) -> list[Figure]:
    camera, focal, interval = calibration.camera, calibration.focal_px, calibration.focal_interval_px

    def scaled(name: str, millimetres: float) -> Figure:
        return figure(name, focal * millimetres, [end * millimetres for end in interval], " mm")

    figures = [figure("Pixels", focal, interval, " px")]
    if calibration.pixel_pitch:
        figures.append(scaled("Lens", calibration.pixel_pitch * 1000))
    figures.append(scaled("Full frame", FULL_FRAME_DIAGONAL / float(np.hypot(camera.width, camera.height))))
    figures.append(_view_figure(camera, interval))
    if prior := calibration.prior:
        ends = [prior.focal_px * (1 + sigmas * prior.doubt) for sigmas in (-1.96, 1.96)]
        figures.append(figure(f"Prior, {prior.source}", prior.focal_px, ends, " px"))
    return figures


def _view_figure(camera: Camera, focal_interval: Interval) -> Figure:
    """The angle across the photo. Its interval is that which the focal length's gives."""
    factors = np.clip(np.array([camera.fx, *focal_interval]) / camera.fx, 1e-3, 1e3)
    cameras = [replace(camera, fx=camera.fx * factor, fy=camera.fy * factor) for factor in factors]
    angle, *ends = (float(np.degrees(each.field_of_view[0])) for each in cameras)
    borders = np.array([[-0.5, camera.cy], [camera.width - 0.5, camera.cy]])
    if np.abs(camera.project(camera.directions(borders)) - borders).max() > 0.01 * camera.width:
        return Figure("View across", f"over {angle:.0f}°", "edges not fitted")
    return figure("View across", angle, ends, "°")


def parameter_figures(calibration: Calibration) -> list[Figure]:
    return [
        figure(each.name, each.value, each.interval)._replace(note="measured" if each.measured else "assumed")
        for each in calibration.parameters
    ]


def position_figures(stance: Stance, scaled: bool = True) -> list[Figure]:
    scale, unit = (1, " squares") if not scaled else (1000, " mm") if max(map(abs, stance.position)) < 1 else (1, " m")
    intervals: Sequence[Interval] = stance.position_interval
    return [
        figure(axis, value * scale, [end * scale for end in interval], unit)
        for axis, value, interval in zip("xyz", stance.position, intervals, strict=True)
    ]


def heading_figure(stance: Stance) -> Figure:
    return Figure("Looks along", "", numbers(stance.camera_from_frame.rotation[2], 3))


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
    values = np.array([typed_number(text) for text in texts])
    about_x, about_y, about_z = (cv2.Rodrigues(turn)[0] for turn in np.diag(np.radians(values[3:])))
    return Pose(about_z @ about_y @ about_x, values[:3])
