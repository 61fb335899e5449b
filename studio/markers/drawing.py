"""How a marker is shown, wherever that is. Front ends import this without torch."""

from colorsys import hsv_to_rgb

from studio.geometry.arrays import Floats
from studio.markers.result import Marker

HUE_STEP = (5**0.5 - 1) / 2
"""The golden ratio keeps any run of ids far apart in hue."""


def marker_colour(marker_id: int) -> tuple[int, int, int]:
    """RGB from 0 to 255, light enough to show on black print and to carry black text."""
    red, green, blue = hsv_to_rgb((0.08 + HUE_STEP * marker_id) % 1, 0.6, 1)
    return round(255 * red), round(255 * green), round(255 * blue)


def wireframe(marker: Marker) -> list[Floats]:
    """The borders of the cells as polylines (k, 2) in pixels: the rows from the top, then the columns from the left."""
    return [*marker.grid, *marker.grid.swapaxes(0, 1)]
