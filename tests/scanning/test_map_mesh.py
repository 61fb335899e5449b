"""The coarse mesh of a map."""

import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from exact_map import exact_map
from typer.testing import CliRunner

import studio
from studio.cli.map_mesh import commands
from studio.operations.maps import save_map
from studio.scanning.surface import surface
from studio.synthesis.carton import BOUNDS, SIDES


def solid(part):
    made = trimesh.Trimesh(part.vertices, part.faces, process=False)
    assert made.is_watertight
    assert made.is_winding_consistent
    return made


def volume(mapped):
    return solid(studio.map_mesh(mapped).parts[0]).volume / np.prod(SIDES)


def test_it_has_the_shape_and_the_colours_of_the_object():
    mapped = exact_map()
    (part,), view = studio.map_mesh(mapped).parts, mapped.keyframes[3]
    assert 0.95 < volume(mapped) < 1.2
    misses = np.abs((np.abs(part.vertices - BOUNDS.mean(0)) - np.divide(SIDES, 2)).max(1))
    assert np.quantile(misses, 0.9) < 0.004
    assert part.vertices[:, 2].min() == pytest.approx(0, abs=0.003)
    top = part.vertices[:, 2] > SIDES[2] - 0.001
    columns, rows = view.camera.project(view.view_from_object.apply(part.vertices[top])).round().astype(int).T
    assert np.corrcoef(view.picture[rows, columns].ravel(), part.colours[top].ravel())[0, 1] > 0.6
    assert part.colours[part.vertices[:, 2] < 0.003].std(0).min() > 3


def test_masks_that_are_cut_off_or_leak_do_not_spoil_it():
    mapped = exact_map()
    views = [replace(each, mask=each.mask.copy()) for each in mapped.keyframes]
    for each in views[::3]:
        each.mask[:, : len(each.mask) // 2] = False
    views[1].mask[:] = True
    assert volume(replace(mapped, keyframes=tuple(views))) == pytest.approx(volume(mapped), rel=0.06)


def test_the_points_bound_it_where_the_views_turn_little():
    mapped = exact_map()
    views = mapped.keyframes[:2]
    few = replace(mapped, points=mapped.points[: views[-1].points[-1] + 1], keyframes=views)
    assert 0.4 < volume(few) < 1.2


def test_the_surface_of_any_solid_is_closed_and_faces_outward():
    assert solid(surface(np.random.default_rng(0).normal(0.5, 1, (9, 9, 9)))).volume > 0


@pytest.mark.parametrize("name", ["carton.glb", "carton.PLY"])
def test_its_file_loads_back_with_no_unit(tmp_path, name):
    save_map(path := tmp_path / "carton.map", exact_map())
    said = json.loads(CliRunner().invoke(commands, [str(path), "--out", str(tmp_path / name), "--json"]).stdout)
    mesh = studio.load_mesh(tmp_path / name)
    assert mesh.bounds == pytest.approx(np.array(said["bounds"]), abs=1e-6)
    assert mesh.parts[0].colours.mean(0) == pytest.approx(studio.map_mesh(exact_map()).parts[0].colours.mean(0), abs=2)


def test_a_map_with_no_size_and_another_kind_of_file_are_refused(tmp_path):
    with pytest.raises(studio.StudioError, match="--size"):
        studio.map_mesh(replace(exact_map(), scaled=False), tmp_path / "carton.glb")
    with pytest.raises(studio.StudioError, match="must end in"):
        studio.map_mesh(exact_map(), tmp_path / "carton.obj")
    assert not list(tmp_path.iterdir())
