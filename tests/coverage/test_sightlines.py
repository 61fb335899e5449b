from dataclasses import replace

import numpy as np
import pytest

from studio.coverage.aiming import aimed
from studio.coverage.coverage import cover
from studio.coverage.goals import Goals
from studio.coverage.layout import PlacedCamera
from studio.coverage.lenses import PRESETS
from studio.coverage.sightlines import Sightlines
from studio.coverage.space import Cell, Space, Triangles
from studio.coverage.summary import summarise
from studio.geometry.camera import Camera

WIDE = Camera.centred(800, 1920, 1080)
FISHEYE = Camera.centred(500, 2000, 2000, fisheye=True)
LENSES = {
    "pinhole": Camera(700, 900, 500, 800, 1920, 1080),
    "folds back": replace(WIDE, distortion=(-0.35, 0.02, 0.004, -0.003)),
    "pincushion": replace(WIDE, distortion=(0.2,)),
    "narrow": replace(Camera.centred(9000, 1920, 1080), distortion=(0.5,)),
    "past 180°": FISHEYE,
    "round picture": PRESETS["Fisheye 180°, 9 MP"],
}
SIDES = np.array([[0, 2, 6, 4], [1, 5, 7, 3], [0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6]])


def triangles(boxes):
    """Of boxes (n, 2, 3), each a lowest and a highest corner."""
    boxes = np.asarray(boxes, np.float32).reshape(-1, 2, 3)
    vertices = np.where(np.indices((2, 2, 2)).reshape(3, -1).T, boxes[:, 1:], boxes[:, :1])
    faces = SIDES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3) + 8 * np.arange(len(boxes))[:, None, None]
    return Triangles(vertices.reshape(-1, 3), faces.reshape(-1, 3).astype(np.int32))


def room(boxes=(), extent=(30, 20, 5), first=(0, 0, 0), **fields):
    """All free, inside walls with no thickness."""
    shape = tuple(4 * side for side in extent)
    floor, solid = np.full(shape[:2], first[2] / 4), triangles([((0, 0, 0), extent), *boxes])
    return Space(0.25, np.array(first), np.full(shape, Cell.FREE, np.uint8), floor, floor + extent[2], solid, **fields)


def placed(position, pan=0.0, tilt=0.3, camera=WIDE, roll=0.0, **fields):
    return PlacedCamera("Camera", camera, aimed(position, pan, tilt, roll), **fields)


def centres(space):
    return space.centre(np.moveaxis(np.indices(space.cells.shape), 0, -1) + space.first)


def in_view(space, camera):
    points = camera.venue_from_camera.inverse().apply(centres(space).reshape(-1, 3))
    near = np.linalg.norm(points, axis=1) <= (camera.range or np.inf)
    return (camera.camera.sees(points) & near).reshape(space.cells.shape)


def behind(boxes, eye, points):
    """By the slab test, which owes nothing to Embree."""
    hidden, inverse = np.zeros(len(points), bool), np.ascontiguousarray(1 / (points - eye).T)
    for low, high in boxes:
        first, second = (low - eye)[:, None] * inverse, (high - eye)[:, None] * inverse
        hidden |= np.minimum(first, second).max(0).clip(0) < np.maximum(first, second).min(0).clip(max=1)
    return hidden


@pytest.mark.parametrize("lens", LENSES)
def test_an_empty_room_shows_just_what_the_lens_sees(lens):
    space = room(extent=(12, 10, 4))
    sightlines = Sightlines(space)
    for camera in (
        placed((4.03, 3.01, 2.9), 0.7, 0.4, LENSES[lens], roll=0.3),
        placed((6.03, 5.01, 3.7), 0, np.pi / 2, LENSES[lens]),
        placed((9.03, 5.01, 1.7), np.pi, 0, LENSES[lens], range=5.0),
    ):
        truth = in_view(space, camera)
        assert truth.any()
        assert np.array_equal(sightlines.of(camera).verified.mask, truth)


