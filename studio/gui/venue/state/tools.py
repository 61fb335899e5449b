"""What the pointer can be set to do."""

from collections.abc import Callable
from typing import NamedTuple

from studio.coverage.goals import Mount, Zone
from studio.coverage.venue import Outline, Shape
from studio.gui.venue.display import Storey
from studio.gui.venue.state.scheme import Drawn

BOOTH_HEIGHT = 2.5
SKIN = 0.15
"""In metres: an erasure leaves this much of the floor and the ceiling alone."""
UNDER_LAMPS, HIGHEST_MOUNT = 0.6, 4.0


class Tool(NamedTuple):
    name: str
    text: str
    icon: str
    key: str
    hint: str
    draw: Callable[[Outline, bool, Storey], Drawn] | None = None
    """Makes an item from an outline, and whether that was ended on its first corner."""
    fewest: int = 3
    """Corners. With 3 a drag draws a rectangle, and with fewer a line."""


def mounting(storey: Storey) -> float:
    """The z at which a new camera hangs."""
    return round(min(storey.ceiling - UNDER_LAMPS, storey.floor + HIGHEST_MOUNT), 2)


def _wall(outline: Outline, closed: bool, storey: Storey) -> Shape:
    return Shape("wall", outline + outline[:closed], *storey)


def _obstacle(outline: Outline, closed: bool, storey: Storey) -> Shape:
    return Shape("obstacle", outline, storey.floor, min(round(storey.floor + BOOTH_HEIGHT, 2), storey.ceiling))


def _erasure(outline: Outline, closed: bool, storey: Storey) -> Shape:
    return Shape("erase", outline, round(storey.floor + SKIN, 2), round(storey.ceiling - SKIN, 2))


AREA = "Drag a rectangle, or click corners and press Enter."
# The table reads best with two lines to a tool.
# fmt: off
SELECT = Tool("select", "Select", "cursor-default-outline", "V",
              "Drag cameras and outlines. Click a voxel to see which cameras see it.")
CAMERA = Tool("camera", "Camera", "cctv", "C",
              "Click to add a camera, or drag from its place to where it should look.", fewest=1)
WALL = Tool("wall", "Wall", "wall", "W",
            "Click along the walls. Enter ends them; the first corner closes a room.", _wall, 2)
OBSTACLE = Tool("obstacle", "Obstacle", "cube-outline", "B",
                f"Draw a booth, a shelf or a pillar. {AREA}", _obstacle)
ERASE = Tool("erase", "Erase", "eraser", "E",
             f"Take clutter out of the venue. {AREA}", _erasure)
FLOOR = Tool("floor", "Floor area", "texture-box", "F",
             f"Mark floor to cover. {AREA}", lambda outline, closed, storey: Shape("floor", outline, *storey))
ZONE = Tool("zone", "Zone", "selection", "Z",
            f"Mark an area with its own requirement. {AREA}", lambda outline, closed, storey: Zone("", outline))
MOUNT = Tool("mount", "Allowed mount", "pin-outline", "M",
             "Click a pole or along a rail, then press Enter. The first corner closes an area.",
             lambda outline, closed, storey: Mount("", outline, mounting(storey), closed), 1)
LANDMARK = Tool("landmark", "Landmark", "chess-rook", "A",
                "Click to stand an object there, by which phones find their place.", fewest=1)
MARKER = Tool("landmark_marker", "Marker as a landmark…", "qrcode-plus", "Alt+A",
              "Click where the middle of the marker is. Beside a wall, it goes onto that wall.", fewest=1)
SCANNED = Tool("landmark_map", "Scanned object as a landmark…", "cube-scan", "Alt+Shift+A",
               "Click to stand the scanned object there.", fewest=1)
SIGN = Tool("sign", "Sign", "sign-direction", "S",
            "Click the place that a new sign on the selected landmark is to point to.", fewest=1)
CROP = Tool("crop", "Crop", "crop", "X",
            "Drag a rectangle around the part of the venue to keep.")
# fmt: on
TOOLS = SELECT, CAMERA, WALL, OBSTACLE, ERASE, FLOOR, ZONE, MOUNT, CROP
