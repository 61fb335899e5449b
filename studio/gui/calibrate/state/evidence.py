"""The known things and straight edges of the selected photo."""

from collections.abc import Sequence
from dataclasses import replace

from studio.calibration.board import Board
from studio.gui import wording
from studio.gui.state.session import Session
from studio.project.document import Document
from studio.project.project import Edit
from studio.project.records import LineRecord, PhotoRecord, TargetRecord
from studio.runtime.errors import StudioError

Item = TargetRecord | LineRecord
FEWEST_POINTS = 4


class Evidence:
    def __init__(self, session: Session) -> None:
        self._session, self._selected_id = session, ""

    @property
    def photo(self) -> PhotoRecord:
        if self._session.photo is None:
            raise StudioError("Add a photo first.")
        return self._session.photo

    @property
    def targets(self) -> list[TargetRecord]:
        return self._session.document.targets.owned_by(self._session.photo.id) if self._session.photo else []

    @property
    def lines(self) -> list[LineRecord]:
        return self._session.document.lines.owned_by(self._session.photo.id) if self._session.photo else []

    @property
    def items(self) -> list[Item]:
        return [*self.targets, *self.lines]

    @property
    def selected(self) -> Item | None:
        items = self.items
        return next((item for item in items if item.id == self._selected_id), items[0] if items else None)

    @property
    def target(self) -> TargetRecord | None:
        """The selected item, unless that is an edge."""
        return selected if isinstance(selected := self.selected, TargetRecord) else None

    def select(self, item: Item) -> None:
        self._selected_id = item.id
        self._session.changed()

    def step(self, offset: int) -> None:
        if selected := self.selected:
            items = self.items
            self.select(items[(items.index(selected) + offset) % len(items)])

    def save(self, title: str, item: Item) -> None:
        self._session.project.apply(Edit(title, put=[item]))
        self._session.tell(None)
        self.select(item)

    def add_board(self, board: Board, photo_ids: Sequence[str]) -> None:
        """It takes the place of any board that these photos had."""
        targets, boards = self._session.document.targets, []
        for photo_id in photo_ids:
            earlier = (target for target in targets.owned_by(photo_id) if target.board)
            boards.append(replace(next(earlier, TargetRecord(photo_id)), board=board))
        self._selected_id = next((each.id for each in boards if each.photo_id == self.photo.id), "")
        self._session.tell(None)
        self._session.project.apply(Edit("add board", put=boards))

    def add_mesh(self, mesh_id: str) -> None:
        self.save("add object", TargetRecord(self.photo.id, mesh_id=mesh_id))

    def add_box(self, sides: Sequence[float]) -> None:
        if min(sides) <= 0:
            raise StudioError("Each side of the box must be above zero.")
        x, y, z = sides
        self.save("add box", TargetRecord(self.photo.id, sides=(x, y, z)))

    def remove(self) -> None:
        if item := self.selected:
            self._session.project.apply(Edit("remove evidence", remove=[item]))


def is_solid(target: TargetRecord) -> bool:
    """Whether it is marked by dragging a box."""
    return bool(target.mesh_id or target.sides)


def lack_of(target: TargetRecord) -> str | None:
    """What the user has yet to do before it can be used."""
    if target.board or target.prompt.box or target.prompt.include or len(target.pairs) >= FEWEST_POINTS:
        return None
    return "Drag a box" if is_solid(target) else f"{FEWEST_POINTS - len(target.pairs)} more"


def name_of(item: Item, document: Document) -> str:
    if isinstance(item, LineRecord):
        return "Straight edge"
    if board := item.board:
        return f"{'ChArUco' if board.dictionary else 'Chessboard'} {board.columns}×{board.rows}"
    if item.sides:
        return f"Box {'×'.join(f'{side * 1000:.6g}' for side in item.sides)} mm"
    if item.mesh_id in document.meshes:
        return document.meshes[item.mesh_id or ""].name
    return wording.counted(len(item.pairs) + len(item.checks), "point")
