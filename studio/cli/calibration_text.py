"""A calibration as the terminal shows it."""

import math
import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

from studio.calibration.result import Calibration, PhotoFit, Residuals
from studio.operations.calibration_figures import (
    Figure,
    focal_figures,
    orientation_figures,
    parameter_figures,
    position_figures,
)

WIDTH = 100
MOST_DETAILED = 3
"""Of more photos than this, each object gets one line."""


def described(calibration: Calibration) -> str:
    camera = calibration.camera
    rows = [Figure("Focal length" + " (not determined)" * (not calibration.well_determined), "Value", "95% interval")]
    for figure in _indented(focal_figures(calibration)):
        rows.append(figure._replace(note="prior, not measured") if "Prior" in figure.name else figure)
    rows += [
        Figure("", ""),
        Figure(f"{'Fisheye' if camera.fisheye else 'Standard'} lens, {camera.width}×{camera.height}", ""),
    ]
    rows += _indented(parameter_figures(calibration))
    detailed = len(calibration.photos) <= MOST_DETAILED
    if detailed:
        rows += [row for photo in calibration.photos for row in _positions(photo)]
    blocks = [textwrap.fill(calibration.verdict, WIDTH), _table(rows), "" if detailed else _summary(calibration.photos)]
    blocks.append("\n".join(_errors(calibration)))
    blocks.append(
        "\n".join(textwrap.fill(f"Warning: {each}", WIDTH, subsequent_indent="  ") for each in calibration.warnings)
    )
    return "\n\n".join(filter(None, blocks))


def _indented(figures: Sequence[Figure]) -> list[Figure]:
    return [figure._replace(name=f"  {figure.name}") for figure in figures]


def _positions(photo: PhotoFit) -> Iterator[Figure]:
    frames = [("the world's frame", photo.world, True)] if photo.world else []
    frames += [
        (f"the frame of {each.name}" + " (ambiguous)" * each.ambiguous, each.stance, each.scaled)
        for each in photo.targets
        if not (each.world_from_object and np.array_equal(each.world_from_object.matrix, np.eye(4)))
    ]
    for frame, stance, scaled in frames:
        yield from (Figure("", ""), Figure(f"Camera of {photo.name}, in {frame}", ""))
        yield from _indented([*position_figures(stance, scaled), *orientation_figures(stance)])


def _table(rows: Sequence[Figure]) -> str:
    """A row with no value, such as a heading, may run across the columns."""
    first, second, third, _ = (
        max(map(len, column)) for column in zip(*(row for row in rows if row.value), strict=True)
    )
    lines = (f"{name:{first}}  {value:>{second}}   {interval:{third}}   {note}" for name, value, interval, note in rows)
    return "\n".join(line.rstrip() for line in lines)


def _summary(photos: Sequence[PhotoFit]) -> str:
    rows = [Figure("Photo", "Residual", "Camera position (intervals with --json)")]
    for photo in photos:
        frames = [(f"from {each.name}", each.stance, each.scaled, _rms(each.residuals)) for each in photo.targets]
        frames += [("in the world", photo.world, True, "–")] if photo.world else []
        rows += [
            Figure(
                f"  {photo.name}",
                rms,
                ", ".join(each.value for each in position_figures(stance, scaled)),
                frame,
            )
            for frame, stance, scaled, rms in frames
        ] or [Figure(f"  {photo.name}", "–", "another way up" if photo.turned else "no known object")]
    return _table(rows)


def _errors(calibration: Calibration) -> Iterator[str]:
    expected = np.array(calibration.error_map)
    yield f"Residual: {calibration.rms_px:.2f} px RMS"
    yield f"Expected error across the photo: {np.median(expected):.2f} px, and at worst {expected.max():.2f} px"
    for photo in calibration.photos:
        if photo.lines.rms_px is not None:
            yield f"Straight edges in {photo.name}: {_rms(photo.lines)} RMS"
        for checks in (target.checks for target in photo.targets if target.checks.pixels):
            yield f"Check points in {photo.name}, left out of the fit: {_rms(checks)} RMS"
            for (x, y), error in zip(checks.pixels, checks.errors, strict=True):
                yield f"  ({x:.0f}, {y:.0f}) is {math.hypot(*error):.2f} px off"


def _rms(residuals: Residuals) -> str:
    return "–" if residuals.rms_px is None else f"{residuals.rms_px:.2f} px"
