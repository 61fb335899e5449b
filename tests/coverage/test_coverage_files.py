import csv
import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
import trimesh

from studio.coverage.aiming import aimed
from studio.coverage.building import build_space
from studio.coverage.colours import BLIND, MET, METRICS, classes, legend
from studio.coverage.coverage import Coverage, cover
from studio.coverage.exports import export_coverage
from studio.coverage.goals import Goals, Requirement, Zone
from studio.coverage.layout import PlacedCamera
from studio.coverage.report import write_report
from studio.coverage.report_map import Ground
from studio.coverage.sightlines import Sightlines
from studio.coverage.summary import floor_map, percent, summarise
from studio.coverage.venue import Shape, Venue
from studio.formats.plan import Drawing
from studio.geometry.camera import Camera
from studio.runtime.errors import StudioError

EAST, NORTH = 665_000, 5_648_000
MARKUP = '=<b>Gate</b> & <img src="x"/> Вход'


def box(left: float, bottom: float, right: float, top: float) -> tuple[tuple[float, float], ...]:
    return tuple((EAST + x, NORTH + y) for x, y in ((left, bottom), (right, bottom), (right, top), (left, top)))


@pytest.fixture(scope="module")
def found() -> Coverage:
    """A room of 8 × 4 m, whose western end lies behind both cameras."""
    room = box(0, 0, 8, 4)
    venue = Venue("plan", None, shapes=(Shape("wall", (*room, room[0]), 0, 3),))
    cameras = [
        PlacedCamera(name, Camera.centred(500, 1280, 720), aimed([EAST + 3.0004, NORTH + y, 2.5], 0, np.radians(20)))
        for name, y in ((MARKUP, 1), ("会議室 \U0010fffd", 3))
    ]
    goals = Goals((Zone(MARKUP, box(5, 0, 8, 4), Requirement(cameras=2)),))
    return cover(Sightlines(build_space(venue, None)), cameras, goals)


def pdf_text(path: Path) -> str:
    with closing(pypdfium2.PdfDocument(path)) as document:
        return " ".join(" ".join(page.get_textpage().get_text_bounded() for page in document).split())


def test_values_fall_in_the_class_that_names_them() -> None:
    def named(metric: str, *values: float) -> list[str]:
        return [legend(metric, Goals())[place][0] for place in classes(metric, values, Goals())]

    assert named("cameras", 0, 1, 9) == ["No camera", "1", "4 or more"]
    assert named("density", np.nan, 24.9, 62.5) == ["No camera", "Under 25 px/m", "Observe, 62.5 px/m"]
    assert named("angle", np.nan, 0, 0.6) == ["Under two cameras", "Under 15°", "30° or more"]
    assert named("error", np.nan, np.inf, 0.025) == ["Under two cameras", "Over 100 mm", "Up to 25 mm"]


def test_the_npz_and_the_csv_tell_the_same_of_each_voxel(found: Coverage, tmp_path: Path) -> None:
    export_coverage(found, tmp_path / "a.NPZ")
    export_coverage(found, tmp_path / "a.csv")
    with np.load(tmp_path / "a.NPZ") as file, (tmp_path / "a.csv").open(encoding="utf-8-sig") as text:
        arrays, rows = dict(file), list(csv.DictReader(text))
    index = np.array([[row[axis] for axis in "ijk"] for row in rows], int) - arrays["address"]
    centres = np.array([[row[axis] for axis in "xyz"] for row in rows], float)
    np.testing.assert_allclose(centres, arrays["origin"] + (index + 0.5) * arrays["voxel_size"], rtol=0, atol=1e-6)
    np.testing.assert_array_equal(arrays["camera_count"], found.camera_count)
    seen = np.unpackbits(arrays["camera_bits"], axis=1, count=arrays["free"].size, bitorder="little")
    assert arrays["camera_names"].tolist() == [placed.name for placed in found.cameras]
    np.testing.assert_array_equal(seen.reshape(2, *arrays["free"].shape), [each.verified.mask for each in found.sights])
    assert [row["state"] == "free" for row in rows] == arrays["free"][*index.T].tolist()
    assert [int(row["cameras"]) for row in rows] == arrays["camera_count"][*index.T].tolist()
    angles = [float(row["angle_deg"] or "nan") for row in rows]
    np.testing.assert_allclose(angles, np.degrees(arrays["angle"][*index.T]), atol=0.01)
    assert np.mean([int(row["met"]) for row in rows if row["met"]]) == pytest.approx(summarise(found).share)
    assert {row["zone"] for row in rows} == {"", f"'{MARKUP}"}
    with pytest.raises(StudioError, match="must end in"):
        export_coverage(found, tmp_path / "a.xlsx")


