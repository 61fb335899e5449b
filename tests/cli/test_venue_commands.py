import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import studio
from studio.formats.cloud import write_cloud
from studio.formats.mesh import write_mesh
from studio.formats.pairs import write_pairs
from studio.operations.venues import layouts_of, venue_of
from studio.synthesis.venues import hall, hall_cameras, museum, sampled

SQUARE = [[1, 1], [5, 1], [5, 5], [1, 5]]
LENS = studio.Camera.centred(500, 640, 480)
TRUTH = studio.aimed((500_001, 5_400_002, 3), 0.6, 0.4)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venue")
    sample = studio.make_sample_venue(folder)
    studio.save_cameras(folder / "three.json", sample.layout)
    studio.save_cameras(folder / "one.json", sample.layout.cameras[:1])
    studio.store_site(folder / "site.studio", studio.Site("Museum", sample.venue, sample.goals), [sample.layout])
    Image.new("RGB", (640, 480), "white").save(folder / "photo.png")
    return folder


@pytest.fixture
def run(made, tmp_path, command):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)

    def run(line, settings=None, as_json=True):
        (tmp_path / "settings.json").write_text(json.dumps(settings))
        return command(line + " --json" * as_json + " --settings settings.json" * (settings is not None))

    return run


def pairs_for(count, flat=False):
    generator = np.random.default_rng(1)
    pixels = generator.uniform(20, [620, 460], (count, 2))
    points = TRUTH.apply(LENS.rays(pixels) * (4 if flat else generator.uniform(2, 9, (count, 1))))
    noisy = pixels + generator.normal(0, 0.5, pixels.shape)
    return [studio.PointPair(tuple(point), tuple(pixel)) for point, pixel in zip(points, noisy, strict=True)]


def test_the_npz_agrees_with_the_json_and_with_a_queried_voxel(run):
    result = run("coverage museum.glb --cameras three.json --voxel 0.25 --out a.npz --at 2,3,1.5 --address 8,12,6")
    with np.load("a.npz") as saved:
        free, count = saved["free"], saved["camera_count"]
        index = ((np.array([2, 3, 1.5]) - saved["origin"]) / saved["voxel_size"]).astype(int)
    assert result["free_voxels"] == free.sum()
    assert result["covered_fraction"] == pytest.approx((count[free] > 0).mean())
    assert result["voxels"][0] == result["voxels"][1]
    assert len(result["voxels"][0]["seen_by"]) == count[*index] == 2


def test_layouts_are_compared_and_the_text_leads_with_the_zones(run, tmp_path):
    text = run("coverage site.studio --cameras one.json --cameras three.json --view Entrance=v.png", as_json=False)
    assert text.startswith("Gallery: ") and "1.5 m above the floor" in text.splitlines()[1]
    assert studio.load_photo(tmp_path / "v.png").pixels.shape == (720, 1280, 3)
    one, three = run("coverage site.studio --cameras one.json --cameras three.json")["layouts"]
    assert (one["camera_total"], three["camera_total"]) == (1, 3)
    assert (one["name"], one["zones"][1]["share"]) == ("one", 0) and three["zones"][1]["share"] > 0.9


def test_options_win_over_settings_and_all_is_stored(run):
    zone = {"name": "Till", "outline": SQUARE, "requirement": {"cameras": 2, "level": "fine", "angle": 90}}
    settings = {"levels": {"Fine": 90}, "height": 1, "requirement": {"cameras": 3, "density": 7}, "zones": [zone]}
    result = run("coverage museum.glb --cameras three.json --min-cameras 2 --height 2 --project new.studio", settings)
    goals = venue_of(studio.read_document("new.studio")).goals
    assert (goals.height, goals.requirement) == (2, studio.Requirement(2, 7))
    assert goals.zones[0].requirement == studio.Requirement(2, 90, np.pi / 2)
    assert run("coverage new.studio")["zones"] == result["zones"]


def test_a_plan_takes_its_scale_and_walls_from_the_settings(run):
    wall = {"kind": "wall", "outline": [*SQUARE, SQUARE[0]], "bottom": 0, "top": 3}
    with pytest.raises(studio.StudioError, match="does not state its scale"):
        run("coverage photo.png --cameras one.json", {"shapes": [wall]})
    ruler = {"start": [0, 0], "end": [300, 400], "metres": 5}
    result = run(
        "coverage photo.png --cameras one.json --project p.studio", {"shapes": [wall], "plan": {"ruler": ruler}}
    )
    assert venue_of(studio.read_document("p.studio")).venue.plan_scale == 0.01
    assert 11 < result["area"] < 16 and result["share"] == 0
    assert studio.open_site("p.studio").drawing.scale == 0.01


def test_an_unlikely_unit_or_up_axis_stops_it(run, tmp_path):
    points = sampled(museum(), 0.15)
    for name, values in (("m", points), ("mm", points * 1000), ("y", points[:, [0, 2, 1]] * [1, 1, -1])):
        write_cloud(tmp_path / f"{name}.ply", values)
    assert studio.load_venue("m.ply").unit == "m"
    with pytest.raises(studio.StudioError, match="give --unit mm"):
        run("coverage mm.ply --cameras one.json")
    with pytest.raises(studio.StudioError, match="--up=y"):
        run("coverage y.ply --cameras one.json")
    write_mesh(tmp_path / "z.glb", museum())
    assert (studio.load_venue("museum.glb").up, studio.load_venue("z.glb").up) == ("y", "z")
    assert run("survey mm.ply")["unit"] == "mm"


