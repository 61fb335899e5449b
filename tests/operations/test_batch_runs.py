"""Scheduling, the journal and merging, with real processes and a real cluster."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest
from cheap_batch import cheap_plan, cheap_poses, expected, visits

import studio
from studio.formats import bop
from studio.formats.ply_writer import write_ply
from studio.geometry.cuboid import cuboid
from studio.operations.batch import default_workers, run_plan
from studio.operations.batch_journal import journal_path
from studio.operations.batch_plan import plan_batch
from studio.runtime.progress import SILENT

UNGUARDED = """
import sys
from pathlib import Path
from cheap_batch import cheap_plan, cheap_poses
from studio.operations.batch import run_plan

print("began", flush=True)
folder = Path(sys.argv[1])
run_plan(cheap_plan(folder, ["", "", "hang once", ""]), folder / "out.csv", cheap_poses, workers=1)
"""


def assert_written(out, tasks):
    bop.write_results(out.with_stem("expected"), [row for task in tasks for row in expected(task).results])
    assert out.read_text() == out.with_stem("expected").read_text() and not journal_path(out).exists()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_photo_that_crashes_its_worker_fails_alone(tmp_path):
    plan = cheap_plan(tmp_path, ["", "", "", "crash", ""])
    report = run_plan(plan, tmp_path / "out.csv", cheap_poses, workers=2)
    (failure,), tasks = report.failures, list(plan.tasks.values())
    assert "3.txt" in failure and "exit code 9" in failure
    assert [len(visits(task)) for task in tasks] == [1, 1, 1, 2, 1]
    assert_written(tmp_path / "out.csv", tasks[:3] + tasks[4:])
    assert all(has_ended(pid) for task in tasks for pid in visits(task))


def test_a_killed_script_with_no_guard_leaves_no_worker_and_is_resumed(tmp_path):
    plan, out = cheap_plan(tmp_path, ["", "", "hang once", ""]), tmp_path / "out.csv"
    tasks, journal = list(plan.tasks.values()), journal_path(out)
    (tmp_path / "script.py").write_text(UNGUARDED)
    command, environment = [sys.executable, tmp_path / "script.py", tmp_path], {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as script:
        try:
            wait_for(lambda: visits(tasks[2]) and journal.read_text().count("]}") == 2)
        finally:
            script.kill()
        assert script.stdout.read().split() == [b"began"] and not out.exists()
    wait_for(lambda: has_ended(visits(tasks[2])[0]))
    journal.write_bytes(journal.read_bytes()[:-20])

    class Stopper(studio.Progress):
        def report(self, stage, fraction=None):
            raise studio.Cancelled

    with pytest.raises(studio.Cancelled):
        run_plan(plan, out, cheap_poses, workers=0, progress=Stopper())
    assert run_plan(plan, out, cheap_poses, workers=0).resumed == 2
    assert [len(visits(task)) for task in tasks] == [1, 2, 2, 1]
    assert_written(out, tasks)


def test_a_cluster_that_loses_a_worker_loses_and_doubles_nothing(tmp_path):
    distributed = pytest.importorskip("distributed")
    plan = cheap_plan(tmp_path, [""] * 5 + ["hang once"] + [""] * 6)
    tasks = list(plan.tasks.values())

    class Killer(studio.Progress):
        killed = False

        def report(self, stage, fraction=None):
            if fraction and not self.killed and visits(tasks[5]):
                psutil.Process(visits(tasks[5])[0]).kill()
                self.killed = True

    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        report = run_plan(
            plan, tmp_path / "out.csv", cheap_poses, scheduler=cluster.scheduler_address, progress=Killer()
        )
    assert not report.failures and len(set(visits(tasks[5]))) == 2
    assert_written(tmp_path / "out.csv", tasks)


def test_a_cluster_without_dask_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(studio.StudioError, match=r'pip install "\.\[dask\]"'):
        run_plan(cheap_plan(tmp_path, [""]), tmp_path / "out.csv", cheap_poses, scheduler="")
    assert not journal_path(tmp_path / "out.csv").exists()


def test_few_photos_stay_in_this_process_unless_a_run_was_interrupted():
    assert (default_workers(3), default_workers(3, apart=True)) == (0, 1)


def test_a_task_is_renamed_by_whatever_could_change_its_poses(tmp_path):
    for name in ("test/000001/rgb/000000.png", "test/000001/rgb/000001.png", "config.json", "model.safetensors"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("never opened")

    def write_inputs(focal=500, left=0):
        cameras = {number: {"cam_K": [focal, 0, 9, 0, 500, 9, 0, 0, 1]} for number in (0, 1)}
        (tmp_path / "test/000001/scene_camera.json").write_text(json.dumps(cameras))
        boxes = [{"scene_id": 1, "image_id": one, "category_id": 1, "bbox": [left * one, 0, 5, 5]} for one in (0, 1)]
        (tmp_path / "boxes.json").write_text(json.dumps(boxes))

    def new_names(refine=True):
        options = {"refine": refine, "segmenter": True, "progress": SILENT}
        names = plan_batch(tmp_path, tmp_path / "boxes.json", None, None, tmp_path, **options).tasks.keys() - seen
        seen.update(names)
        return len(names)

    seen = set()
    write_inputs()
    write_ply(bop.mesh_path(tmp_path, 1), cuboid((0.1, 0.2, 0.3)), "mm")
    assert [new_names(), new_names(), new_names(refine=False)] == [2, 0, 2]
    for change, renamed in (
        (lambda: write_inputs(left=1e-9), 1),
        (lambda: write_inputs(focal=501), 2),
        (lambda: (tmp_path / "test/000001/rgb/000000.png").write_text("another"), 1),
        (lambda: (tmp_path / "model.safetensors").write_text("another"), 2),
        (lambda: write_ply(bop.mesh_path(tmp_path, 1), cuboid((0.1, 0.2, 0.4)), "mm"), 2),
        (lambda: (tmp_path / "models/models_info.json").write_text('{"1": {"diameter": 400}}'), 2),
    ):
        change()
        assert new_names() == renamed