@pytest.mark.parametrize("suffix", [".gltf", ".glb"])
def test_gltf_is_y_up_and_keeps_survey_coordinates(found: Coverage, tmp_path: Path, suffix: str) -> None:
    export_coverage(found, path := tmp_path / f"a{suffix}")
    scene, summary = trimesh.load_scene(path), summarise(found)
    placing, name = scene.graph["Requirement: Met"]
    met = scene.geometry[name].copy().apply_transform(placing)
    assert met.area == pytest.approx(summary.area * summary.share)
    assert (met.bounds[0] >= [EAST + 3, 1.5, -NORTH - 4]).all()
    assert (met.bounds[1] <= [EAST + 8, 1.75, -NORTH]).all()
    if suffix == ".gltf":
        tree = json.loads(path.read_text())
        assert len(tree["scenes"]) == len(METRICS)
        group = next(node for node in tree["nodes"] if node["name"] == "Cameras")
        stand = np.reshape(tree["nodes"][group["children"][0]]["matrix"], (4, 4)).T
        np.testing.assert_allclose(stand[:3, 3] + group["translation"], [EAST + 3.0004, 2.5, -NORTH - 1], 0, 1e-6)
        np.testing.assert_allclose(-stand[:3, 2], [np.cos(np.radians(20)), -np.sin(np.radians(20)), 0], atol=1e-9)


def test_the_report_gives_the_figures_and_prints_names_as_typed(found: Coverage, tmp_path: Path) -> None:
    summary, alone = summarise(found), summarise(replace(found, cameras=found.cameras[:1], sights=found.sights[:1]))
    write_report(tmp_path / "a.pdf", found, title="Hall " * 200, layout_name="W" * 500, others=[("Cheap", alone)])
    text = pdf_text(tmp_path / "a.pdf")
    cost = (summary.zones[0].share - alone.zones[0].share) * summary.zones[0].area
    for words in (percent(summary.share), percent(alone.share), summary.zones[0].definition, "Cheap", f"1 · {MARKUP}"):
        assert words in text
    assert f"{MARKUP}: {cost:.1f} m²" in text
    assert "Cameras 2 1" in text
    assert "2.50 m above the floor. Pan 0°, tilt 20°" in text
    assert "[U+10FFFD]" in text and "no font was installed" in text
    assert "会議室" in text or "[U+4F1A]" in text


@pytest.mark.parametrize("goals", [Goals(), Goals(requirement=None)])
def test_a_report_needs_neither_cameras_nor_floor(found: Coverage, tmp_path: Path, goals: Goals) -> None:
    write_report(tmp_path / "a.pdf", Coverage(found.space, (), goals, ()), title="", layout_name="Empty")
    assert summarise(replace(found, goals=goals)).definition in pdf_text(tmp_path / "a.pdf")


def test_a_map_lays_the_floor_and_the_drawing_where_they_belong(found: Coverage) -> None:
    pixels = np.full((40, 80, 3), 255, np.uint8)
    pixels[8:12, 68:72] = 0
    bounds = ((EAST * 10, NORTH * 10), (EAST * 10 + 80, NORTH * 10 + 40))
    ground = Ground(found, floor_map(found), Drawing(pixels, bounds, 0.1))
    northern = found.space.centre(ground.indices + found.space.first)[:, 1:2] > NORTH + 2
    picture = ground.picture(np.where(northern, MET, BLIND).astype(np.uint8), 200, inked=True)

    def colour(x: float, y: float) -> np.ndarray:
        across, up = ((EAST + x, NORTH + y) - ground.bounds[0]) / np.ptp(ground.bounds, axis=0)
        return picture[int((1 - up) * picture.shape[0]), int(across * picture.shape[1])]

    np.testing.assert_allclose([colour(1, 2.05), colour(7, 1.95), colour(6.7, 3)], [MET, BLIND, MET], atol=1)
    assert colour(6.9, 3).sum() < sum(MET) / 2