@pytest.mark.parametrize("camera", [placed((0.31, 9.3, 4.2)), placed((14.1, 9.3, 4.7), 1, 1.5, FISHEYE)])
def test_shadows_of_furniture_posts_and_rails_are_exact(camera):
    generator = np.random.default_rng(0)
    feet = generator.uniform((2, 1, 0), (27, 18, 0), (24, 3))
    sizes = [*generator.uniform(0.1, (3, 3, 2.6), (12, 3)), *[(0.04, 0.04, 5)] * 12]
    boxes = [*zip(feet, feet + sizes, strict=True), *[((8, 0, z), (8.04, 20, z + 0.04)) for z in (2.6, 3.1, 3.6)]]
    space = room(boxes)
    inside = in_view(space, camera)
    truth = ~behind(np.array(boxes), camera.venue_from_camera.translation, centres(space)[inside])
    assert 0.3 < truth.mean() < 0.95
    assert (Sightlines(space).of(camera).verified.mask[inside] == truth).mean() > 0.998


def test_wires_too_fine_for_a_map_still_cast_their_shadows():
    wires = [((2, y, 0), (2.0002, y + 0.0002, 5)) for y in np.random.default_rng(0).uniform(7, 12, 700)]
    space, camera = room(wires), placed((0.31, 9.3, 4.2))
    sightlines, inside = Sightlines(space), in_view(space, camera)
    truth = sightlines.clear(camera.venue_from_camera.translation, centres(space)[inside])[0]
    assert truth.mean() < 0.98
    assert (sightlines.of(camera).verified.mask[inside] == truth).mean() > 0.998


def test_nothing_is_seen_in_a_sealed_room_or_in_cells_that_are_not_free():
    space = room([((20, 8, 0), (24, 12, 3))])
    space.cells[40:44], space.cells[50:54] = Cell.OCCUPIED, Cell.UNKNOWN
    sightlines = Sightlines(space)
    for camera in placed((1, 1, 4.6), 0.4), placed((1, 10, 1)), placed((19.99, 10, 2)), placed((22, 10, 3.01), 0, 1.5):
        seen = sightlines.of(camera).verified.mask
        assert not seen[80:96, 32:48, :12].any()
        assert not seen[~space.free].any()
    assert not sightlines.of(placed((-3, 10, 7))).verified.mask.any()
    assert not sightlines.of(placed((-3, 10, 2), np.pi)).verified.mask.any()


@pytest.mark.parametrize(
    ("wall", "x", "clearance"),
    [((5, 5), 5, 0), ((5, 5.1), 5.1, 0), ((4.94, 5.16), 5.1, 0.08), ((4.92, 5.08), 5.0, 0.08)],
    ids=["sheet", "slab", "scanned slab", "scanned sheet"],
)
def test_a_camera_on_a_wall_sees_its_own_room_and_not_the_next(wall, x, clearance):
    space = room([((wall[0], -1, -1), (wall[1], 7, 4))], (10, 6, 3), clearance=clearance)
    sightlines = Sightlines(space)
    for pan in 0, 1.3:
        camera = placed((x, 2.03, 2.4), pan, camera=FISHEYE)
        seen = sightlines.of(camera).verified.mask
        assert seen[21:].sum() == in_view(space, camera)[21:].sum()
        assert not seen[:20].any()
    assert not sightlines.of(placed((wall[1] + 0.01, 2, 2.4), np.pi)).verified.mask[:20].any()


def test_a_camera_that_faces_the_scanned_wall_it_is_on_does_not_see_the_next_room():
    sightlines = Sightlines(room([((4.92, -1, -1), (5.18, 7, 4))], (10, 6, 3), clearance=0.16))
    assert not sightlines.of(placed((4.99, 3, 2.4))).verified.mask[20:].any()


@pytest.mark.parametrize("position", [(5, 3, 3), (0, 0, 3), (0, 3, 2)])
@pytest.mark.parametrize("tilt", [0, np.pi / 2])
def test_a_camera_on_the_ceiling_in_a_corner_or_along_a_wall_sees_the_room(position, tilt):
    space, camera = room(extent=(10, 6, 3)), placed(position, 0.5, tilt)
    assert np.array_equal(Sightlines(space).of(camera).verified.mask, in_view(space, camera))


