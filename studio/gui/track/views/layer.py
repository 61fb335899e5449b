"""What the footage's views ask of whatever is looked for in it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from PySide6.QtGui import QPainter

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.gui.shapes import Surface
from studio.gui.stage import Point
from studio.gui.views.scene_canvas import Lines

ToScreen = Callable[[Floats], Floats]
"""Takes points (..., 2) in the photo, or (..., 3) in the scene, to the view's pixels (..., 2)."""


class Findings(Protocol):
    """For the frame list, the timeline and the camera's panel."""

    @property
    def version(self) -> object:
        """Changes when any frame's result does."""

    @property
    def camera(self) -> tuple[Camera | None, str]:
        """That of the frame on show, with its source or the reason that there is none."""

    @property
    def selected(self) -> object: ...

    @property
    def part(self) -> range | None:
        """The frames that the work is limited to."""

    def counts(self) -> dict[int, int]:
        """How many things were found, in each frame that has been looked at."""

    def state_of(self, index: int) -> tuple[str, str, str]:
        """A phrase, an icon's name and a colour."""


class Layer(Protocol):
    """Paints over a view, at the screen's scale."""

    @property
    def subject(self) -> object:
        """Changes when the layer must be drawn again."""

    @property
    def selected_points(self) -> Floats | None:
        """(n, 2) or (n, 3), as for `ToScreen`."""

    def paint(self, painter: QPainter, to_screen: ToScreen) -> None: ...

    def pick(self, place: Point, to_screen: ToScreen) -> None:
        """A click, in the view's pixels."""


class Scenery(NamedTuple):
    """In the frame that the 3D view is of."""

    lines: Sequence[Lines]
    surfaces: Sequence[Surface]
    caption: str


class SceneLayer(Layer, Protocol):
    def compose(self) -> Scenery: ...


class Picking:
    """The tool of a view in which a drag moves the view, and a click selects."""

    def __init__(self, picked: Callable[[Point], None]) -> None:
        self._picked = picked

    def press(self, point: Point, stage: object) -> bool:
        return False

    def tap(self, point: Point, stage: object) -> None:
        self._picked(point)

    def drag(self, point: Point) -> None: ...
    def release(self, stage: object) -> None: ...
    def right_click(self, point: Point, stage: object) -> None: ...
