"""A picture of how sure a calibration is: cost against focal length, beside the map of expected error."""

import textwrap

import cv2
import numpy as np
from PIL import Image, ImageDraw

from studio.calibration.arrows import round_below
from studio.calibration.result import Calibration
from studio.geometry.arrays import Floats, Pixels

SIZE = (1400, 640)
CURVE, MAP = (80, 150, 600, 400), (740, 150, 540, 400)
"""Left, top, width and height."""
TOP_COST = 25
INK, FAINT, BAND, BLUE, ORANGE = "#1d2430", "#e3e6ea", "#d5e7fb", "#1565c0", "#d9730d"


def draw_chart(calibration: Calibration) -> Pixels:
    image = Image.new("RGB", SIZE, "white")
    # Pillow's own font has little beyond ASCII.
    verdict = calibration.verdict.replace("±", "+/-").replace("°", " degrees").replace("−", "-")
    _write(image, 40, 20, textwrap.fill(verdict, 150), INK if calibration.well_determined else "#b3261e", size=18)
    _draw_curve(image, calibration)
    _draw_map(image, calibration)
    return np.array(image)


def _draw_curve(image: Image.Image, calibration: Calibration) -> None:
    left, top, width, height = CURVE
    (focals, costs), prior = np.array(calibration.profile).T, calibration.prior
    shown = [*calibration.focal_interval_px, *focals[costs <= TOP_COST], *([prior.focal_px] if prior else [])]
    low, high = np.log([min(shown), max(shown)]) + np.array([-0.15, 0.15]) * np.ptp(np.log(shown))

    def across(focal: float | Floats) -> Floats:
        return np.asarray((np.log(focal) - low) / (high - low) * width)

    # Drawn at twice the size and reduced, as Pillow does not smooth lines.
    panel = Image.new("RGB", (2 * width, 2 * height), "white")
    pen = ImageDraw.Draw(panel)
    start, end = 2 * across(np.array(calibration.focal_interval_px))
    pen.rectangle((start, 0, end, 2 * height), BAND)
    for tick in _ticks(np.exp(low), np.exp(high)):
        pen.line((2 * float(across(tick)), 0, 2 * float(across(tick)), 2 * height), FAINT, 2)
        _write(image, left + float(across(tick)), top + height + 6, f"{tick:g}", anchor="ma")
    for cost in range(0, TOP_COST + 1, 5):
        y = (1 - (cost + 1) / (TOP_COST + 1)) * height
        pen.line((0, 2 * y, 2 * width, 2 * y), FAINT, 2)
        _write(image, left - 8, top + y, str(cost), anchor="rm")
    for focal, colour in ((calibration.focal_px, BLUE), *([(prior.focal_px, ORANGE)] if prior else [])):
        pen.line((2 * float(across(focal)), 0, 2 * float(across(focal)), 2 * height), colour, 4)
    points = np.stack([across(focals), (1 - (np.minimum(costs, 1e4) + 1) / (TOP_COST + 1)) * height], axis=1)
    pen.line((2 * points).ravel().tolist(), INK, 5, joint="curve")
    pen.rectangle((0, 0, 2 * width - 1, 2 * height - 1), outline=INK, width=2)
    image.paste(panel.reduce(2), (left, top))

    _write(image, left, top - 32, "Cost of the best fit, without the prior (chi-squared above its least)", size=17)
    _write(image, left + width / 2, top + height + 28, "Focal length in pixels", anchor="ma")
    interval = " to ".join(f"{end:.0f}" for end in calibration.focal_interval_px)
    _write(
        image, left, top + height + 56, f"Result {calibration.focal_px:.0f} px; 95% interval {interval}, shaded", BLUE
    )
    if prior:
        _write(image, left + width, top + height + 56, f"Prior ({prior.source}) {prior.focal_px:.0f} px", ORANGE, "ra")


def _draw_map(image: Image.Image, calibration: Calibration) -> None:
    left, top, width, height = MAP
    camera, errors = calibration.camera, np.log(np.clip(calibration.error_map, 1e-3, 1e5))
    scale = min(width / camera.width, height / camera.height)
    width, height = max(round(camera.width * scale), 1), max(round(camera.height * scale), 1)
    low, high = errors.min(), max(errors.max(), errors.min() + 0.5)
    image.paste(_coloured(cv2.resize((errors - low) / (high - low), (width, height))), (left, top))
    pen = ImageDraw.Draw(image)
    for target in (target for photo in calibration.photos for target in photo.targets):
        for x, y in np.reshape(target.residuals.pixels, (-1, 2)) * scale + [left, top]:
            pen.circle((x, y), 1, "white")
    bar = left + width + 16
    image.paste(_coloured(np.linspace(1, 0, height)[:, None].repeat(18, axis=1)), (bar, top))
    for share in np.linspace(0, 1, 5):
        value = float(f"{np.exp(low + share * (high - low)):.2g}")
        _write(image, bar + 24, top + (1 - share) * height, f"{value:g} px", anchor="lm")
    _write(image, left, top - 32, "Expected error of a projection, across the photo", size=17)
    _write(image, left, top + height + 28, "White dots are the points that were measured")


def _ticks(low: float, high: float) -> list[float]:
    """Round values for a logarithmic axis."""
    if high > 5 * low:
        return sorted({tick for value in np.geomspace(low, high, 10) if (tick := round_below(value)) >= low})
    step = round_below((high - low) / 3.5)
    return (np.arange(np.ceil(low / step), high / step) * step).tolist()


def _coloured(shares: Floats) -> Image.Image:
    return Image.fromarray(cv2.applyColorMap(np.round(255 * shares).astype(np.uint8), cv2.COLORMAP_VIRIDIS)[..., ::-1])


def _write(
    image: Image.Image, x: float, y: float, text: str, colour: str = INK, anchor: str = "la", size: int = 15
) -> None:
    ImageDraw.Draw(image).text((x, y), text, colour, anchor=anchor, font_size=size)
