"""What the options of `studio calibrate` say of each photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from studio.cli.options import lengths, numbers
from studio.formats.shots import ObjectEntry, PhotoEntry, read_placement
from studio.runtime.errors import StudioError

T = TypeVar("T")
USE_SHOTS = "For any other mix, describe the photos in a file for --shots."


@dataclass(frozen=True)
class Evidence:
    """The options as they were typed."""

    boards: Sequence[str]
    meshes: Sequence[Path]
    sides: Sequence[str]
    unit: str | None
    boxes: Sequence[str]
    masks: Sequence[Path]
    include: Sequence[str]
    exclude: Sequence[str]
    pairs: Path | None
    pairs_unit: str | None
    lines: Sequence[str]
    line_table: Path | None
    position: str | None
    angles: str | None
    world: Path | None
    without: Sequence[str] | None = None

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def entries(self, photos: Sequence[Path]) -> list[PhotoEntry]:
        """Pairs and lines belong to the first photo, and the place in the world to each photo's first object."""
        shown = [[*shapes, *({"board": board} for board in self.boards)] for shapes in self._shapes(len(photos))]
        if not (shown[0] or self.pairs):
            raise StudioError("There is nothing to calibrate from. Give --board, --mesh, --sides or --pairs.")
        if not shown[0] and len(photos) > 1:
            raise StudioError(f"--pairs belongs to one photo, but there are {len(photos)}. {USE_SHOTS}")
        if self.pairs:
            self._add_pairs(shown[0])
        place = self._place()
        for objects in shown:
            objects[0] |= place
        ends = [numbers(text, "--line", "X,Y,X,Y") for text in self.lines]
        edges: dict[str, Any] = {"lines": [(each[:2], each[2:]) for each in ends], "line_table": self.line_table}
        return [
            PhotoEntry(photo=photo, objects=tuple(ObjectEntry(**each) for each in objects), **({} if index else edges))
            for index, (photo, objects) in enumerate(zip(photos, shown, strict=True))
        ]

    @property
    def _marked(self) -> bool:
        return bool(self.boxes or self.masks or self.include)

    def _shapes(self, photos: int) -> list[list[dict[str, Any]]]:
        """The meshes and plain boxes in each photo, with their marks."""
        shapes: list[dict[str, Any]] = [
            {"mesh": mesh, "unit": self.unit, "without": self.without or ()} for mesh in self.meshes
        ]
        shapes += [{"sides": lengths(text, "--sides")} for text in self.sides]
        if not shapes and (self._marked or self.exclude):
            raise StudioError("--box, --point, --exclude and --mask mark a --mesh or a box with --sides. Give one.")
        if shapes and not self._marked and not (self.pairs and len(shapes) == photos == 1):
            raise StudioError("Mark the object in the photo with --box, --point or --mask.")
        if len(shapes) == photos == 1:
            shapes *= max(len(self.boxes), len(self.masks), 1)
        if len(shapes) > 1 and (self.include or self.exclude):
            raise StudioError(f"--point and --exclude mark one object, but there are {len(shapes)}. {USE_SHOTS}")
        clicks = {
            "include": [numbers(text, "--point", "X,Y") for text in self.include],
            "exclude": [numbers(text, "--exclude", "X,Y") for text in self.exclude],
        }
        boxes = iter(_each([numbers(text, "--box", "X,Y,W,H") for text in self.boxes], "--box", len(shapes), photos))
        masks = iter(_each(self.masks, "--mask", len(shapes), photos))
        return [[shape | clicks | {"box": next(boxes), "mask": next(masks)} for shape in shapes] for _ in range(photos)]

    def _add_pairs(self, objects: list[dict[str, Any]]) -> None:
        if (self.meshes or self.sides) and not self._marked:
            if self.pairs_unit not in (None, self.unit) and self.meshes:
                raise StudioError("Points on a mesh are in the mesh's unit. Give it with --unit alone.")
            objects[0] |= {"pairs": self.pairs, "unit": self.pairs_unit or self.unit}
        else:
            survey = {"pairs": self.pairs, "unit": self.pairs_unit or (None if self.meshes else self.unit)}
            objects.append(survey | ({"position": (0, 0, 0)} if objects else {}))

    def _place(self) -> dict[str, Any]:
        if self.world and (self.position or self.angles):
            raise StudioError("Give --position and --angles, or --world, not both.")
        if self.world:
            return {"world_from_object": read_placement(self.world).matrix.tolist()}
        return {
            "position": lengths(self.position, "--position") if self.position else None,
            "angles": numbers(self.angles, "--angles", "X,Y,Z", "degrees") if self.angles else None,
        }


def _each(marks: Sequence[T], option: str, objects: int, photos: int) -> Sequence[T | None]:
    """One for each object of each photo, photo by photo."""
    if not marks:
        return [None] * (objects * photos)
    if len(marks) == objects * photos:
        return marks
    if len(marks) == objects:
        return [*marks] * photos
    fixed = f", or {objects} if the camera is fixed" * (photos > 1)
    raise StudioError(f"Give one {option} for each object in each photo: {objects * photos}{fixed}, not {len(marks)}.")
