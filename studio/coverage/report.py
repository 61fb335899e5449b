"""The PDF report that a planner hands over."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np
from reportlab.platypus import Spacer

from studio.coverage.blind_spots import BlindSpot
from studio.coverage.colours import BLIND, MET, METRICS, UNVERIFIED
from studio.coverage.coverage import Coverage
from studio.coverage.floor_classes import floor_classes
from studio.coverage.goals import Level
from studio.coverage.report_cameras import camera_pages, square_metres
from studio.coverage.report_map import Ground, PlanMap
from studio.coverage.summary import Summary, floor_map, percent, summarise
from studio.formats.document import (
    ACCENT,
    MUTED,
    SMALL,
    STRONG,
    Bar,
    Heading,
    Style,
    Text,
    panel,
    side_by_side,
    table,
    write_document,
)
from studio.formats.lettering import unprintable
from studio.formats.plan import Drawing
from studio.runtime.files import check_suffix
from studio.runtime.progress import SILENT, Progress

FEWEST_SPOTS, MOST_SPOTS, SMALL_SPOT = 3, 12, 0.5
"""Past the fewest, spots under so many square metres are not listed, since their letters would hide the map."""
LAYOUTS_PER_TABLE = 4
MAPS = {
    "density": "Pixels per metre in the sharpest camera, on a surface that faces it.",
    "cameras": "How many cameras see each place, however coarsely.",
    "angle": "Rays that cross near a right angle fix a position best.",
    "error": "The error to expect in a position found from all the cameras that see it.",
}
UNVERIFIED_MEANS = (
    "A line of sight that passes through space which the scan did not reach is unverified, and never counts as "
    "coverage. The unverified share is what would be added if all that space is empty."
)


def write_report(
    out: Path,
    coverage: Coverage,
    *,
    title: str,
    layout_name: str,
    drawing: Drawing | None = None,
    others: Sequence[tuple[str, Summary]] = (),
    notes: Sequence[str] = (),
    last_pages: Iterable[Any] = (),
    progress: Progress = SILENT,
) -> None:
    """`drawing` lies under the maps if it has a scale. `others` are named layouts to compare with this one.

    `notes` are sentences to add to the assumptions, and `last_pages` flowables to end with.
    """
    check_suffix(out, [".pdf"])
    progress.report("Drawing the maps")
    summary, ground = summarise(coverage), Ground(coverage, floor_map(coverage), drawing)
    names = [title, layout_name, *(name for name, _ in others), *(zone.name for zone in summary.zones)]
    names += [placed.name + placed.source for placed in coverage.cameras]
    story = [
        *_front(ground, summary, title, layout_name),
        *_zones(summary, coverage.space.unscanned is not None),
        *_blind_spots(summary),
        *_levels(summary, coverage.goals.levels),
        *_compared([(layout_name, summary), *others] if others else []),
        *_assumptions(coverage, summary, notes, unprintable("".join(names))),
        *_measures(ground, summary),
        *(camera_pages(ground, progress) if coverage.cameras else ()),
        *last_pages,
    ]
    progress.report("Writing the report")
    write_document(out, story, title, f"{title} · {layout_name}")


def _lettered(summary: Summary) -> list[tuple[str, BlindSpot]]:
    count = max(sum(spot.area >= SMALL_SPOT for spot in summary.blind_spots), FEWEST_SPOTS)
    return list(zip(ascii_uppercase[:MOST_SPOTS], summary.blind_spots[:count], strict=False))


def _largest_spot(summary: Summary) -> str:
    return square_metres(max((spot.area for spot in summary.blind_spots), default=0))


def _map(ground: Ground, metric: str, tallest: float, marks: Sequence[tuple[str, Sequence[float]]] = ()) -> PlanMap:
    key, places = floor_classes(ground.coverage, ground.plan, metric)
    return PlanMap(ground, np.array([colour for _, colour in key], np.uint8)[places], key, tallest, marks)


def _front(ground: Ground, summary: Summary, title: str, layout_name: str) -> Iterator[Any]:
    plan, coverage = ground.plan, ground.coverage
    met, unverified = plan.met[plan.zone >= 0], (plan.met_if_clear & ~plan.met)[plan.zone >= 0]
    yield Text("CAMERA COVERAGE REPORT", Style(8, True, ACCENT))
    yield Text(title, Style(23, True), most_lines=2)
    yield Text(f"{layout_name} · {date.today():%Y-%m-%d}", Style(10, colour=MUTED), after=10, most_lines=2)
    meaning = [Text("of the floor meets its requirement", Style(11, True), after=2), Text(summary.definition)]
    yield panel([Text(percent(summary.share), Style(34, True, ACCENT, 0.5)), meaning], (3, 7))
    cell = coverage.space.size**2
    figures = [
        (str(len(coverage.cameras)), "camera" if len(coverage.cameras) == 1 else "cameras"),
        (square_metres(summary.area), "of floor counted"),
        (square_metres((~met).sum() * cell), "misses its requirement"),
    ]
    if coverage.space.unscanned is not None and len(met):
        figures.append((percent(unverified.mean()), "more if unscanned space is empty"))
    else:
        figures.append((_largest_spot(summary), "largest blind spot"))
    yield Spacer(0, 8)
    yield side_by_side([[[Text(value, Style(14, True)), Text(label, SMALL)] for value, label in figures]], [1] * 4)
    yield Spacer(0, 8)
    yield _map(ground, "met", 340, [(letter, spot.centre) for letter, spot in _lettered(summary)])
    yield Text(
        "Numbers are cameras, letters are the largest blind spots, and dashes outline zones. Axes are in metres.", SMALL
    )


def _zones(summary: Summary, scanned: bool) -> Iterator[Any]:
    columns = [("Zone", 26, 0), ("Floor", 6, 1), ("Met", 5, 1), *[("Unverified", 6, 1)] * scanned, ("", 10, 0)]
    rows = []
    for zone in summary.zones:
        share, doubt = zone.share or 0, zone.unverified_share or 0
        bar = "" if zone.share is None else Bar((share, MET), (doubt, UNVERIFIED), (1 - share - doubt, BLIND))
        about = [Text(zone.name, STRONG, most_lines=3), Text(zone.definition, SMALL)]
        figure = Text(percent(zone.share), Style(bold=True, align=1))
        rows.append([about, square_metres(zone.area), figure, *[percent(zone.unverified_share)] * scanned, bar])
    if rows:
        yield from (Heading("Zones"), table(columns, rows))


def _blind_spots(summary: Summary) -> Iterator[Any]:
    spots = summary.blind_spots
    if not summary.area:
        return
    yield Heading("Blind spots")
    if not spots:
        yield Text("There are none: all the floor that is counted meets its requirement.")
        return
    columns = [
        ("On the map", 6, 0),
        ("Zone", 20, 0),
        ("Area", 7, 1),
        ("Share of floor", 8, 1),
        ("x", 7, 1),
        ("y", 7, 1),
    ]
    rows = [
        [
            *(Text(letter, STRONG), spot.zone, square_metres(spot.area), f"{spot.area / summary.area:.2%}"),
            *(f"{value:z.1f}" for value in spot.centre[:2]),
        ]
        for letter, spot in _lettered(summary)
    ]
    yield table(columns, rows)
    rest = f" No other is larger than {square_metres(spots[len(rows)].area)}." if len(spots) > len(rows) else ""
    yield Spacer(0, 3)
    yield Text(f"A blind spot is a connected patch of floor that misses its zone's requirement.{rest}", SMALL)


def _compared(layouts: Sequence[tuple[str, Summary]]) -> Iterator[Any]:
    """All were judged by the same goals."""
    if layouts:
        yield Heading("Layouts compared")
    for start in range(0, len(layouts), LAYOUTS_PER_TABLE):
        names, summaries = zip(*layouts[start : start + LAYOUTS_PER_TABLE], strict=True)
        bold = Style(bold=True, align=1)
        rows: list[list[Any]] = [
            [Text("Floor that meets its requirement", STRONG), *(Text(percent(each.share), bold) for each in summaries)]
        ]
        for zones in zip(*(each.zones for each in summaries), strict=False):
            rows.append([zones[0].name, *(percent(zone.share) for zone in zones)])
        rows.append(["Cameras", *(str(each.camera_total) for each in summaries)])
        rows.append(["Largest blind spot", *map(_largest_spot, summaries)])
        titles = [f"{name} (this report)" if start + index == 0 else name for index, name in enumerate(names)]
        yield from (table([("", 2, 0), *((name, 1, 1) for name in titles)], rows), Spacer(0, 6))


def _measures(ground: Ground, summary: Summary) -> Iterator[Any]:
    needs = [zone.requirement for zone in summary.zones]
    locating = any(need.cameras > 1 or need.angle is not None or need.error is not None for need in needs)
    for metric, meaning in MAPS.items():
        if not (summary.area and ground.coverage.cameras) or (metric in ("angle", "error") and not locating):
            continue
        yield Heading(METRICS[metric].title)
        yield side_by_side([[[Text(meaning, SMALL), _map(ground, metric, 268)]]], (1,))


def _levels(summary: Summary, levels: Sequence[Level]) -> Iterator[Any]:
    if levels and summary.area:
        columns = [("Zone", 2, 0), *((f"{name}, {density:g}\xa0px/m", 1.3, 1) for name, density in levels)]
        yield Heading("Share of floor at each level of detail")
        yield table(columns, [[zone.name, *map(percent, zone.level_shares)] for zone in summary.zones])


def _assumptions(coverage: Coverage, summary: Summary, given: Sequence[str], codes: bool) -> Iterator[Any]:
    space, goals = coverage.space, coverage.goals
    extent = " × ".join(f"{side:.4g}" for side in np.multiply(space.cells.shape, space.size))
    notes = [
        f"The venue is divided into cubes of {space.size:g} m over {extent} m. A cube counts as seen if its centre is "
        "in the picture, within the camera's range and not hidden, so smaller details are not resolved.",
        "Everything in the model is opaque and stays where it is. People, light, glare, focus and compression are not "
        "modelled, and each of them can make a real picture worse than its pixel density suggests.",
        f"The triangulation error assumes that a point is found in each picture to within {goals.pixel_noise:g} px, "
        "and that the cameras' places and lenses are known exactly.",
        f"At all heights together, cameras see {percent(summary.covered_fraction)} of the {summary.free_voxels:,} free "
        "cubes. That includes the air under the roof, so it is not the headline.",
        *[UNVERIFIED_MEANS] * (space.unscanned is not None),
        *given,
        *space.notes,
        *summary.notes,
        *["Characters for which no font was installed are given by their Unicode numbers."] * codes,
    ]
    yield Heading("Assumptions")
    yield side_by_side([[Text("•"), Text(note)] for note in notes], (1, 38))
