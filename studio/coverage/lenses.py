"""Cameras from the figures on a datasheet."""

from dataclasses import replace

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.camera import WIDEST_RAY, Camera
from studio.runtime.errors import StudioError

WIDEST_FISHEYE = np.radians(260)
ROUNDING = np.radians(0.5)
"""Datasheets give whole degrees, so a difference this small says nothing about distortion."""
STRONGEST_BARREL = -1 / 6
"""The k1 of an orthographic fisheye."""
MOST_STRETCH = 1.5
"""Of a pixel's one side to the other. More means that the figures belong to different pictures."""


def datasheet_camera(
    width: int, height: int, horizontal_fov: float, vertical_fov: float | None = None, fisheye: bool = False
) -> Camera:
    """The camera with these fields of view, in radians.

    A vertical one that is narrower than a pinhole's means barrel distortion. That takes the fisheye model, because
    the standard one folds back before the corners of a wide picture. A fisheye with equal fields has a round picture.
    """
    if min(width, height) <= 0:
        raise StudioError("The camera's width and height must be above zero.")
    fields = np.array([horizontal_fov, horizontal_fov if vertical_fov is None else vertical_fov], float)
    if not ((fields > 0) & (fields <= WIDEST_FISHEYE)).all():
        raise StudioError(f"A field of view must be above 0° and at most {np.degrees(WIDEST_FISHEYE):.0f}°.")
    half, edge = fields / 2, np.array([width, height]) / 2
    straight = not fisheye and half.max() < WIDEST_RAY
    if vertical_fov is None:
        if not (fisheye or straight):
            raise StudioError(f"A field of view of {np.degrees(horizontal_fov):.0f}° needs a fisheye lens.")
        if straight or width != height:
            focal = edge[0] / (half[0] if fisheye else np.tan(half[0]))
            return Camera.centred(float(focal), width, height, fisheye=fisheye)
    if fisheye and abs(fields[0] - fields[1]) < ROUNDING:
        return _round_picture(width, height, float(half[0]))
    long, short = np.argsort(-edge, kind="stable")
    pinhole_field = 2 * np.arctan(np.tan(half[long]) * edge[short] / edge[long])
    if straight and (fields[short] > pinhole_field - ROUNDING or width == height):
        camera, focals = Camera.centred(1, width, height), edge / np.tan(half)
    else:
        k1 = _barrel(half, edge)
        camera = replace(Camera.centred(1, width, height, fisheye=True), distortion=(k1,))
        focals = edge / (half * (1 + k1 * half**2))
    if focals.max() > MOST_STRETCH * focals.min():
        across, down = np.degrees(fields)
        raise StudioError(f"No lens gives {across:.0f}° across and {down:.0f}° down a picture of {width} × {height}.")
    return replace(camera, fx=float(focals[0]), fy=float(focals[1]))


def _barrel(half: Floats, edge: Floats) -> float:
    """The fisheye k1 that comes closest to square pixels, given the angles (2,) and the pixels (2,) to each edge."""
    focals = edge / half
    slope = focals[0] * half[1] ** 2 - focals[1] * half[0] ** 2
    exact = (focals[1] - focals[0]) / slope if abs(slope) > 1e-9 else 0.0
    # The radius stops growing at an angle of 1 / sqrt(-3 k1), which must lie beyond the corners.
    unfolded = -1 / (3 * (1.4 * np.hypot(*half)) ** 2)
    return float(np.clip(exact, max(STRONGEST_BARREL, unfolded), 1))


def _round_picture(width: int, height: int, half: float) -> Camera:
    """An image circle that touches the nearer edges. The model ends just past it, so the dark corners see nothing."""
    k4 = -1 / (9 * (1.01 * half) ** 8)
    focal = min(width, height) / 2 / (half * (1 + k4 * half**8))
    return replace(Camera.centred(focal, width, height, fisheye=True), distortion=(0.0, 0.0, 0.0, k4))


PRESETS: dict[str, Camera] = {
    "Narrow 30°, 2 MP": datasheet_camera(1920, 1080, np.radians(30)),
    "Medium 60°, 2 MP": datasheet_camera(1920, 1080, np.radians(60)),
    "Standard 90°, 2 MP": datasheet_camera(1920, 1080, np.radians(90)),
    "Standard 90°, 8 MP": datasheet_camera(3840, 2160, np.radians(90)),
    "Wide 110°, 4 MP": datasheet_camera(2560, 1440, np.radians(110), np.radians(60)),
    "Very wide 130°, 8 MP": datasheet_camera(3840, 2160, np.radians(130), np.radians(70)),
    "Fisheye 180°, 9 MP": datasheet_camera(3000, 3000, np.pi, np.pi, fisheye=True),
}
