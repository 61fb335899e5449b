import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from studio.coverage.aiming import aimed, aimed_at
from studio.coverage.building import build_space
from studio.coverage.coverage import cover
from studio.coverage.goals import Goals, Requirement, Zone
from studio.coverage.layout import PlacedCamera
from studio.coverage.lenses import PRESETS
from studio.coverage.sightlines import Sightlines
from studio.coverage.space import Cell
from studio.coverage.summary import floor_map, losses, summarise
from studio.coverage.venue import Venue
from studio.geometry.mesh import Mesh
from studio.synthesis.furniture import WHITE, block, shell

WEST = PlacedCamera("West", PRESETS["Fisheye 180°, 9 MP"], aimed((3, 3, 2.9), 0, np.pi / 2))


def rooms(height=3.0):
    """A 6 × 6 m room, and a sealed 4 × 6 m one east of it. The wall between takes one row of voxels from that."""
    mesh = Mesh((*shell(10, 6, height), block((6.05, 0, 0), (6.2, 6, height), WHITE)))
    return Sightlines(build_space(Venue("mesh", None), mesh))


def box(x0, y0, x1, y1):
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def test_the_headline_is_floor_area_whatever_air_is_above():
    low, high = (summarise(cover(rooms(height), [WEST], Goals())) for height in (3, 9))
    assert low.share == high.share == pytest.approx(0.62, abs=0.02)
    assert high.covered_fraction < low.covered_fraction / 2
    assert low.zones[0].occupied_area + low.area <= 60
    assert "1.5 m above the floor is seen by a camera at 25 px/m" in low.definition
    assert json.loads(json.dumps(asdict(low), allow_nan=False))["share"] == low.share


def test_overlapping_zones_are_each_judged_on_all_their_area():
    zones = Zone("Any", box(1, 1, 4, 4)), Zone("Pair", box(3, 1, 5, 4), Requirement(2)), Zone("Away", box(20, 0, 30, 5))
    coverage = cover(rooms(), [WEST], Goals(zones, None))
    summary = summarise(coverage)
    assert [(zone.area, zone.share) for zone in summary.zones] == [(9, 1), (6, 0), (0, None)]
    assert (summary.area, summary.share) == (12, 0.5)
    assert any("Away" in note for note in summary.notes)
    assert np.bincount(floor_map(coverage).zone.ravel() + 1).tolist()[1:] == [6 * 16, 6 * 16]


def test_blind_spots_come_largest_first_with_their_outlines():
    zones = Zone("Small", box(7, 1, 8, 2)), Zone("Large", box(7, 3, 9, 5), height=1.0)
    large, small = summarise(cover(rooms(), [WEST], Goals(zones, None))).blind_spots
    assert (large.zone, large.area, small.area) == ("Large", 4, 1)
    assert set(large.outline) == set(box(7, 3, 9, 5))
    assert large.centre == pytest.approx((8, 4, 1), abs=0.13)


def test_unscanned_floor_is_stated_and_not_counted():
    space = rooms().space
    cells, (x, y, _) = space.cells.copy(), space.address(np.array([7.0, 1, 0])) - space.first
    cells[x : x + 4, y : y + 8] = Cell.UNKNOWN
    whole, part = (summarise(cover(Sightlines(each), [], Goals())) for each in (space, replace(space, cells=cells)))
    assert part.zones[0].unscanned_area == whole.area - part.area == 2
    assert "unscanned" in part.notes[0]


@pytest.mark.parametrize("needed", [Requirement(1, 300), Requirement(2, 150, 1.0), Requirement(2, 25, error=0.008)])
def test_figures_follow_a_moved_camera_and_agree_with_the_voxels(needed):
    sightlines, goals = rooms(), Goals(requirement=needed)
    lens = PRESETS["Wide 110°, 4 MP"]
    for x in (0.5, 4):
        cameras = [WEST, *(PlacedCamera("", lens, aimed_at((x, y, 2.8), (3, 3, 1))) for y in (0.5, 5.5))]
        coverage = cover(sightlines, cameras, goals)
        plan = floor_map(coverage)
        counted = plan.zone >= 0
        indices = np.column_stack([np.argwhere(counted), plan.level[counted]])
        met = coverage.meets(indices, needed)
        assert 0 < met.mean() == summarise(coverage).share < 0.6
        lost = [(met & ~coverage.meets(indices, needed, without=index)).sum() / 16 for index in range(3)]
        assert [own[0].area for own in losses(coverage)] == lost
