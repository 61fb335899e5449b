import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import least_squares

from studio.coverage.aiming import aimed, aimed_at
from studio.coverage.coverage import Coverage, cover
from studio.coverage.goals import Goals, Requirement
from studio.coverage.layout import PlacedCamera
from studio.coverage.measures import density, information, triangulation_error
from studio.coverage.sight import Sight, Voxels
from studio.coverage.sightlines import Sightlines
from studio.coverage.space import Cell, Space, Triangles
from studio.geometry.camera import Camera

LENS = Camera.centred(1000, 1920, 1080)
LENSES = [
    LENS,
    replace(LENS, fy=800),
    replace(LENS, distortion=(-0.2, 0.05, 0.01, -0.02)),
    replace(LENS, fx=600, distortion=(0.05, -0.01), fisheye=True),
]
FLOOR = np.zeros((40, 40))
NOTHING = Triangles(np.empty((0, 3), np.float32), np.empty((0, 3), np.int32))
SPACE = Space(0.25, np.array([-20, 80, 0]), np.full((40, 40, 12), Cell.FREE, np.uint8), FLOOR, FLOOR + 3, NOTHING)
INDEX = np.array([[20, 20, 6]])
POINT = SPACE.centre(INDEX[0] + SPACE.first)


def around(degrees, distance, lens=LENS):
    angle = np.radians(degrees)
    return PlacedCamera("", lens, aimed_at(POINT + distance * np.array([np.cos(angle), np.sin(angle), 0]), POINT))


def covered(*cameras, goals=None):
    return cover(Sightlines(SPACE), cameras, goals or Goals())


def pixel(placed, point):
    return placed.camera.project(placed.venue_from_camera.inverse().apply(point))


@pytest.mark.parametrize("lens", LENSES)
def test_density_and_information_follow_the_lens(lens):
    placed = PlacedCamera("", lens, aimed((1, 2, 3), 0.4, 0.5, 0.2))
    points = placed.venue_from_camera.apply(np.random.default_rng(0).uniform((-2, -1, 3), (2, 1, 9), (20, 3)))
    slopes = np.stack([pixel(placed, points + step) - pixel(placed, points - step) for step in np.eye(3) * 1e-5], -1)
    slopes /= 2e-5
    assert density(placed, points) == pytest.approx(np.linalg.svd(slopes)[1][:, 1], rel=1e-6)
    products = (slopes.swapaxes(1, 2) @ slopes)[:, *np.triu_indices(3)]
    assert pytest.approx(products, rel=1e-6, abs=1e-3) == information(placed, points).T


def test_the_error_is_that_of_triangulating_noisy_pixels():
    cameras, generator = [around(0, 4), around(25, 3, LENSES[3]), around(160, 4.5, LENSES[2])], np.random.default_rng(0)

    def misses(point, noise):
        return np.concatenate([pixel(placed, point) - pixel(placed, POINT) for placed in cameras]) - noise

    found = [least_squares(misses, POINT, args=[noise], method="lm").x for noise in generator.normal(0, 2, (200, 6))]
    error = covered(*cameras, goals=Goals(pixel_noise=2)).measures(INDEX).error[0]
    assert error == pytest.approx(np.sqrt(((found - POINT) ** 2).sum(1).mean()), rel=0.12)


def test_measures_take_the_best_camera_and_the_best_pair():
    measures = covered(around(0, 4), around(20, 2), around(130, 4)).measures(INDEX)
    assert (measures.cameras[0], measures.unverified[0]) == (3, 0)
    assert (measures.density[0], np.degrees(measures.angle[0])) == pytest.approx((500, 70))


def test_what_too_few_cameras_cannot_give_is_undefined():
    assert np.isnan(covered().measures(INDEX)[2:]).all()
    assert np.isnan(covered(around(0, 4)).measures(INDEX)[3:]).all()
    opposed = covered(around(30, 4), around(210, 3)).measures(INDEX)
    assert opposed.angle[0] < 1e-3
    assert np.isnan(opposed.error[0])
    assert np.isnan(triangulation_error(np.zeros(6), 1))
    assert covered().measures(INDEX[:0]).density.shape == (0,)


def test_only_cameras_that_are_sharp_enough_count_towards_a_requirement():
    coverage = covered(around(0, 2), around(10, 2), around(90, 4))

    def meets(*arguments, without=None, **fields):
        return coverage.meets(INDEX, Requirement(*arguments, **fields), without)[0]

    assert [meets(3, 240), meets(3, 260), meets(2, 260), meets(3, 240, without=0)] == [True, False, True, False]
    assert [meets(2, 240, angle=1.5), meets(2, 260, angle=0.2), meets(2, 260, angle=0.17)] == [True, False, True]
    assert [meets(error=0.006), meets(error=0.004), meets(error=0.006, without=2)] == [True, False, False]


def test_volumes_agree_with_measures_after_the_sights_have_travelled():
    first = covered(around(0, 4), around(70, 4, LENSES[3]))
    coverage = Coverage(SPACE, first.cameras, first.goals, pickle.loads(pickle.dumps(first.sights)))
    indices = np.random.default_rng(0).integers(SPACE.cells.shape, size=(500, 3))
    measures = first.measures(indices)
    assert set(measures.cameras) == {0, 1, 2}
    for metric, values in measures._asdict().items():
        assert coverage.volume(metric)[*indices.T] == pytest.approx(values, nan_ok=True, rel=1e-4)


def test_an_unverified_line_is_listed_but_not_counted():
    whole = covered(around(0, 4), around(90, 2))
    doubted = Sight(Voxels.of(~SPACE.free), whole.sights[1].verified)
    coverage = replace(whole, sights=(whole.sights[0], doubted))
    measures = coverage.measures(INDEX)
    assert (measures.cameras[0], measures.unverified[0], measures.density[0]) == pytest.approx((1, 1, 250))
    assert not coverage.meets(INDEX, Requirement(2))[0]
    assert coverage.meets(INDEX, Requirement(2), unverified=True)[0]
    seen = coverage.seen_by(INDEX[0] + SPACE.first)
    assert np.array(seen) == pytest.approx(np.array([(1, 500, 2, False), (0, 250, 4, True)]))
    assert coverage.seen_by(SPACE.first - 1) == []
