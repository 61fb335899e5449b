import cv2
import numpy as np
import pytest
from scipy.optimize import least_squares

import studio
from studio.geometry.cuboid import cuboid
from studio.operations.coverage import sightlines_of
from studio.operations.standing import stood
from studio.positioning import mesh_reach
from studio.positioning.mesh_reach import POINT_NOISE, POINTS, mesh_range, position_error
from studio.positioning.reach import PHONE, Beacon, PhoneCoverage

ROOM = studio.Shape("wall", ((0, 0), (20, 0), (20, 10), (0, 10), (0, 0)), 0, 3)
BOX, OTHER = cuboid((0.3, 0.2, 0.2)), cuboid((0.2, 0.2, 0.3))
PLAIN = studio.Symmetries()
HALF_TURN = studio.Symmetries.from_folds([(studio.Axis((0, 0, 1), (0, 0, 0)), 2)])
ROUND = studio.Symmetries.from_folds([(studio.Axis((0, 0, 1), (0, 0, 0)), None)])


def beacon(x, y, mesh=BOX, symmetries=PLAIN, turn=0.0):
    return Beacon(f"At {x}", mesh, symmetries, stood(mesh.bounds, np.eye(3), np.array([x, y, 1.2]), turn))


def covered(*beacons, shapes=(), goals=None, **options):
    sightlines = sightlines_of(studio.Venue("plan", None, shapes=(ROOM, *shapes)))
    return PhoneCoverage(sightlines, beacons, goals or studio.Goals(), **options)


def at(coverage, *places):
    return coverage.at_points(np.array([(*place, 1.3) for place in places]))


def test_the_error_is_that_of_solving_noisy_photos(monkeypatch):
    monkeypatch.setattr(mesh_reach, "MESH_DOUBT", 0)
    generator, doubt = np.random.default_rng(0), 0.04
    centres, radii = np.array([[-0.8, 0.1, 2.5], [1.0, 0.0, 3.5]]), np.array([0.1, 0.15])
    points = (centres[:, None] + radii[:, None, None] * POINTS).reshape(-1, 3)

    def measured(values):
        seen = (points - values[:3]) @ cv2.Rodrigues(values[3:6])[0].T
        pixels = PHONE.fx * np.exp(values[6]) * seen[:, :2] / seen[:, 2:]
        return np.append(pixels / POINT_NOISE, values[6] / doubt)

    noisy = measured(np.zeros(7)) + generator.normal(size=(150, 2 * len(points) + 1))
    solved = [least_squares(lambda x, own=each: measured(x) - own, np.zeros(7), method="lm").x[:3] for each in noisy]
    expected = position_error(centres[None], radii[None], np.ones((1, 2), bool), PHONE, doubt)[0]
    assert np.sqrt(np.square(solved).sum(1).mean()) == pytest.approx(expected, rel=0.15)


def test_a_landmark_must_be_large_enough_and_in_sight():
    far = mesh_range(BOX, PHONE)
    wall = studio.Shape("wall", ((1, 5.25), (4, 5.25)), 0, 3, thickness=0.02)
    found = at(covered(beacon(3, 5), shapes=[wall]), (5, 5), (2.9 + far, 5), (3.1 + far, 5), (3, 7), (3.3, 5))
    assert found.located.tolist() == [True, True, False, False, False]
    assert found.error[1] > 4 * found.error[0]
    assert at(covered(beacon(3, 5), focal_doubt=0.25), (2.9 + far, 5)).error[0] > 2 * found.error[1]


def test_a_landmark_that_the_venue_holds_does_not_hide_itself():
    itself = studio.Shape("obstacle", ((2.85, 4.9), (3.15, 4.9), (3.15, 5.1), (2.85, 5.1)), 1.2, 1.4)
    assert at(covered(beacon(3, 5), shapes=[itself]), (5, 5)).located[0]


def test_a_second_landmark_helps_only_in_the_same_photo():
    alone, beside, behind = (
        at(covered(beacon(14, 4), *others), (10, 5)).error[0]
        for others in ([], [beacon(14, 7, OTHER)], [beacon(5, 5, OTHER)])
    )
    assert beside < alone / 2
    assert behind == pytest.approx(alone)


@pytest.mark.parametrize(
    ("beacons", "located"),
    [
        ([beacon(8, 5), beacon(19, 9)], False),
        ([beacon(8, 5, symmetries=HALF_TURN)], False),
        ([beacon(8, 5, symmetries=ROUND)], False),
        ([beacon(8, 5, symmetries=ROUND), beacon(8, 6, OTHER, ROUND)], True),
        ([beacon(8, 5, symmetries=ROUND), beacon(8, 6, symmetries=ROUND)], False),
        ([beacon(8, 5), beacon(8, 6)], True),
        ([beacon(8, 5), beacon(8, 6, turn=np.pi)], False),
        ([beacon(8, 5), beacon(8, 6), beacon(18, 2), beacon(18, 3)], False),
    ],
)
def test_what_looks_the_same_from_elsewhere_gives_no_position(beacons, located):
    found = at(covered(*beacons), (5, 5))
    assert (found.located[0], found.ambiguous[0]) == (located, not located)


def test_each_zone_has_its_share():
    outlines = {"Near": (5, 7), "Far": (15, 19), "Outside": (30, 40)}
    zones = tuple(studio.Zone(name, ((a, 4), (b, 4), (b, 6), (a, 6))) for name, (a, b) in outlines.items())
    summary = covered(beacon(3, 5), goals=studio.Goals(zones, None)).summary()
    assert [zone.share for zone in summary.zones] == [1, 0, None]
    assert summary.whole.share == pytest.approx(1 / 3)
    assert covered().summary().whole.share == 0
