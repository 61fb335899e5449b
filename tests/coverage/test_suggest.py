from dataclasses import replace

import numpy as np
import pytest

from studio.coverage.aiming import aimed_at
from studio.coverage.building import build_space
from studio.coverage.coverage import cover
from studio.coverage.goals import Goals, Mount, Requirement, Zone
from studio.coverage.layout import PlacedCamera
from studio.coverage.lenses import PRESETS
from studio.coverage.sightlines import Sightlines
from studio.coverage.suggest import suggest
from studio.coverage.suggest_candidates import candidates
from studio.coverage.suggest_places import surface_places
from studio.coverage.suggest_search import Search
from studio.coverage.suggest_tally import Samples, Tally, Worth
from studio.coverage.summary import summarise
from studio.coverage.venue import Venue
from studio.coverage.zones import zone_floors
from studio.geometry.mesh import Mesh
from studio.runtime.errors import Cancelled, StudioError
from studio.runtime.progress import SILENT, Progress
from studio.synthesis.furniture import WHITE, block, shell

LENS = PRESETS["Standard 90°, 2 MP"]
WEST_RAIL = Mount("the rail", ((0.5, 0.5), (0.5, 5.5), (5.5, 5.5)), 2.7)
POLES = WEST_RAIL, Mount("a pole", ((6.7, 0.5),), 2.5), Mount("another", ((9.5, 0.5),), 2.5)
QUICK = 0.03


@pytest.fixture(scope="module")
def rooms():
    """Two sealed rooms, of 6 × 6 and 4 × 6 m."""
    mesh = Mesh((*shell(10, 6, 3), block((6.05, 0, 0), (6.2, 6, 3), WHITE)))
    return Sightlines(build_space(Venue("mesh", None), mesh))


def shares(sightlines, made, goals):
    return tuple(zone.share for zone in summarise(cover(sightlines, made.cameras, goals)).zones)


def test_places_are_high_and_just_off_walls_corners_and_ceilings(rooms):
    places = surface_places(rooms, 150)
    assert len(places) <= 150
    axes = np.vstack([np.eye(3), -np.eye(3)])
    for place in places:
        gaps = rooms.first_hit(place.position, axes)[0]
        assert place.position[2] > 2
        assert 0.1 < gaps.min() < 0.2
    corners = {tuple(place.position[:2].round()) for place in places if "corner" in place.words}
    assert corners == {(x, y) for x in (0, 6, 10) for y in (0, 6)}


def test_each_sealed_room_gets_one_camera_and_always_the_same(rooms):
    made = suggest(rooms, Goals(), [LENS], target=0.9, effort=QUICK)
    assert [placed.venue_from_camera.translation[0] > 6.1 for placed in made.cameras] == [False, True]
    assert made.shares == shares(rooms, made, Goals())
    assert made.shares[0] >= 0.9
    assert made == suggest(rooms, Goals(), [LENS], target=0.9, effort=QUICK)


@pytest.mark.parametrize(
    ("needed", "target"),
    [(Requirement(1, 125), 1), (Requirement(2, 62.5, 0.6), 0.8), (Requirement(2, 25, error=0.015), 0.8)],
)
def test_every_zone_reaches_the_target_from_the_mounts(rooms, needed, target):
    desk = Zone("Desk", ((2, 2), (3, 2), (3, 3), (2, 3)), Requirement(1, 500))
    goals = Goals((desk,), needed, mounts=POLES)
    made = suggest(rooms, goals, [LENS, PRESETS["Narrow 30°, 2 MP"]], target=target, effort=QUICK)
    assert made.shares == shares(rooms, made, goals)
    assert min(made.shares) >= target
    assert len(made.cameras) <= 9
    for x, y, z in (placed.venue_from_camera.translation for placed in made.cameras):
        assert (z == 2.7 and (x == 0.5 or y == 5.5)) or (x, y, z) in [(6.7, 0.5, 2.5), (9.5, 0.5, 2.5)]