@pytest.mark.parametrize(
    ("line", "settings", "cause"),
    [
        ("site.studio --out a.txt", None, "must end in one of .csv"),
        ("site.studio --out museum.glb", None, "also uses that file"),
        ("site.studio --view Nobody=a.png", None, "no camera 'Nobody'"),
        ("site.studio --layout Other", None, "no layout 'Other'"),
        ("site.studio --density sharp", None, "'sharp' is not a level"),
        ("site.studio --voxel 0.001", None, "voxels"),
        ("site.studio --address 1,2,3.5", None, "whole numbers"),
        ("museum.glb", None, "--cameras"),
        ("museum.glb --cameras one.json --project site.studio", None, "another venue"),
        ("site.studio", {"zone": []}, "settings.json: zone"),
        ("site.studio", {"zones": [{"name": "A", "outline": SQUARE[:2]}]}, "zones, item 1, outline"),
        ("site.studio", {"plan": {"scale": 1}}, "takes no plan settings"),
    ],
)
def test_mistakes_are_named(run, line, settings, cause):
    with pytest.raises(studio.StudioError, match=cause):
        run(f"coverage {line}", settings)


def test_suggested_cameras_give_what_was_promised(run):
    mounts = {"mounts": [{"name": "Pole", "outline": [[12, 2]], "z": 3}]}
    result = run(
        "suggest site.studio --voxel 0.5 --count 1 --keep one.json --lens 1920x1080:100 --out new.json", mounts
    )
    assert [camera["name"] for camera in result["cameras"]] == ["Entrance", "Camera 2"]
    shares = [
        each["share"]
        for each in run("coverage site.studio --voxel 0.5 --cameras new.json --cameras one.json")["layouts"]
    ]
    assert shares[0] == result["share"] > shares[1]


@pytest.mark.parametrize("lens", ["--focal 500", ""])
def test_pairs_place_a_camera_in_survey_coordinates(run, tmp_path, lens):
    write_pairs(tmp_path / "pairs.csv", pairs_for(20))
    line = f"place photo.png --pairs pairs.csv {lens} --out one.json --project site.studio"
    result = run(line)
    assert np.linalg.norm(result["position"] - TRUTH.translation) < 3 * result["position_sigma"] < 0.3
    assert [each.name for each in studio.load_layout("one.json").cameras] == ["Entrance", "photo"]
    assert layouts_of(studio.read_document("site.studio"))[0].layout.cameras[-1].fixed
    with pytest.raises(studio.StudioError, match="called 'photo' already"):
        run(line)


def test_pairs_that_cannot_tell_are_refused(made):
    pairs = pairs_for(8)
    pairs[2] = pairs[2]._replace(pixel=pairs[5].pixel)
    with pytest.raises(studio.StudioError, match="Pair 3 does not agree"):
        studio.place_by_pairs(made / "photo.png", pairs, camera=LENS)
    with pytest.raises(studio.StudioError, match="not determined"):
        studio.place_by_pairs(made / "photo.png", pairs_for(12, flat=True))


def test_an_object_places_a_camera(run, sample):
    marks = f"--mesh {sample.mesh} --mask {sample.mask} --camera {sample.camera}"
    result = run(f"place {sample.photo} {marks} --position 4,3.5,0.9 --angles 0,0,90")
    x, y, z = studio.camera_centre(sample.camera_from_object)
    assert result["position"] == pytest.approx([4 - y, 3.5 + x, 0.9 + z], abs=0.01)
    assert (
        np.linalg.norm(np.subtract(result["position"], [4 - y, 3.5 + x, 0.9 + z])) < 3 * result["position_sigma"] < 0.03
    )


def test_a_mesh_in_memory_is_a_venue():
    cameras = [studio.PlacedCamera(str(index), *pair) for index, pair in enumerate(hall_cameras(4, 20, 14, 4))]
    found = studio.cover_venue(hall(20, 14, 4), cameras, voxel=0.5)
    assert len(studio.query_voxel(found, point=(14, 1, 3)).seen_by) > 0
    assert studio.query_voxel(found, point=(4.1, 4.1, 1.5)).seen_by == ()


def test_a_moved_venue_is_missed_and_relinked(run, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    with studio.open_project("site.studio") as project:
        project.copy_to(tmp_path / "elsewhere" / "copy.studio")
    status = run("status elsewhere/copy.studio")
    assert (status["missing"], status["venue"]["layouts"]) == ([], {"First plan": 3})
    shutil.move("museum.glb", "elsewhere")
    assert run("status site.studio")["missing"] == [str(tmp_path / "museum.glb")]
    assert run("relink site.studio")["relinked"] == 1
    assert run("merge elsewhere/copy.studio site.studio") == {"added": 0, "updated": 0, "conflicts": []}


@pytest.mark.parametrize("voxel", [0.25, 0.5])
def test_two_copies_end_with_one_venue(run, voxel):
    ours = replace(studio.open_site("site.studio"), project=None)
    (first,) = ours.layouts
    studio.store_site("a.studio", ours, [first, studio.Layout("Both")])
    theirs = [first, studio.Layout("Both", first.cameras), studio.Layout("Theirs")]
    studio.store_site("b.studio", studio.open_site(ours, voxel=voxel), theirs)
    conflicts = run("merge a.studio b.studio --theirs")["conflicts"]
    document = studio.read_document("a.studio")
    assert len(conflicts) == 1 + (voxel == 0.5) and "layout Both" in conflicts[-1]
    assert [record.venue.voxel_size for record in document.venues.values()] == [voxel]
    assert {record.layout for record in layouts_of(document)} == set(theirs) and len(document.layouts) == 3
    assert run("merge a.studio b.studio") == {"added": 0, "updated": 0, "conflicts": []}
    run("merge b.studio a.studio")
    assert (len((back := studio.read_document("b.studio")).venues), len(back.layouts)) == (1, 3)
