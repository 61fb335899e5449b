"""The colours of coverage, shared by the window, the report and the exports.

Measures are shown in classes along viridis, which stays in order for every kind of colour blindness and in grey. Dark
is poor and bright is good. What no camera sees is a red that lies off that scale.
"""

from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike

from studio.coverage.goals import Goals
from studio.geometry.arrays import Pixels
from studio.runtime.errors import StudioError

Colour: TypeAlias = tuple[int, int, int]


class Metric(NamedTuple):
    title: str
    unit: str
    """As shown. Values are in metres and radians."""


METRICS = {
    "met": Metric("Requirement", ""),
    "cameras": Metric("Number of cameras", ""),
    "density": Metric("Pixel density", "px/m"),
    "angle": Metric("Best angle between two cameras", "°"),
    "error": Metric("Triangulation error", "mm"),
}
MET: Colour = (86, 170, 222)
BLIND: Colour = (222, 84, 30)
UNVERIFIED: Colour = (240, 196, 222)
OCCUPIED: Colour = (58, 62, 70)
UNKNOWN: Colour = (226, 228, 232)
COUNTS = (1, 2, 3, 4)
DEGREES = (15, 30, 45, 60)
MILLIMETRES = (10, 25, 50, 100)
PHONE_CENTIMETRES = (5, 10, 25, 50, 100)


def legend(metric: str, goals: Goals) -> list[tuple[str, Colour]]:
    """Each class, from the poorest to the best."""
    if metric == "met":
        return [("Not met", BLIND), ("Met", MET)]
    none, _, texts = _scale(metric, goals)
    shades = np.linspace(60, 250, len(texts)).astype(np.uint8)
    colours = cv2.applyColorMap(shades[None], cv2.COLORMAP_VIRIDIS)[0, :, ::-1].tolist()
    return [(none, BLIND), *((text, (r, g, b)) for text, (r, g, b) in zip(texts, colours, strict=True))]


def classes(metric: str, values: ArrayLike, goals: Goals) -> np.ndarray:
    """The place (...) of each value in the `legend`. NaN falls in the first class."""
    values = np.asarray(values, float)
    if metric == "met":
        return (values > 0).astype(np.intp)
    bounds = _scale(metric, goals)[1]
    if metric in ("error", "phone"):
        return np.where(np.isnan(values), 0, 1 + np.digitize(values, bounds, right=True))
    seen = values >= 0 if metric == "angle" else values > 0
    return np.where(seen, 1 + np.digitize(values, bounds), 0)


def coloured(metric: str, values: ArrayLike, goals: Goals) -> Pixels:
    """(..., 3), sRGB."""
    return np.array([colour for _, colour in legend(metric, goals)], np.uint8)[classes(metric, values, goals)]


def _scale(metric: str, goals: Goals) -> tuple[str, list[float], list[str]]:
    """What the class with no value is called, the bounds between the others, and their names."""
    match metric:
        case "cameras":
            return "No camera", list(COUNTS[1:]), [*map(str, COUNTS[:-1]), f"{COUNTS[-1]} or more"]
        case "density":
            levels = sorted(goals.levels, key=lambda level: level.density)
            least = f"Under {levels[0].density:g} px/m" if levels else "Seen"
            texts = [f"{name}, {density:g} px/m" for name, density in levels]
            return "No camera", [level.density for level in levels], [least, *texts]
        case "angle":
            texts = [f"Under {DEGREES[0]}°", *(f"{angle}° or more" for angle in DEGREES)]
            return "Under two cameras", np.radians(DEGREES).tolist(), texts
        case "error":
            texts = [f"Over {MILLIMETRES[-1]} mm", *(f"Up to {error} mm" for error in reversed(MILLIMETRES))]
            return "Under two cameras", [error / 1000 for error in reversed(MILLIMETRES)], texts
        case "phone":
            bounds = PHONE_CENTIMETRES[::-1]
            texts = [f"Over {bounds[0]} cm", *(f"Up to {error} cm" for error in bounds)]
            return "No landmark seen", [error / 100 for error in bounds], texts
    raise StudioError(f"'{metric}' is not a measure. Use one of {', '.join(METRICS)}.")
