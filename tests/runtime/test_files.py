"""Writing under a real limit on file sizes, which fails a write midway as a full disk does."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from studio.formats.video import write_video
from studio.geometry.camera import Camera
from studio.operations.projects import create_project, read_document, save_copy, set_camera
from studio.project.store import NotSaved
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing_folder, temporary_folder, together, write_text

resource = pytest.importorskip("resource")
LONG = "x" * 5000
NOISE = np.random.default_rng(0).integers(0, 255, (8, 64, 64, 3), np.uint8)


@contextmanager
def little_room():
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def write_folder(path):
    with replacing_folder(path) as scratch:
        write_text(scratch / "short", "")
        write_text(scratch / "deep" / "long", LONG)


@together()
def write_pair(path):
    write_text(path.with_name("other"), str(os.urandom(8)))
    write_text(path, LONG)


WRITERS = {
    "a.txt": lambda path: write_text(path, LONG),
    "folder": write_folder,
    "pair": write_pair,
    **{f"a.{kind}": lambda path: write_video(path, NOISE, 10) for kind in ("mp4", "mkv", "avi")},
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_failed_write_leaves_what_was_there_and_names_the_file(tmp_path, name):
    path = tmp_path / "new" / name
    for _ in ("with nothing there", "over an earlier result"):
        before = contents(tmp_path)
        with pytest.raises(StudioError) as failure, little_room():
            WRITERS[name](path)
        assert str(failure.value) == f"Cannot write {path}: File too large."
        assert contents(tmp_path) == before
        WRITERS[name](path)
        assert path.exists() and not list(tmp_path.rglob(".*"))


def test_a_pipe_is_not_replaced_and_the_longest_name_works(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(StudioError, match="not an ordinary file"):
        write_text(tmp_path / "pipe", "")
    write_text(tmp_path / ("n" * 250 + ".txt"), "")


def test_a_temporary_folder_goes_and_says_how_to_move_it():
    with pytest.raises(StudioError, match="TMPDIR"), little_room(), temporary_folder() as folder:
        write_text(folder / "long", LONG)
    assert not folder.exists()


def test_a_project_that_cannot_be_saved_stays_open_and_can_be_copied(tmp_path):
    with create_project(tmp_path / "a.studio") as project:
        set_camera(project, [], Camera.centred(100, 64, 64), "kept")
        with pytest.raises(NotSaved, match="was not made"), little_room():
            set_camera(project, [], Camera.centred(200, 64, 64), "lost")
        with pytest.raises(StudioError, match="Cannot write"), little_room():
            save_copy(project, tmp_path / "b.studio")
        save_copy(project, tmp_path / "c.studio")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.studio", "c.studio"]
    for path in tmp_path.iterdir():
        assert [camera.source for camera in read_document(path).cameras.values()] == ["kept"]


COMMAND = """
import signal
from pathlib import Path
from studio.cli.main import app, main
from studio.runtime.files import replacing

@app.command()
def trial(out: Path, number: int):
    with replacing(out) as scratch:
        scratch.write_text("half")
        signal.raise_signal(number) if number else {}["key"]

signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, 0])
def test_a_command_that_is_stopped_or_fails_says_so_briefly(tmp_path, number):
    write_text(out := tmp_path / "out" / "a.txt", "earlier")
    before, command = contents(out.parent), [sys.executable, "-c", COMMAND, "trial", out, str(int(number))]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"STUDIO_HOME": str(tmp_path)})
    assert contents(out.parent) == before and "Traceback" not in done.stderr
    if number:
        assert done.returncode == 128 + number and done.stderr.startswith("Stopped.")
    else:
        assert done.returncode == 1 and "KeyError: 'key'" in done.stderr and str(tmp_path / "errors.log") in done.stderr
        assert "in trial" in (tmp_path / "errors.log").read_text()
