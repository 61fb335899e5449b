"""The report's pages on each camera: its mounting, its view, and what losing it costs."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from reportlab.platypus import HRFlowable, KeepTogether, Spacer

from studio.coverage.aiming import angles
from studio.coverage.colours import BLIND, MET, UNKNOWN, UNVERIFIED
from studio.coverage.layout import PlacedCamera
from studio.coverage.report_map import Ground, PlanMap
from studio.coverage.sightlines import Sightlines
from studio.coverage.space import Space
from studio.coverage.summary import Loss, camera_warning, losses
from studio.coverage.verdicts import lost_without, verdicts
from studio.formats.document import RULE, SMALL, STRONG, Heading, Picture, Style, Text, paint, side_by_side, table
from studio.geometry.arrays import Pixels
from studio.runtime.progress import Progress

VIEW_WIDTH = 480
TALLEST = 142
MOST_ZONES = 6
KEY = [("Seen, and lost without it", BLIND), ("Also seen", MET), ("Unverified", UNVERIFIED)]
SEES_NOTHING = "It sees none of the floor that is counted. It may be blocked, or aimed the wrong way."
ANGLES = (
    "Positions are in metres, in the venue's own coordinates, as on the maps' axes. Pan is 0° along +x (to the right) "
    "and 90° along +y (up the page). Tilt is downward from level."
)


def square_metres(area: float) -> str:
    return f"{area:,.{2 if 0 < area < 1 else 1 if area < 100 else 0}f}\xa0m²"


def camera_pages(ground: Ground, progress: Progress) -> Iterator[Any]:
    coverage = ground.coverage
    sightlines, lost = Sightlines(coverage.space), losses(coverage)
    columns = [("No.", 3, 0), ("Camera", 14, 0), ("x", 8, 1), ("y", 8, 1), ("z", 6, 1), ("Above floor", 6, 1)]
    columns += [("Pan", 6, 1), ("Tilt", 5, 1), ("Pixels", 9, 1), ("Field of view", 9, 1)]
    rows = []
    for number, placed in enumerate(coverage.cameras, 1):
        pan, tilt, _ = map(degrees, angles(placed.venue_from_camera))
        height = _height(coverage.space, placed)
        rows.append([str(number), placed.name, *_position(placed), height, pan, tilt, *_lens(placed)])
    yield KeepTogether([Heading("Camera schedule"), Text(ANGLES, SMALL, after=4), table(columns, rows)])
    yield Heading("Camera by camera")
    for index, placed in enumerate(coverage.cameras):
        progress.report("Drawing the cameras' views", index / len(coverage.cameras))
        colours = _share_of_floor(ground, index)
        key = [(text, colour) for text, colour in KEY if (colours == colour).all(1).any()]
        pictures = [
            Picture(sightlines.view(placed, VIEW_WIDTH), TALLEST),
            PlanMap(ground, colours, key, 126, only=index),
        ]
        facts = [
            [Text(label, SMALL), Text(text, most_lines=5)]
            for label, text in _facts(coverage.space, placed, lost[index])
        ]
        if warning := camera_warning(coverage.sights[index]):
            facts.append([Text("Check", SMALL), Text(f"It {warning}", STRONG)])
        elif not (colours != UNKNOWN).any():
            facts.append([Text("Check", SMALL), Text(SEES_NOTHING, STRONG)])
        card = [
            HRFlowable("100%", 0.5, color=paint(RULE), spaceAfter=5),
            Text(f"{index + 1} · {placed.name}", Style(10.5, True), after=4, most_lines=2),
            side_by_side([pictures], (1, 1)),
            Spacer(0, 4),
            side_by_side(facts, (1, 8)),
            Spacer(0, 8),
        ]
        yield side_by_side([[card]], (1,))


def degrees(angle: float) -> str:
    return f"{round(np.degrees(angle), 1) + 0:g}°"


def _position(placed: PlacedCamera) -> list[str]:
    return [f"{value:z.2f}" for value in placed.venue_from_camera.translation]


def _height(space: Space, placed: PlacedCamera) -> str:
    x, y, z = placed.venue_from_camera.translation
    floor = space.floor_near(x, y)
    return "–" if floor is None else f"{z - floor:z.2f}"


def _lens(placed: PlacedCamera) -> tuple[str, str]:
    across, down, _ = np.degrees(placed.camera.field_of_view)
    return f"{placed.camera.width} × {placed.camera.height}", f"{across:.0f}° × {down:.0f}°"


def _facts(space: Space, placed: PlacedCamera, lost: Sequence[Loss]) -> list[tuple[str, str]]:
    (x, y, z), height = _position(placed), _height(space, placed)
    pan, tilt, roll = map(degrees, angles(placed.venue_from_camera))
    mounting = f"x {x}, y {y}, z {z}" + f", which is {height} m above the floor" * (height != "–")
    mounting += f". Pan {pan}, tilt {tilt}" + f", roll {roll}" * (roll != "0°") + "."
    lens = "{} pixels, {}".format(*_lens(placed)) + ", with distortion" * placed.camera.distorted
    lens += f", range {placed.range:g} m." if placed.range else "."
    lens += f" Source: {placed.source}." if placed.source else ""
    hit = sorted((loss for loss in lost if loss.area), key=lambda loss: -loss.area)
    costs = [f"{loss.zone}: {square_metres(loss.area)} ({loss.share:.1%} of it)" for loss in hit[:MOST_ZONES]]
    costs += [f"and less in {len(hit) - MOST_ZONES} more"] * (len(hit) > MOST_ZONES)
    cost = "; ".join(costs) + "." if costs else "Nothing: no floor needs this camera to meet its requirement."
    return [("Mounting", mounting), ("Lens", lens), ("Losing it costs", cost)]


def _share_of_floor(ground: Ground, camera: int) -> Pixels:
    """A colour of `KEY` for each of the ground's `indices`."""
    coverage, sight = ground.coverage, ground.coverage.sights[camera]
    flat = coverage.space.flat(ground.indices)
    colours = np.full((len(flat), 3), UNKNOWN, np.uint8)
    if sight.unverified:
        colours[sight.unverified.holds(flat)] = UNVERIFIED
    colours[sight.verified.holds(flat)] = MET
    lost = np.zeros(ground.plan.met.shape, bool)
    for verdict in verdicts(coverage):
        lost[*verdict.floor.indices.T[:2]] |= lost_without(coverage, verdict, camera)
    lost &= ground.plan.met
    colours[lost[*ground.indices.T[:2]]] = BLIND
    return colours
