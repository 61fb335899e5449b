import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

import studio
from studio.cli.evidence import Evidence
from studio.formats.pairs import write_pairs
from studio.formats.shots import placement
from studio.geometry.arrays import normalised
from studio.geometry.pose import about_centre, looking_along
from studio.operations.calibrating import is_current
from studio.operations.calibration_pictures import BOUNDS
from studio.operations.strokes import AXES
from studio.project.project import Edit
from studio.project.records import TargetRecord
from studio.synthesis.boards import photograph_board

BOARD = studio.Board(7, 4, 0.03)
CAMERA = studio.Camera(420, 420, 241, 178, 480, 360, (-0.1,))
VIEWS = {"a": (0.5, -0.7, 0.8), "b": (-0.6, 0.3, 1), "flat": (0, 0, 1)}
POSES = {
    name: about_centre(looking_along(normalised(np.array(way, float))), np.array([0, 0, 0.34]), BOARD.corners.mean(0))
    for name, way in VIEWS.items()
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, generator = tmp_path_factory.mktemp("calibration"), np.random.default_rng(0)
    (folder / "photos").mkdir()
    for name, pose in POSES.items():
        path = folder / ("flat.png" if name == "flat" else f"photos/{name}.png")
        Image.fromarray(photograph_board(BOARD, CAMERA, pose, generator)).save(path)
    pixels = generator.uniform(20, [460, 340], (24, 2))
    points = POSES["a"].inverse().apply(CAMERA.rays(pixels) * generator.uniform(1, 5, (24, 1)))
    seen = pixels + generator.normal(0, 0.2, pixels.shape)
    pairs = [studio.PointPair(tuple(1000 * point), tuple(pixel)) for point, pixel in zip(points, seen, strict=True)]
    write_pairs(folder / "survey.csv", pairs[:20], pairs[20:])
    return folder


@pytest.fixture
def run(files, tmp_path, command):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    return command


def test_a_folder_gives_a_camera_in_the_world_with_its_files(run):
    found = run(
        f"calibrate photos --board {BOARD} --position 1m,200cm,0mm --angles 180,0,90 --out camera.yml "
        "--project new.studio --overlay fit.png --undistorted straight.png --plot plot.png --json"
    )
    assert found["well_determined"] and found["focal_px"] == pytest.approx(CAMERA.fx, rel=0.02)
    assert len(found["camera_from_object"]) == 2
    x, y, z = studio.camera_centre(POSES["a"])
    assert found["photos"][0]["world"]["camera_position"] == pytest.approx([1 + y, 2 + x, -z], abs=0.01)
    assert len(found["written"]) == 7 and all(Path(name).is_file() for name in found["written"])
    assert 0 < found["photos"][0]["world"]["orientation_within"] < 0.1
    for along, colour in ((0.075, BOUNDS), (0.01, AXES[0])):
        column, row = CAMERA.project(POSES["b"].apply(np.array([along, 0, 0]))).round().astype(int)
        near = np.array(Image.open("fit-2.png"), int)[row - 1 : row + 2, column - 1 : column + 2]
        assert np.abs(near - colour).max(-1).min() < 50
    (camera,) = run("status new.studio --json")["cameras"]
    assert (camera["focal_px"], camera["photos"]) == (found["focal_px"], 2)
    assert run("calibrate new.studio --json")["photos"] == found["photos"]


def test_an_undetermined_camera_is_a_result_and_is_written_only_by_force(run):
    Path("camera.json").write_text("older")
    line = f"calibrate flat.png --board {BOARD} --lens-mm 2.1 --pixel-pitch 5 --out camera.json"
    found = run(f"{line} --json")
    assert not found["well_determined"] and Path("camera.json").read_text() == "older"
    assert "left as it is" in found["warnings"][-1] and found["warnings"][-1] in run.errors
    assert found["prior"]["focal_px"] == pytest.approx(420)
    text = run(f"{line} --force")
    assert text.startswith("The focal length is not determined") and "prior, not measured" in text and "assumed" in text
    assert "NOT CALIBRATED" in Path("camera.json").read_text()


def test_options_and_a_shots_file_give_the_same_mix(run):
    typed = run(f"calibrate photos/a.png --board {BOARD} --pairs survey.csv --unit mm --json")
    objects = [{"board": str(BOARD)}, {"pairs": "../survey.csv", "unit": "mm", "world_from_object": np.eye(4).tolist()}]
    Path("photos/shots.json").write_text(json.dumps({"photos": [{"photo": "a.png", "objects": objects}]}))
    assert run("calibrate --shots photos/shots.json --json")["focal_px"] == pytest.approx(typed["focal_px"])
    photo = typed["photos"][0]
    assert photo["world"]["camera_position"] == pytest.approx(studio.camera_centre(POSES["a"]), abs=0.02)
    assert len(photo["objects"][1]["checks"]) == 4


def test_a_project_is_calibrated_from_its_marks(run):
    run("add marked.studio photos flat.png")
    with pytest.raises(studio.StudioError, match="Nothing is marked"):
        run("calibrate marked.studio")
    with studio.open_project("marked.studio") as project:
        project.apply(Edit("mark", put=[TargetRecord(key, BOARD) for key in list(project.document.photos)[:2]]))
    assert run("calibrate marked.studio --json")["well_determined"]
    assert run("status marked.studio --json")["without_camera"] == 1
    assert len(run("calibrate marked.studio --photo b --json")["photos"]) == 1


@pytest.mark.parametrize(
    ("photos", "meshes", "boxes", "expected"),
    [(2, "m", 2, ["m0", "m1"]), (2, "m", 1, ["m0", "m0"]), (1, "m", 2, ["m0m1"]), (2, "mn", 4, ["m0n1", "m2n3"])],
)
def test_boxes_go_to_objects_photo_by_photo(photos, meshes, boxes, expected):
    given = {"meshes": [Path(name) for name in meshes], "boxes": [f"{x},0,9,9" for x in range(boxes)]}
    lists = dict.fromkeys(("boards", "sides", "masks", "include", "exclude", "lines"), ())
    entries = Evidence(**dict.fromkeys(Evidence.__annotations__) | lists | given).entries([Path("a.png")] * photos)
    assert ["".join(f"{each.mesh}{each.box[0]:.0f}" for each in entry.objects) for entry in entries] == expected


def test_angles_turn_about_x_then_y_then_z():
    assert placement((1, 0, 0), (90, 90, 0)).apply(np.array([0, 1.0, 0])) == pytest.approx([2, 0, 0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("flat.png", "nothing to calibrate from"),
        ("flat.png --sides 1,2,3", "Mark the object"),
        ("flat.png --sides 120,80,45mm --box 1,1,9,9", "a unit after each"),
        ("photos --sides 1,2,3 --box 1,1,9,9 --box 1,1,9,9 --box 1,1,9,9", "2, or 1 if the camera is fixed, not 3"),
        ("flat.png BOARD --lens-mm 4", "with --pixel-pitch"),
        ("flat.png BOARD --focal nan", "--focal takes"),
        ("flat.png BOARD --overlay flat.png", "also uses that file"),
        ("flat.png BOARD --overlay x.png --plot x.png", "also uses that file"),
        ("missing.png BOARD --plot x.svg", "x.svg"),
        ("missing.png BOARD --out flat.png/camera.json", "not a folder"),
        ("flat.png BOARD --world scaled.json", "scaled.json: The matrix is not a rotation"),
        ("--shots typo.json", "typo.json: photos, item 1, objects, item 1, bord"),
    ],
)
def test_mistakes_are_named_before_the_work(run, options, message):
    Path("scaled.json").write_text(json.dumps(np.diag([2, 2, 2, 1]).tolist()))
    Path("typo.json").write_text('{"photos": [{"photo": "flat.png", "objects": [{"bord": "x"}]}]}')
    with pytest.raises(studio.StudioError, match=message):
        run(f"calibrate {options.replace('BOARD', f'--board {BOARD}')}")


def test_the_board_command_names_the_size_that_it_chose(run):
    found = run("board chessboard:9x6 --out board.pdf --paper A3 --json")
    assert found["square"] > 0.03 and Path("board.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("orientations", [(1, 6), (1, 3), (6, 8), (8, 1)])
def test_photos_held_different_ways_up_measure_one_camera(run, orientations):
    for name, orientation in zip("ab", orientations, strict=True):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        Image.open(f"photos/{name}.png").save(f"{name}.jpg", exif=exif, quality=97)
    found = run(f"calibrate a.jpg b.jpg --board {BOARD} --overlay fit.png --project new.studio --out model --json")
    # The same sensor pictures, both marked as held like the first.
    exif[ExifTags.Base.Orientation] = orientations[0]
    Image.open("photos/b.png").save("alike.jpg", exif=exif, quality=97)
    alike = studio.calibrate([studio.load_photo("a.jpg"), "alike.jpg"], board=BOARD)
    assert found["well_determined"] and found["K"] == pytest.approx(alike.camera.matrix, abs=1e-6)
    assert found["camera_from_object"][1] is None and "b.jpg" in found["warnings"][-1]
    assert Path("fit-1.png").exists() and not Path("fit-2.png").exists()
    with studio.open_project("new.studio") as project:
        assert {photo.path.name for photo in project.document.photos.values() if photo.camera_id} == {"a.jpg"}


def test_an_export_says_that_it_leaves_out_an_ambiguous_pose(run):
    board = studio.Board(6, 4, 0.03)
    Image.fromarray(photograph_board(board, CAMERA, POSES["a"], np.random.default_rng(0))).save("even.png")
    assert "left out of model" in run(f"calibrate even.png --board {board} --out model --force --json")["warnings"][-1]


def test_a_stored_camera_knows_whether_its_marks_have_changed(run):
    def current():
        with studio.open_project("new.studio") as project:
            return is_current(project.document, max(project.document.cameras.values(), key=lambda each: each.id))

    for board, expected in ((BOARD, True), (BOARD, True), ("chessboard:7x4:0.05", False)):
        run(f"calibrate photos/a.png --board {board} --project new.studio")
        assert current() == expected
    run("calibrate new.studio")
    assert current()


def test_a_focal_length_that_is_not_determined_is_not_called_assumed(run):
    rows = {line.split()[0]: line for line in run(f"calibrate flat.png --board {BOARD}").splitlines() if line}
    assert rows["fx"].endswith("not determined") and rows["p1"].endswith("assumed")
