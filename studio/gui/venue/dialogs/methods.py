"""The ways to place a camera by a photo. Each is a panel that keeps what was marked for it."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PySide6.QtWidgets import QFormLayout, QWidget

from studio.formats.shots import placement as standing
from studio.geometry.arrays import Floats
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pairs import PointPair
from studio.gui.dialogs.table import Table
from studio.gui.stage import Point
from studio.gui.venue.dialogs import jobs
from studio.gui.venue.dialogs.fields import Choice, Number, phrase
from studio.gui.widgets import STRETCH, Text, column, dialog_button, row
from studio.gui.wording import numbers, pixels
from studio.operations.placing import Placement, place_by_pairs
from studio.pose.pnp import FEWEST_PAIRS
from studio.project.document import Document

Placing: TypeAlias = Callable[..., Placement]
Marks: TypeAlias = list[tuple[Floats, str]]
FEWEST_WITHOUT_LENS = 6


class Method(QWidget):
    title: str
    hint: str

    def __init__(self, changed: Callable[[], None]) -> None:
        super().__init__()
        self._changed = changed

    def job(self, photo: Path, lens: Camera | None) -> Placing | None:
        """None until enough is marked."""
        raise NotImplementedError

    def photo_clicked(self, pixel: Point) -> None: ...
    def venue_clicked(self, point: Floats) -> None: ...
    def show_placement(self, placement: Placement | None) -> None: ...

    def photo_marks(self) -> Marks:
        return []

    def venue_marks(self) -> Marks:
        return []

    def photo_lines(self) -> list[Floats]:
        return []


class ByPairs(Method):
    title = "Point pairs"
    hint = (
        f"Click a spot in the photo, and the same spot in the venue. It takes {FEWEST_PAIRS} pairs with a known lens, "
        "and better 8 or more without. Spread them over the photo, both near and far."
    )

    def __init__(self, changed: Callable[[], None]) -> None:
        super().__init__(changed)
        self.forget()
        self._residuals: Floats | None = None
        self.table = Table(["Pair", "In the venue, m", "In the photo", "Miss"])
        self.remove_button = dialog_button("Remove pair", self._remove)
        self.setLayout(row(self.table, column(self.remove_button, STRETCH)))

    def forget(self) -> None:
        self.pairs: list[PointPair] = []
        self._pixel: Point | None = None
        self._point: Floats | None = None

    def job(self, photo: Path, lens: Camera | None) -> Placing | None:
        enough = len(self.pairs) >= (FEWEST_PAIRS if lens else FEWEST_WITHOUT_LENS)
        return partial(place_by_pairs, photo, tuple(self.pairs), camera=lens) if enough else None

    def photo_clicked(self, pixel: Point) -> None:
        self._pixel = pixel
        self._join()

    def venue_clicked(self, point: Floats) -> None:
        self._point = point
        self._join()

    def show_placement(self, placement: Placement | None) -> None:
        self._residuals = np.array(placement.residuals) if placement else None
        misses = [pixels(math.hypot(*each)) for each in placement.residuals] if placement else [""] * len(self.pairs)
        cells = zip(self.pairs, misses, strict=True)
        self.table.show_rows(
            [(str(n), numbers(pair[0], 2), numbers(pair[1]), miss) for n, (pair, miss) in enumerate(cells, 1)]
        )
        self.remove_button.setEnabled(bool(self.pairs))

    def photo_marks(self) -> Marks:
        return _numbered([pair.pixel for pair in self.pairs], self._pixel)

    def venue_marks(self) -> Marks:
        return _numbered([pair.point_in_object for pair in self.pairs], self._point)

    def photo_lines(self) -> list[Floats]:
        misses = () if self._residuals is None else self._residuals
        return [np.array([pair.pixel, pair.pixel + miss]) for pair, miss in zip(self.pairs, misses, strict=False)]

    def _join(self) -> None:
        if self._pixel is not None and self._point is not None:
            x, y, z = self._point.tolist()
            self.pairs.append(PointPair((x, y, z), self._pixel))
            self._pixel = self._point = None
        self._changed()

    def _remove(self) -> None:
        if (index := self.table.current_row) is not None:
            del self.pairs[index]
            self._changed()


class ByObject(Method):
    title = "An object that stands in the venue"
    hint = (
        "In the photo, click two opposite corners of a box around the object. In the venue, click where its origin is."
    )

    def __init__(self, document: Document, changed: Callable[[], None]) -> None:
        super().__init__(changed)
        self.forget()
        self.mesh = Choice((mesh.name, mesh) for mesh in document.meshes.values())
        self.position = [Number(f"The object's {axis}", None) for axis in "xyz"]
        self.turns = [Number(f"The turn about {axis}", 0) for axis in "xyz"]
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Object", self.mesh if document.meshes else Text("Add its mesh to the project first.", "caution"))
        form.addRow("Its origin x, y, z", phrase(*self.position, "m"))
        form.addRow("Turned about x, y, z", phrase(*self.turns, "degrees"))
        self.mesh.activated.connect(lambda: changed())
        for field in (*self.position, *self.turns):
            field.textEdited.connect(lambda: changed())
        self._origin: Floats | None = None

    def forget(self) -> None:
        self._corners: list[Point] = []

    def job(self, photo: Path, lens: Camera | None) -> Placing | None:
        self._origin = None
        if any(field.optional is None for field in self.position):
            return None
        pose = standing(*([field.value for field in fields] for fields in (self.position, self.turns)))
        self._origin = pose.translation
        if not (self.mesh.value and self._box):
            return None
        return partial(jobs.place_by_object, photo, self.mesh.value, pose, self._box, lens)

    def photo_clicked(self, pixel: Point) -> None:
        self._corners = [*self._corners[: len(self._corners) % 2], pixel]
        self._changed()

    def venue_clicked(self, point: Floats) -> None:
        for field, value in zip(self.position, point.tolist(), strict=True):
            field.put(value)
        self._changed()

    def photo_marks(self) -> Marks:
        return [(np.array(self._corners[0]), "?")] if len(self._corners) == 1 else []

    def venue_marks(self) -> Marks:
        return [] if self._origin is None else [(self._origin, "origin")]

    def photo_lines(self) -> list[Floats]:
        return [self._box.corners[[0, 1, 2, 3, 0]]] if self._box else []

    @property
    def _box(self) -> Box | None:
        if len(self._corners) < 2:
            return None
        return Box(*np.min(self._corners, axis=0).tolist(), *np.ptp(self._corners, axis=0).tolist())


class ByCalibration(Method):
    title = "A calibration with a world frame"
    hint = "The camera stands where its calibration found it. The calibration's world frame must be the venue's."

    def __init__(self, document: Document, changed: Callable[[], None]) -> None:
        super().__init__(changed)
        made = [each.calibration for each in document.cameras.values() if each.calibration]
        self.choice = Choice(
            (f"{photo.name}, {calibration.source}", (calibration, index))
            for calibration in made
            for index, photo in enumerate(calibration.photos)
            if calibration.well_determined and photo.world
        )
        none = "No calibration has both a determined focal length and a world frame. Make one in Calibrate."
        self.setLayout(column(self.choice if self.choice.value else Text(none, "caution", wrap=True), STRETCH))
        self.choice.activated.connect(lambda: changed())

    def job(self, photo: Path, lens: Camera | None) -> Placing | None:
        return partial(jobs.place_by_calibration, *self.choice.value) if self.choice.value else None


def _numbered(places: list[tuple[float, ...]], pending: Point | Floats | None) -> Marks:
    marks: Marks = [(np.array(place), str(number)) for number, place in enumerate(places, 1)]
    return marks if pending is None else [*marks, (np.array(pending), "?")]