def test_lines_through_or_from_unscanned_space_are_unverified():
    gap = np.array([[(10, 6, 0), (13, 12, 4)]], float)
    space, camera = room(unscanned=triangles(gap)), placed((0.31, 9.3, 3.2))
    space.cells[40:52, 24:48, :16] = Cell.UNKNOWN
    sightlines, inside = Sightlines(space), in_view(space, camera) & space.free
    sight, eye, points = sightlines.of(camera), camera.venue_from_camera.translation, centres(space)[inside]
    truth = behind(gap, eye, points)
    assert np.array_equal(sight.verified.mask ^ sight.unverified.mask, inside)
    assert (sight.unverified.mask[inside] == truth).mean() > 0.999
    clear, verified = sightlines.clear(eye, points)
    assert clear.all()
    assert (verified != truth).mean() > 0.9999

    outside = Sightlines(replace(space, solid=triangles([]))).of(placed((-2, 3, 2)))
    assert outside.unverified.mask.any()
    assert not outside.verified.mask.any()


def test_survey_coordinates_change_nothing():
    boxes, first = [((4, 2, 0), (4.03, 5, 2))], np.array([2_000_000, 22_000_000, 1600])
    near, far = (Sightlines(room(boxes, (12, 8, 3), start)) for start in ((0, 0, 0), first))
    position = np.array([0.3125, 3.0625, 2.5625])
    here, there = placed(position), placed(position + first / 4)
    assert np.array_equal(near.of(here).verified.mask, far.of(there).verified.mask)
    assert np.abs(near.view(here, 96).astype(int) - far.view(there, 96)).mean() < 0.1


def test_a_sight_is_kept_when_a_camera_is_renamed_but_not_when_its_range_changes():
    sightlines, camera = Sightlines(room(extent=(6, 6, 3))), placed((1, 3, 2))
    assert sightlines.of(camera) is sightlines.of(replace(camera, name="Door", fixed=True))
    assert sightlines.of(replace(camera, range=2.0)).verified.mask.sum() < sightlines.of(camera).verified.mask.sum()


def test_first_hit_gives_metres_and_normals_that_face_back():
    sightlines = Sightlines(room(extent=(6, 6, 3), first=(40, 0, 0)))
    origins, directions = (
        np.array([[11.0, 3, 2], [9, 3, 2], [9, 3, 2]]),
        np.array([[0.0, 0, -5], [1, 0, 0], [-1, 0, 0]]),
    )
    distances, normals = sightlines.first_hit(origins, directions)
    assert distances == pytest.approx([2, 1, np.inf])
    assert normals == pytest.approx(np.array([[0, 0, 1], [-1, 0, 0], [0, 0, 0]]))


def test_the_view_puts_things_where_the_lens_does_and_tints_the_floor():
    camera = placed((1, 3, 2), 0, 0.2, LENSES["round picture"])
    picture = Sightlines(room([((3, 2.5, 0), (3.2, 3.5, 1))], (8, 6, 3))).view(camera, 200).astype(int)
    points = camera.venue_from_camera.inverse().apply(np.array([[3, 3, 0.5], [4.5, 3, 0], [3, 1.5, 0], [8, 1, 2]]))
    x, y = camera.camera.resized(200, 200).project(points).round().astype(int).T
    assert (picture[y, x, 0] > picture[y, x, 2] + 15).tolist() == [False, False, True, False]
    assert picture[y, x].min() > 60
    assert not picture[0, 0].any()


def test_a_camera_close_behind_a_lamp_is_pointed_out_and_one_in_a_corner_is_not():
    sightlines = Sightlines(room([((2.3, 2.8, 2.0), (2.7, 3.2, 2.4))], (8, 6, 3)))
    cameras = [placed((2, 3, 2.3)), placed((0.02, 0.02, 2.95), 0.4, 0.1), placed((1, 3, 2.3))]
    (note,) = summarise(cover(sightlines, cameras, Goals())).notes
    assert "fills the middle of its picture at 0.3 m" in note and sightlines.of(cameras[0]).obstruction
