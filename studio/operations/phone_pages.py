"""The report's pages on where phones can be located, and on the landmarks to put up for that."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from reportlab.platypus import KeepTogether, PageBreak, Spacer

from studio.coverage.colours import UNVERIFIED, classes, legend
from studio.coverage.coverage import Coverage
from studio.coverage.report_cameras import degrees, square_metres
from studio.coverage.report_map import Ground, PlanMap
from studio.coverage.summary import floor_map, percent
from studio.formats.document import SMALL, Heading, Text, table
from studio.formats.plan import Drawing
from studio.operations.standing import foot_of
from studio.positioning.reach import Beacon, PhoneCoverage, ZoneReach

ASSUMED = (
    "The map gives the error to expect from a phone's main lens and a sharp photo that states its focal length, with "
    "each landmark exactly where it is listed. Light, glass and people are not modelled. Where it is ambiguous, "
    "landmarks are in view but give no single position. Numbers are landmarks."
)
PLACES = (
    "Positions are in metres: the middle of a marker's pattern, or of an object's bottom. A marker's size is that of "
    "its black square, and the direction that it faces is given as a camera's pan is."
)


def phone_pages(phones: PhoneCoverage, drawing: Drawing | None) -> Iterator[Any]:
    summary = phones.summary()
    zones = (*summary.zones, summary.whole) if len(summary.zones) > 1 else summary.zones
    yield from (PageBreak(), Heading("Where visitors can be located"))
    lead = f"A phone {summary.height:g} m above the floor finds its place from a photo of a landmark"
    yield Text(f"{lead} on {percent(summary.whole.share)} of the floor.", after=6)
    yield from (_map(phones, drawing), Spacer(0, 4), Text(ASSUMED, SMALL, after=8))
    columns = [("Zone", 20, 0), ("Floor", 7, 1), ("Located", 7, 1), ("Ambiguous", 7, 1), ("Median error", 8, 1)]
    yield from (table(columns, list(map(_zone_row, zones))), Spacer(0, 6))
    yield from (Text(note, after=2) for note in summary.notes)
    columns = [("No.", 3, 0), ("Landmark", 12, 0), ("What", 20, 0), ("x", 8, 1), ("y", 8, 1), ("z", 6, 1)]
    rows = [[str(number), *_landmark_row(beacon)] for number, beacon in enumerate(phones.beacons, 1)]
    yield KeepTogether(
        [Heading("Landmark schedule"), Text(PLACES, SMALL, after=4), table([*columns, ("Faces", 6, 1)], rows)]
    )


def _map(phones: PhoneCoverage, drawing: Drawing | None) -> PlanMap:
    bare = Coverage(phones.space, (), phones.goals.for_phones, ())
    ground = Ground(bare, floor_map(bare), drawing)
    reach, key = phones.at(ground.indices), [*legend("phone", bare.goals), ("Ambiguous", UNVERIFIED)]
    places = np.where(reach.ambiguous, len(key) - 1, classes("phone", reach.error, bare.goals))
    marks = [(str(number), beacon.centre.tolist()) for number, beacon in enumerate(phones.beacons, 1)]
    return PlanMap(ground, np.array([colour for _, colour in key], np.uint8)[places], key, 300, marks)


def _zone_row(zone: ZoneReach) -> list[str]:
    error = "–" if zone.median_error is None else f"{100 * zone.median_error:.0f}\xa0cm"
    return [zone.name, square_metres(zone.area), percent(zone.share), percent(zone.ambiguous_share), error]


def _landmark_row(beacon: Beacon) -> list[str]:
    pose, faces = beacon.venue_from_object, "–"
    if marker := beacon.marker:
        what, place = f"Marker {marker.id} of {marker.dictionary}, {marker.side * 1000:g}\xa0mm", pose.translation
        x, y, z = pose.rotation[:, 2]
        faces = degrees(np.arctan2(y, x)) if abs(z) < 0.9 else "Up" if z > 0 else "Down"
    else:
        what = "Scanned object" if beacon.mapped else "Object, found by a trained detector"
        place = foot_of(beacon.mesh.bounds, pose)
    return [beacon.name, what, *(f"{value:z.2f}" for value in place), faces]
