"""Symmetries as turns about axes: in words, added and removed."""

from collections.abc import Sequence

import numpy as np

from studio.geometry.arrays import normalised
from studio.geometry.symmetry import Axis, Symmetries
from studio.gui.wording import lengths, numbers
from studio.runtime.errors import StudioError

Fold = tuple[Axis, int | None]


def fold_in_words(fold: Fold) -> tuple[str, str, str]:
    """Its order, its axis and a point on that."""
    axis, order = fold
    direction = normalised(np.array(axis.direction, float))
    nearest = int(np.abs(direction).argmax())
    about = f"the {'xyz'[nearest]} axis" if abs(direction[nearest]) > 0.9999 else f"({numbers(direction, 3)})"
    return f"{order}-fold, every {360 / order:.4g}°" if order else "Continuous", about, lengths(axis.offset)


def with_fold(symmetries: Symmetries, fold: Fold) -> Symmetries:
    return Symmetries.from_folds([*symmetries.folds(), fold])


def without_fold(symmetries: Symmetries, index: int) -> Symmetries:
    """Symmetries imply one another, so each of the others stays only if it does not bring this one back."""
    folds = symmetries.folds()
    unwanted, _ = folds.pop(index)
    kept: list[Fold] = []
    for fold in folds:
        if not _turns_about(Symmetries.from_folds([*kept, fold]).folds(), unwanted):
            kept.append(fold)
    return Symmetries.from_folds(kept)


def typed_fold(direction: Sequence[float], point_mm: Sequence[float], order: int | None) -> Fold:
    if not any(direction):
        raise StudioError("Give the axis a direction, such as 0, 0, 1.")
    x, y, z = normalised(np.array(direction, float)).tolist()
    return Axis((x, y, z), (point_mm[0] / 1000, point_mm[1] / 1000, point_mm[2] / 1000)), order


def _turns_about(folds: Sequence[Fold], axis: Axis) -> bool:
    directions = normalised(np.array([axis.direction, *(other.direction for other, _ in folds)], float))
    return bool((np.abs(directions[1:] @ directions[0]) > 0.999).any())
