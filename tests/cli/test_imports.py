"""A command imports only what it uses."""

import json
import shutil
import subprocess
import sys

import numpy as np

import studio
from studio.formats import bop
from studio.formats.photo import write_picture
from studio.geometry.pose import about_centre, looking_along
from studio.operations import projects
from studio.project.project import Edit
from studio.project.records import Label
from studio.synthesis.boards import photograph_board

BOARD = studio.Board(7, 4, 0.03)
NEVER = {
    *("torch", "transformers", "huggingface_hub", "pycolmap", "PySide6", "vispy", "fastapi", "uvicorn", "distributed"),
    *("laspy", "ezdxf", "scipy.stats", "studio.operations.estimate", "studio.scanning.scan"),
}
FIRST_NEEDED_BY = {
    "--help": {"typer"},
    "inspect camera.json": {"numpy", "cv2", "pydantic"},
    "add new.studio engine.png --camera camera.json": {"sqlite3"},
    "undo new.studio": set(),
    "accept a.studio": set(),
    "symmetries a.studio": set(),
    "relink a.studio": set(),
    "merge new.studio a.studio": set(),
    "landmark list a.studio": set(),
    f"board {BOARD} --out board.pdf": {"reportlab"},
    "marker-sheet --dictionary 4X4_50 --ids 1 --side 5cm --out sheet.pdf": set(),
    f"calibrate board.png --board {BOARD}": {"scipy"},
    "map tea.map": set(),
    "track track.mp4 --camera carton.json --maps tea.map --frames 12-": set(),
    "mesh tea.map --out tea.glb": {"trimesh"},
    "status a.studio": set(),
    "survey museum.glb": set(),
    "coverage museum.glb --cameras cameras.json --voxel 1 --project a.studio": set(),
    "landmark marker a.studio 4X4_50 1 --side 0.2 --at 3,3,1": set(),
    "reach a.studio": set(),
    "export a.studio --format csv --out table": set(),
    "export a.studio --out set": {"moderngl"},
    "import set --out b.studio": set(),
    "evaluate set results.csv": set(),
}
"""They run in one interpreter, the lightest first, so that each library is loaded once."""
SCRIPT = """
import json, sys
from typer.main import get_command
from studio.cli.main import app

loaded = []
for line in sys.argv[1:]:
    assert not get_command(app).main(line.split(), standalone_mode=False)
    loaded.append(list(sys.modules))
print(json.dumps(loaded))
"""


def test_no_command_loads_a_library_before_the_first_that_needs_it(sample, scan_sample, carton_scan, tmp_path):
    for path in (sample.photo, sample.camera):
        shutil.copy(path, tmp_path)
    shutil.copy(scan_sample.track, tmp_path / "track.mp4")
    shutil.copy(scan_sample.camera, tmp_path / "carton.json")
    studio.save_map(tmp_path / "tea.map", carton_scan.map)
    studio.save_cameras(tmp_path / "cameras.json", studio.make_sample_venue(tmp_path).layout)
    bop.write_results(tmp_path / "results.csv", [bop.Result(1, 0, 1, 1, sample.camera_from_object, 1)])
    pose = about_centre(looking_along(np.array([0, 0.6, 0.8])), np.array([0, 0, 0.34]), BOARD.corners.mean(0))
    pixels = photograph_board(BOARD, studio.Camera.centred(420, 480, 360), pose, np.random.default_rng(0))
    write_picture(tmp_path / "board.png", pixels)
    studio.add_files(tmp_path / "a.studio", [sample.mesh, sample.photo], camera=sample.camera)
    with studio.open_project(tmp_path / "a.studio") as project:
        (mesh,), (photo,) = project.document.meshes.values(), project.document.photos
        projects.set_symmetries(project, mesh, studio.Symmetries())
        project.apply(Edit("add pose", put=[Label(photo, mesh.id, camera_from_object=sample.camera_from_object)]))
        projects.set_photo_status(project, [photo], "complete")

    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, *FIRST_NEEDED_BY], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    unneeded = NEVER.union(*FIRST_NEEDED_BY.values())
    for (line, needed), loaded in zip(FIRST_NEEDED_BY.items(), json.loads(done.stdout.splitlines()[-1]), strict=True):
        unneeded -= needed
        assert not unneeded.intersection(loaded), line


def test_the_whole_api_loads_without_torch_or_qt():
    code = "import sys, studio; assert all(callable(getattr(studio, name)) for name in studio.__all__)"
    subprocess.run([sys.executable, "-c", f"{code}; assert not {{'torch', 'PySide6'}} & set(sys.modules)"], check=True)
