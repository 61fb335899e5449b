"""A calibration's numbers as rows of text, for the terminal and the window."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from studio.calibration.result import Calibration, Interval, Stance
from studio.formats.photo import FULL_FRAME_DIAGONAL_MM
from studio.geometry.camera import Camera

NOT_DETERMINED = "not determined"


class Figure(NamedTuple):
    name: str
    value: str
    interval: str = ""
    note: str = ""


def figure(name: str, value: float, interval: Sequence[float], unit: str = "") -> Figure:
    """With as many decimals as the interval's width justifies."""
    low, high = sorted(interval)
    decimals = int(np.clip(1 - np.floor(np.log10(high - low)), 0, 4)) if 0 < high - low < np.inf else 3
    return Figure(name, f"{value:z.{decimals}f}{unit}", f"{low:z.{decimals}f} to {high:z.{decimals}f}")


def focal_figures(calibration: Calibration) -> list[Figure]:
    camera, focal, interval = calibration.camera, calibration.focal_px, calibration.focal_interval_px

    def scaled(name: str, millimetres: float) -> Figure:
        return figure(name, focal * millimetres, [end * millimetres for end in interval], " mm")

    figures = [figure("Pixels", focal, interval, " px")]
    if calibration.pixel_pitch:
        figures.append(scaled("Lens", calibration.pixel_pitch * 1000))
    figures.append(scaled("Full frame", FULL_FRAME_DIAGONAL_MM / float(np.hypot(camera.width, camera.height))))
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
    """The focal length is always fitted, so it is never assumed."""
    otherwise = {"fx": NOT_DETERMINED, "fy": NOT_DETERMINED}
    return [
        figure(each.name, each.value, each.interval)._replace(
            note="measured" if each.measured else otherwise.get(each.name, "assumed")
        )
        for each in calibration.parameters
    ]


def orientation_figures(stance: Stance) -> list[Figure]:
    """The camera's z axis in the frame, and the doubt about its whole orientation."""
    figures = [Figure("Looks along", "", ", ".join(f"{part:z.3f}" for part in stance.camera_from_frame.rotation[2]))]
    if stance.orientation_within is not None:
        figures.append(Figure("Orientation", "", f"within {np.degrees(stance.orientation_within):.2f}°"))
    return figures


def position_figures(stance: Stance, scaled: bool = True) -> list[Figure]:
    scale, unit = (1, " squares") if not scaled else (1000, " mm") if max(map(abs, stance.position)) < 1 else (1, " m")
    intervals: Sequence[Interval] = stance.position_interval
    return [
        figure(axis, value * scale, [end * scale for end in interval], unit)
        for axis, value, interval in zip("xyz", stance.position, intervals, strict=True)
    ]
