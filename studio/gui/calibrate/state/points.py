"""Point pairs: a place in the photo, and its coordinates, typed or picked on the object."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from studio.formats.pairs import read_pairs
from studio.formats.units import metres_per
from studio.geometry.pairs import PointPair
from studio.gui.calibrate.state.evidence import Evidence, is_solid
from studio.gui.stage import Point
from studio.gui.state.pairing import PointInObject
from studio.gui.state.session import Session
from studio.gui.wording import typed_number
from studio.project.records import TargetRecord
from studio.runtime.errors import StudioError


class Row(NamedTuple):
    pair: PointPair
    check: bool
    """Whether it is left out of the fit."""


def rows_of(target: TargetRecord | None) -> list[Row]:
    if target is None:
        return []
    return [Row(pair, False) for pair in target.pairs] + [Row(pair, True) for pair in target.checks]


class Points:
    """They belong to the selected mesh, box or set of points. With any other selection they start a new set."""

    def __init__(self, session: Session, evidence: Evidence) -> None:
        self._session, self._evidence = session, evidence
        self.unit = "mm"
        """Of the coordinates that are typed and shown."""
        self.pixel: Point | None = None
        """The half of a pair that waits for the other, as is `picked`."""
        self.picked: PointInObject | None = None

    @property
    def target(self) -> TargetRecord | None:
        return target if (target := self._evidence.target) and not target.board else None

    @property
    def rows(self) -> list[Row]:
        return rows_of(self.target)

    def set_unit(self, unit: str) -> None:
        self.unit = unit
        self._session.changed()

    def offer(self, *, pixel: Point | None = None, picked: PointInObject | None = None) -> None:
        """Takes one half of a pair, and saves the pair once it has both."""
        self.pixel, self.picked = pixel or self.pixel, picked or self.picked
        if self.pixel and self.picked:
            pair = PointPair(self.picked, self.pixel)
            self.abandon()
            self._store("add point", [*self.rows, Row(pair, False)])
        self._session.changed()

    def type_point(self, texts: list[str]) -> None:
        x, y, z = (typed_number(text) * metres_per(self.unit) for text in texts)
        self.offer(picked=(x, y, z))

    def edit(self, index: int, column: int, text: str) -> None:
        """The columns are x, y and z, then the pixel's x and y."""
        pair = self.rows[index].pair
        values = [*pair.point_in_object, *pair.pixel]
        values[column] = typed_number(text) * (metres_per(self.unit) if column < 3 else 1)
        x, y, z, u, v = values
        self._change("edit point", index, self.rows[index]._replace(pair=PointPair((x, y, z), (u, v))))

    def move(self, index: int, pixel: Point) -> None:
        row = self.rows[index]
        self._change("move point", index, row._replace(pair=row.pair._replace(pixel=pixel)))

    def set_check(self, index: int, check: bool) -> None:
        self._change("change check point", index, self.rows[index]._replace(check=check))

    def remove(self, index: int) -> None:
        self._change("remove point", index)

    def import_file(self, path: Path, unit: str) -> None:
        """As a set of their own, since surveyed points have their own frame."""
        photo, (pairs, checks) = self._evidence.photo, read_pairs(path, unit)
        self._check_inside([*pairs, *checks], f"{path.name} has a point")
        self.unit = unit
        self._evidence.save("import points", TargetRecord(photo.id, pairs=tuple(pairs), checks=tuple(checks)))

    def abandon(self) -> None:
        self.pixel = self.picked = None

    def _change(self, title: str, index: int, *replacement: Row) -> None:
        rows = self.rows
        self._check_inside([row.pair for row in replacement], "That puts the point")
        rows[index : index + 1] = replacement
        self._store(title, rows)

    def _check_inside(self, pairs: list[PointPair], subject: str) -> None:
        photo = self._evidence.photo
        for _, (x, y) in pairs:
            if not (-0.5 <= x <= photo.width - 0.5 and -0.5 <= y <= photo.height - 0.5):
                raise StudioError(
                    f"{subject} at {x:g}, {y:g}, outside the photo's {photo.width}×{photo.height} pixels."
                )

    def _store(self, title: str, rows: list[Row]) -> None:
        target = self.target or TargetRecord(self._evidence.photo.id)
        if not rows and not is_solid(target):
            self._evidence.remove()
            return
        pairs, checks = (tuple(row.pair for row in rows if row.check == check) for check in (False, True))
        self._evidence.save(title, replace(target, pairs=pairs, checks=checks))
