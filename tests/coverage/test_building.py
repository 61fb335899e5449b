"""Meshes, plans and scans as voxels."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from studio.coverage.aiming import aimed_at
from studio.coverage.block import MOST_VOXELS, Block, check_grid
from studio.coverage.building import build_space
from studio.coverage.layout import PlacedCamera
from studio.coverage.paint import PLAIN
from studio.coverage.preview import preview
from studio.coverage.raster import touched
from studio.coverage.rays import Surface
from studio.coverage.sightlines import Sightlines
from studio.coverage.source import load_source, venue_from_file
from studio.coverage.space import Cell
from studio.coverage.survey import survey
from studio.coverage.venue import Shape, Venue
from studio.formats.cloud import Cloud, write_cloud
from studio.formats.units import UnitNeeded
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.runtime.errors import StudioError
from studio.synthesis.venues import sampled

SURVEYED = np.array([690_000.0, 5_400_000.0, 300.0])


def box(low, high, without=()):
    """`without` names sides, such as "+z"."""
    made = trimesh.creation.box(bounds=np.array([low, high], float))
    sides = [f"{'-+'[int(normal.sum() > 0)]}{'xyz'[np.abs(normal).argmax()]}" for normal in made.face_normals]
    return Part(np.array(made.vertices), np.array(made.faces)[~np.isin(sides, without)])


def quad(*corners):
    return Part(np.array(corners, float), np.array([[0, 1, 2], [0, 2, 3]]))


def level(x0, y0, x1, y1, z=0.0):
    return quad((x0, y0, z), (x1, y0, z), (x1, y1, z), (x0, y1, z))


def wall(x0, y0, x1, y1, bottom=0.0, top=3.0):
    return quad((x0, y0, bottom), (x1, y1, bottom), (x1, y1, top), (x0, y0, top))


def rectangle(x0, y0, x1, y1):
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def turn(degrees, axis="z"):
    return Rotation.from_euler(axis, degrees, degrees=True).as_matrix()


def built(*parts, **settings):
    return build_space(Venue("mesh", None, **settings), Mesh(parts))


def scanned(points, offset=(0, 0, 0), **settings):
    return build_space(Venue("cloud", None, **settings), Cloud(points.astype(np.float32), np.array(offset, float)))


def scan_of(*parts, spacing=0.08):
    return sampled(Mesh(parts), spacing)


def cell(space, *point):
    return space.cell_at(np.array(point, float))


def floor_at(space, x, y):
    return space.floor[tuple((space.address(np.array([x, y, 0])) - space.first)[:2])]


def area(space):
    return np.isfinite(space.floor).sum() * space.size**2


def blocked(space, starts, ends):
    starts, ends = np.broadcast_arrays(np.atleast_2d(starts).astype(float), np.atleast_2d(ends))
    return Surface(space.solid).blocks(starts - space.origin, ends - starts)


SHELL = box((0, 0, 0), (10, 8, 3))
PARTITION = (wall(5, 0, 5, 3.6), wall(5, 4.4, 5, 8), wall(5, 3.6, 5, 4.4, bottom=2))
"""With a door of 0.8 m."""


def test_a_triangle_touches_the_voxels_that_its_points_lie_in():
    generator, block = np.random.default_rng(0), Block(1.0, np.zeros(3, int), (6, 6, 6))
    for corners in generator.uniform(0, 6, (10, 3, 3)):
        expected = np.zeros(block.shape, bool)
        expected[tuple((generator.dirichlet([0.5] * 3, 60_000) @ corners).astype(int).T)] = True
        found = touched(block, corners[None])
        assert (expected & ~found).sum() <= 1 and (found & ~expected).sum() <= 3


@pytest.mark.parametrize("size", [0.1, 0.25, 1.0])
def test_faces_on_voxel_borders_occupy_neither_side(size):
    space = built(SHELL, voxel_size=size)
    assert space.free.all() and space.cells.size == round(240 / size**3)
    assert (space.floor == 0).all() and (space.ceiling == 3).all()


def test_the_notes_of_a_mesh_reach_its_survey_and_its_space(tmp_path):
    room = trimesh.creation.box([4, 3, 3]).export(file_type="obj")
    (tmp_path / "room.obj").write_text(f"mtllib gone.mtl\n{room}")
    source = load_source(venue := Venue("mesh", tmp_path / "room.obj", unit="m", voxel_size=0.25))
    assert all("'gone.mtl' is missing" in each.notes[0] for each in (survey(source), build_space(venue, source)))


def test_survey_coordinates_keep_their_addresses_through_a_crop():
    shell = replace(SHELL, vertices=SHELL.vertices + SURVEYED + 0.01)
    whole, part = built(shell), built(shell, crop=(tuple(SURVEYED + np.array([2, 2, -1])), tuple(SURVEYED + 6)))
    assert whole.first.tolist() == [2_760_000, 21_600_000, 1200] and (part.first - whole.first).tolist() == [8, 8, 0]
    assert np.allclose(whole.solid.vertices.min(0), 0.01, atol=1e-6)
    assert area(part) == 16 and np.ptp(part.solid.vertices[:, 0]) == pytest.approx(4)


@pytest.mark.parametrize("without", [(), ("-z",)])
def test_a_block_is_occupied_and_a_table_is_no_floor(without):
    space = built(SHELL, box((1, 1, 0), (4, 4, 2.5), without), box((6, 2, 0.7), (8, 3, 0.74)))
    assert cell(space, 2.5, 2.5, 1.5) == Cell.OCCUPIED and cell(space, 2.5, 2.5, 2.8) == Cell.FREE
    assert floor_at(space, 7, 2.5) == 0 and cell(space, 7, 2.5, 0.3) == Cell.FREE
    assert area(space) == 80 - 9


def test_the_cavity_between_two_skins_is_occupied():
    space = built(SHELL, box((-0.5, -0.5, -0.5), (10.5, 8.5, 3.5)))
    assert space.free.sum() == 40 * 32 * 12 and area(space) == 80
    assert cell(space, -0.3, 4, 1.5) == Cell.OCCUPIED


@pytest.mark.parametrize("roof", [(), (level(-0.5, -0.5, 10.5, 8.5, 3),)])
def test_ground_outside_an_open_door_is_unknown(roof):
    walls = wall(0, 0, 4, 0), wall(6, 0, 10, 0), wall(10, 0, 10, 8), wall(10, 8, 0, 8), wall(0, 8, 0, 0)
    space = built(level(-1.5, -1.5, 11.5, 9.5), *walls, *roof)
    assert area(space) == pytest.approx(80, abs=1) and cell(space, 5, -1, 1) == Cell.UNKNOWN


def test_rooms_with_no_door_between_them_are_both_free():
    assert built(SHELL, wall(3, 0, 3, 8)).free.all()
    assert built(box((0, 0, 0), (4, 8, 3)), box((4, 0, 0), (10, 8, 3))).free.all()


def test_air_over_a_pitched_roof_is_unknown():
    roof = quad((0, 0, 3), (10, 0, 3), (10, 4, 6), (0, 4, 6)), quad((0, 8, 3), (10, 8, 3), (10, 4, 6), (0, 4, 6))
    space = built(box((0, 0, 0), (10, 8, 3), ("+z",)), *roof)
    assert cell(space, 5, 4, 5) == Cell.FREE and cell(space, 5, 0.5, 5) == Cell.UNKNOWN
    assert area(space) == 80 and np.nanmax(space.ceiling) > 5.8


def test_a_bare_floor_gets_air_and_bare_walls_get_a_floor():
    space = built(level(0, 0, 10, 8), box((1, 1, 0), (2, 2, 1)))
    assert area(space) == 79 and space.layer(1.5)[1].sum() == 79 * 16 and np.isnan(space.ceiling).all()
    space = built(box((0, 0, 0), (10, 8, 3), ("-z",)))
    assert area(space) == 80 and "no floor" in space.notes[0]


def test_stairs_a_ramp_and_a_stage_are_floor():
    steps = [box((1 + 0.3 * i, 1, 0), (1.3 + 0.3 * i, 2, 0.18 * (i + 1))) for i in range(6)]
    ramp = quad((1, 5, 0), (5, 5, 0.8), (5, 7, 0.8), (1, 7, 0))
    space = built(box((0, 0, 0), (12, 8, 5)), *steps, ramp, box((8, 1, 0), (12, 7, 1)))
    assert floor_at(space, 2.6, 1.5) == pytest.approx(1.08) and floor_at(space, 10, 4) == 1
    assert floor_at(space, 4.6, 6) == pytest.approx(0.725, abs=1e-3) and area(space) == 96


def test_the_floor_level_picks_a_storey():
    parts = box((0, 0, 0), (10, 8, 6.25)), box((0, 0, 3), (10, 8, 3.25))
    for make in (lambda **given: built(*parts, **given), lambda **given: scanned(scan_of(*parts), **given)):
        lower, upper = make(), make(floor_level=3.4)
        assert [cell(space, 5, 4, z) for space in (lower, upper) for z in (1.5, 4.5)] == [1, 0, 0, 1]
        assert floor_at(upper, 5, 4) == pytest.approx(3.25, abs=0.03) and "floors at" in " ".join(lower.notes)
    with pytest.raises(StudioError, match="no floor near"):
        built(*parts, floor_level=20)


def test_shapes_cut_and_add_in_their_order():
    door, booth = Shape("erase", rectangle(4.5, 3, 5.5, 4), 0, 2), Shape("obstacle", rectangle(1, 1, 2, 2), 0, 2)
    parts = SHELL, box((4.75, 0, 0), (5.25, 8, 3))
    before, after = built(*parts), built(*parts, shapes=(door, booth))
    assert blocked(before, (3, 3.5, 1), (7, 3.5, 1)).all()
    assert blocked(after, (3, 3.5, 1), [(7, 3.5, 1), (7, 5.5, 1), (0.5, 0.5, 1), (7, 3.5, -1.01)]).tolist() == [
        0,
        1,
        1,
        1,
    ]
    assert cell(after, 5, 3.5, 1) == Cell.FREE and cell(after, 5, 3.5, 2.5) == cell(after, 1.5, 1.5, 1) == Cell.OCCUPIED
    assert area(after) == area(before) + 0.5 - 1
    gone = built(SHELL, shapes=(booth, replace(booth, kind="erase")))
    assert gone.free.all() and area(gone) == 80 and not blocked(gone, (1.5, 1.4, 2.5), (1.5, 1.4, 0.5)).any()


def test_a_plan_s_floor_is_what_its_walls_enclose_despite_a_doorway():
    outline = ((6, 0), (12, 0), (12, 5), (6, 5), (6, 10), (0, 10), (0, 0), (4, 0))
    space = build_space(Venue("plan", None, shapes=(Shape("wall", outline, 0, 3),), voxel_size=0.1), None)
    assert area(space) == pytest.approx(90 - 4.2, abs=1)
    assert cell(space, 6.4, 5.4, 1) == Cell.UNKNOWN and cell(space, 5, 0.4, 1) == Cell.FREE
    assert blocked(space, (5, 2, 1), [(5, -1, 1), (-1, 2, 1), (5, 2.1, 4)]).tolist() == [0, 1, 1]


def test_a_drawn_floor_may_be_concave_or_cross_itself():
    for outline, expected in (
        (((0, 0), (8, 0), (8, 2), (2, 2), (2, 8), (0, 8)), 28),
        (((0, 0), (8, 8), (0, 8), (8, 0)), 32),
    ):
        space = build_space(Venue("plan", None, shapes=(Shape("floor", outline, 0, 3),)), None)
        assert area(space) == pytest.approx(expected, abs=0.5)
    assert area(built(SHELL, shapes=(Shape("floor", rectangle(10, 0, 12, 8), 0, 3),))) == 96


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "no floor yet"),
        ({"shapes": (Shape("wall", ((0, 0), (5, 0)), 0, 3),)}, "no floor yet"),
        ({"shapes": (Shape("obstacle", ((0, 0), (5, 0)), 0, 3),)}, "no area"),
        ({"shapes": (Shape("floor", rectangle(0, 0, 5, np.nan), 0, 3),)}, "finite"),
        ({"shapes": (Shape("floor", rectangle(0, 0, 5, 5), 0, 3),), "voxel_size": 0}, "above zero"),
        ({"shapes": (Shape("floor", rectangle(0, 0, 5e4, 5e4), 0, 3),)}, "check the unit"),
    ],
)
def test_a_plan_that_gives_no_space_is_refused(settings, message):
    with pytest.raises(StudioError, match=message):
        build_space(Venue("plan", None, **settings), None)


def test_too_fine_a_grid_is_refused_with_a_size_that_fits():
    with pytest.raises(StudioError, match=rf"limit is {MOST_VOXELS:,}. A voxel size of 0.02 m"):
        built(SHELL, voxel_size=1e-4)
    check_grid(np.array([10, 8, 3]), 0.02)


def random_scan(part, spacing, generator):
    surface = trimesh.Trimesh(part.vertices, part.faces)
    return trimesh.sample.sample_surface(surface, int(surface.area / spacing**2), seed=generator.integers(99))[0]


@pytest.mark.parametrize(
    ("random", "degrees", "size"), [(0, 0, 0.25), (0, 30, 0.05), (1, 0, 0.1), (1, 30, 0.25), (1, 45, 0.5)]
)
def test_a_sealed_room_lets_no_ray_in_and_has_no_air_outside(random, degrees, size):
    generator, room = np.random.default_rng(degrees), box((0, 0, 0), (6, 5, 3))
    points = random_scan(room, 0.08, generator) if random else scan_of(room)
    space = scanned(points @ turn(degrees).T, voxel_size=size)
    centres = space.centre(np.argwhere(space.free) + space.first)
    assert (np.abs(centres @ turn(degrees) - (3, 2.5, 1.5)) < (3, 2.5, 1.5)).all()
    assert len(centres) * size**3 >= np.prod(np.array([6, 5, 3]) - 2 * max(size, 0.15))
    starts = centres[generator.integers(len(centres), size=100_000)]
    directions = generator.normal(size=starts.shape)
    assert blocked(space, starts, starts + 20 * directions / np.linalg.norm(directions, axis=1)[:, None]).all()


@pytest.mark.parametrize("degrees", [0, 30, 45])
def test_a_scanned_door_stays_open(degrees):
    space = scanned(scan_of(SHELL, *PARTITION) @ turn(degrees).T, voxel_size=0.5)
    starts = np.array([(3, y, 1.2) for y in (3.4, 3.85, 4, 4.15, 4.6)])
    assert blocked(space, starts @ turn(degrees).T, (starts + np.array([4, 0, 0])) @ turn(degrees).T).tolist() == [
        1,
        0,
        0,
        0,
        1,
    ]


def test_a_sparse_wall_in_a_dense_scan_stops_rays():
    space = scanned(np.vstack([scan_of(SHELL, spacing=0.05), scan_of(wall(5, 0, 5, 8), spacing=0.22)]) @ turn(20).T)
    ends = np.random.default_rng(0).uniform((7, 0.5, 0.5), (9, 7.5, 2.5), (5000, 3))
    assert blocked(space, turn(20) @ (3, 4, 1.5), ends @ turn(20).T).all()


def test_a_tilted_surveyed_scan_with_strays_and_a_street_behind_its_windows():
    strays = np.random.default_rng(0).uniform(-300, 300, (50, 3))
    points = np.vstack([scan_of(SHELL, level(11, 2, 14, 6)) @ turn(2, "y").T, strays])
    space = scanned(points, SURVEYED)
    assert space.cells.shape[0] < 60 and "stray" in space.notes[0] and "tilted by 2.0°" in space.notes[1]
    assert floor_at(space, *(SURVEYED[:2] + np.array([9.1, 4]))) == pytest.approx(300 - 0.319, abs=0.03)
    assert 70 < area(space) <= 80 and cell(space, *(SURVEYED + np.array([12.5, 4, 1]))) == Cell.UNKNOWN


def test_the_half_of_a_room_that_was_not_scanned_is_unknown():
    points = scan_of(box((0, 0, 0), (10, 8, 3), ("+x", "+z")), wall(16, 0, 16, 8))
    space = scanned(points)
    assert cell(space, 5, 4, 1.5) == Cell.FREE and cell(space, 13, 4, 1.5) == Cell.UNKNOWN
    assert Surface(space.unscanned).blocks(np.array([[5, 4, 1.4]]) - space.origin, np.array([[8.0, 0, 0]])).all()
    assert np.isnan(space.ceiling).all() and "no ceiling" in space.notes[0]


def test_scanned_furniture_is_no_floor_and_can_be_erased():
    block, stage = box((1, 1, 0), (3, 3, 2.2)), box((6, 1, 0), (10, 7, 0.8), ("-z",))
    points = scan_of(box((0, 0, 0), (10, 8, 4)), block, stage, level(1, 5, 3, 6, 0.75))
    space = scanned(points)
    assert cell(space, 2, 2, 1.5) == Cell.OCCUPIED and np.isnan(floor_at(space, 2, 2))
    assert [floor_at(space, 2, 5.5), floor_at(space, 8, 4)] == pytest.approx([0, 0.8], abs=0.03)
    space = scanned(points, shapes=(Shape("erase", rectangle(0.7, 0.7, 3.3, 3.3), 0, 2.6),))
    assert cell(space, 2, 2, 1.5) == Cell.FREE and floor_at(space, 2, 2) == pytest.approx(0, abs=0.03)
    assert blocked(space, (2, 2, 1.5), [(4, 4, 1.5), (2, 2.1, -1)]).tolist() == [0, 1]


@pytest.mark.parametrize("points", [np.zeros((1, 3)), np.zeros((500, 3)), np.linspace((0, 0, 0), (9, 0, 0), 500)])
def test_points_that_form_no_surface_are_refused(points):
    survey(Cloud(points.astype(np.float32), np.zeros(3)))
    with pytest.raises(StudioError):
        scanned(points)


@pytest.mark.parametrize(("unit", "factor", "up"), [("m", 1, "z"), ("mm", 1000, "y"), ("cm", 100, "x")])
def test_a_survey_finds_unit_up_and_floor(unit, factor, up):
    parts = box((0, 0, 1), (10, 8, 4)), level(1, 1, 3, 2, 1.75)
    mesh = Mesh(tuple(replace(part, vertices=part.vertices @ venue_from_file(up) * factor) for part in parts))
    for source in (mesh, Cloud(sampled(mesh, 0.1 * factor).astype(np.float32), np.zeros(3))):
        found = survey(source)
        assert (found.unit, found.up, found.up_sure) == (unit, up, True)
        assert [found.floor, found.ceiling] == pytest.approx([1, 4], abs=0.02)


def test_a_survey_says_when_it_cannot_tell():
    found = survey(Mesh((box((0, 0, 0), (12, 12, 12)),)))
    assert not found.up_sure and not found.unit_sure


def test_a_file_is_turned_scaled_and_previewed_with_its_shapes(tmp_path):
    write_cloud(path := tmp_path / "room.ply", scan_of(SHELL, spacing=0.2) @ venue_from_file("y") * 100)
    with pytest.raises(UnitNeeded):
        load_source(Venue("cloud", path))
    shapes = Shape("erase", rectangle(-1, -1, 5, 9), -1, 4), Shape("obstacle", rectangle(6, 1, 7, 2), 0, 1)
    venue = Venue("cloud", path, "cm", "y", shapes=shapes)
    assert np.allclose(load_source(venue).bounds, [(0, 0, 0), (10, 8, 3)], atol=1e-4)
    shown = preview(venue, load_source(venue))
    assert 5 < (shown.points + shown.origin)[:, 0].min() < 5.3 and len(shown.triangles.faces) == 12


def test_an_erasure_takes_the_floor_only_if_it_goes_well_below_it():
    shallow, deep = (built(SHELL, shapes=(Shape("erase", rectangle(0, 0, 2, 8), z, 2),)) for z in (-0.1, -1))
    assert area(shallow) == 80 and blocked(shallow, (1, 4, 1), (1, 4, -1)).all()
    assert area(deep) == 64 and cell(deep, 1, 4, 1) == Cell.UNKNOWN and not blocked(deep, (1, 4, 1), (1, 4, -1)).any()


def test_a_scanned_room_far_from_other_things_stays_a_room():
    space = scanned(scan_of(box((0, 0, 0), (4, 4, 3)), wall(15, -6, 15, 10), spacing=0.1))
    assert cell(space, 2, 2, 1.5) == Cell.FREE and 13 < area(space) <= 16


def test_a_scan_too_large_for_any_voxel_size_is_refused():
    with pytest.raises(StudioError, match="at any voxel size"):
        scanned(scan_of(SHELL, spacing=0.2) * 100, voxel_size=10)


def test_a_scan_that_is_upside_down_is_doubted():
    points = scan_of(SHELL, *(box((x, 2, 0), (x + 1, 6, 1.2)) for x in (2, 5, 8)), spacing=0.15).astype(np.float32)
    assert [survey(Cloud(points * sign, np.zeros(3))).up_sure for sign in (1, -1)] == [True, False]


def test_no_air_is_added_above_a_crop():
    assert scanned(scan_of(SHELL, spacing=0.15), crop=((0, 0, -1), (10, 8, 2))).cells.shape[2] == 8


@pytest.mark.parametrize("height", [2, 3])
def test_a_house_on_wide_ground_has_air_only_inside(height):
    parts = level(-4, -4, 10, 9), box((0, 0, 0), (6, 5, height), ("-z", "+x")), wall(9, 8, 9, 8.5, top=5)
    parts += wall(6, 0, 6, 2, top=height), wall(6, 3, 6, 5, top=height)
    for space in (built(*parts), scanned(scan_of(*parts, spacing=0.1))):
        assert 26 < area(space) < 32
        assert [cell(space, 3, 2, 1), cell(space, 3, 2, 4), cell(space, -2, 2, 1)] == [1, 0, 0]


def test_a_mesh_keeps_its_colours_through_a_crop_and_shapes():
    red = replace(wall(7, 0, 7, 3), colours=np.full((4, 3), (200, 0, 0), np.uint8))
    blue = replace(wall(7, 3, 7, 6), uv=np.zeros((4, 2)), texture=np.full((2, 2, 3), (0, 0, 200), np.uint8))
    mesh = Mesh((box((0, 0, 0), (8, 6, 3)), red, blue))
    shapes = Shape("erase", rectangle(6.5, 2.5, 7.5, 3.5), 0, 2), Shape("obstacle", rectangle(1, 1, 2, 2), 0, 1)
    venue = Venue("mesh", None, crop=((-1, 0.5, -1), (9, 7, 4)), shapes=shapes)
    assert set(map(tuple, preview(venue, mesh).triangles.colours.tolist())) == {(200, 0, 0), (0, 0, 200), PLAIN}
    camera = PlacedCamera("", Camera.centred(32, 64, 48), aimed_at((4, 3, 1.5), (7, 3, 1.5)))
    left, middle, right = Sightlines(build_space(venue, mesh)).view(camera, 64)[24, [14, 32, 50]].astype(int)
    assert left[2] > left[0] + 80 and right[0] > right[2] + 80 and np.ptp(middle) < 20
    assert preview(venue, Mesh((red,))).triangles.colours is None
