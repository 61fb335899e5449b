"""Symmetries as people write them: a JSON list of axes, each with its order. Offsets are in metres."""

import json

from pydantic import BaseModel, FiniteFloat, TypeAdapter

from studio.formats.failures import cause_of
from studio.geometry.symmetry import Axis, Symmetries
from studio.runtime.errors import StudioError

EXAMPLE = '[{"axis": [0, 0, 1], "order": 2, "offset": [0, 0, 0]}]'


class _Fold(BaseModel, extra="forbid"):
    axis: tuple[FiniteFloat, FiniteFloat, FiniteFloat]
    order: int | None
    """None if any turn will do."""
    offset: tuple[FiniteFloat, FiniteFloat, FiniteFloat] = (0, 0, 0)


def parse_folds(text: str) -> Symmetries:
    try:
        folds = TypeAdapter(list[_Fold]).validate_python(json.loads(text))
    except ValueError as error:
        raise StudioError(f"Cannot read the symmetries: {cause_of(error)}. Write them as {EXAMPLE}.") from error
    return Symmetries.from_folds([(Axis(fold.axis, fold.offset), fold.order) for fold in folds])


def folds_json(symmetries: Symmetries) -> list[dict[str, object]]:
    return [{"axis": axis.direction, "order": order, "offset": axis.offset} for axis, order in symmetries.folds()]