def test_kept_cameras_stay_and_new_ones_go_where_those_do_not_see(rooms):
    kept = PlacedCamera("Camera 2", LENS, aimed_at((0.2, 0.2, 2.6), (3, 3, 1)), fixed=True)
    made = suggest(rooms, Goals(mounts=POLES), [LENS], count=1, keep=[kept], range=9, effort=QUICK)
    first, new = made.cameras
    assert first is kept
    assert (new.name, new.range) == ("Camera 3", 9)
    assert new.venue_from_camera.translation[0] > 6
    assert suggest(rooms, Goals(), [LENS], target=0.3, keep=[kept]).cameras == (kept,)


def test_a_target_out_of_reach_is_explained_and_wastes_no_cameras(rooms):
    goals = Goals(mounts=(WEST_RAIL,))
    made = suggest(rooms, goals, [LENS], effort=QUICK)
    assert 0.55 < made.shares[0] < 0.65
    assert len(made.cameras) <= 2
    assert "not reached" in made.notes[0]
    assert "hidden" in made.notes[0]
    hopeless = suggest(rooms, replace(goals, requirement=Requirement(1, 1e5)), [LENS], count=3)
    assert hopeless.cameras == ()
    assert "0 of 3" in hopeless.notes[-1]


@pytest.mark.parametrize("cameras", [1, 2])
def test_the_search_finds_the_best_of_all_pairs(rooms, cameras):
    needed = Requirement(cameras, 200)
    (floor,) = zone_floors(rooms.space, Goals())
    samples = Samples.drawn(rooms.space, [floor.indices], [needed], 1, 200)
    options, tally = candidates(rooms, samples, surface_places(rooms, 16), [LENS], None, SILENT), Tally(samples)
    at = options.aims[0]
    seen = (
        np.array([tally.view(options.placed(index), options.clear[place]).sharp for index, place in enumerate(at)])
        * 1.0
    )
    both = seen @ seen.T
    best = (both if cameras == 2 else seen.sum(1) + seen.sum(1)[:, None] - both)[at != at[:, None]].max()
    Search(options, tally, Worth(np.ones(1), np.array([np.inf])), SILENT, 0.1).best(2)
    assert tally.met().sum() >= 0.98 * best


@pytest.mark.parametrize("needed", [Requirement(2, 200), Requirement(1, 50, angle=1.0), Requirement(1, 0, error=0.007)])
def test_the_tally_judges_as_a_coverage_does_after_a_camera_has_come_and_gone(rooms, needed):
    places = (0.5, 0.5, 2.7), (5.5, 0.5, 2.7), (0.5, 5.5, 2.7), (5.5, 5.5, 2.7)
    cameras = [PlacedCamera("", LENS, aimed_at(place, (3, 3, 1))) for place in places]
    (floor,) = zone_floors(rooms.space, Goals())
    tally = Tally(Samples.drawn(rooms.space, [floor.indices], [needed], 1, 10**6))
    for placed in cameras:
        tally.add(tally.view(placed, rooms.of(placed).verified.holds(rooms.space.flat(tally.samples.indices))))
    tally.remove(tally.views[0])
    expected = cover(rooms, cameras[1:], Goals()).meets(floor.indices, needed)
    assert 0.05 < expected.mean() < 0.6 and np.array_equal(tally.met()[tally.samples.real], expected)


def test_it_can_be_cancelled_while_it_searches(rooms):
    class Impatient(Progress):
        def report(self, stage, fraction=None):
            if stage == "Improving the layout":
                raise Cancelled

    with pytest.raises(Cancelled):
        suggest(rooms, Goals(mounts=POLES), [LENS], count=2, progress=Impatient())


@pytest.mark.parametrize(
    "wrong", [{"count": 0}, {"count": 10**6}, {"target": 95}, {"range": -1}, {"lenses": []}, {"goals": Goals(height=9)}]
)
def test_what_cannot_be_answered_is_refused(rooms, wrong):
    with pytest.raises(StudioError):
        suggest(rooms, **({"goals": Goals(), "lenses": [LENS]} | wrong))
