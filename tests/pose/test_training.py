import shutil

import numpy as np
import pytest
import torch

import studio
from studio.learning.weights import read_weights, write_weights
from studio.operations.loaded import network_path


class Watcher(studio.Progress):
    def __init__(self, cancel_at=2.0):
        self.cancel_at, self.reports = cancel_at, []

    def report(self, stage, fraction=None):
        if stage == "Training" and fraction >= self.cancel_at:
            raise studio.Cancelled

    def preview(self, value):
        self.reports.append(value)


@pytest.fixture(scope="module")
def trained(engine, tmp_path_factory):
    watcher = Watcher()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("studio.learning.trainer.REPORTS", 20)
        patch.setattr("studio.pose.training.BATCH", 32)
        patch.setattr("studio.pose.training.HELD_OUT", 48)
        (path,) = studio.train(engine, out=tmp_path_factory.mktemp("networks"), steps=200, progress=watcher)
    return path, watcher.reports


def test_the_network_learns_and_reports_its_errors(trained):
    first, last = trained[1][0], trained[1][-1]
    assert last.step == last.steps == 200 and last.loss < first.loss / 2
    assert last.metrics["mean_angle"] < np.radians(30) < first.metrics["mean_angle"]
    assert last.metrics["mean_distance"] < last.metrics["worst_distance"]


def test_the_network_alone_gives_a_first_pose(trained, engine, scene, errors):
    options = {"camera": scene.camera, "mask": scene.mask, "networks": trained[0].parent}
    first = studio.estimate(scene.pixels, engine, refine=False, **options)
    degrees, millimetres = errors(first.camera_from_object, scene.camera_from_object)
    assert first.started_from == "the CNN" and degrees < 20 and millimetres < 50
    assert (
        errors(studio.estimate(scene.pixels, engine, **options).camera_from_object, scene.camera_from_object)[0] < 0.2
    )


def test_networks_are_matched_by_content(trained, engine, scene):
    assert network_path(engine.scaled(1), trained[0].parent).is_file()
    with pytest.raises(studio.StudioError, match="no network that was trained for this mesh"):
        studio.estimate(
            scene.pixels, engine.scaled(2), camera=scene.camera, mask=scene.mask, networks=trained[0].parent
        )
    watcher = Watcher()
    assert (
        studio.train(engine, out=trained[0].parent, steps=100, progress=watcher) == [trained[0]] and not watcher.reports
    )


def test_a_resumed_run_ends_like_an_unbroken_one_and_another_seed_does_not(engine, tmp_path, monkeypatch):
    for name in ("BATCH", "HELD_OUT"):
        monkeypatch.setattr(f"studio.pose.training.{name}", 4)

    def weights(folder, **options):
        return read_weights(studio.train(engine, out=tmp_path / folder, steps=8, **options)[0])[0]

    with pytest.raises(studio.Cancelled):
        weights("broken", progress=Watcher(cancel_at=0.5))
    assert not network_path(engine, tmp_path / "broken").is_file()
    watcher = Watcher()
    resumed, whole, other = weights("broken", progress=watcher), weights("whole"), weights("other", seed=1)
    assert [report.step for report in watcher.reports] == [5, 6, 7, 8]
    assert all(torch.allclose(resumed[name], whole[name], atol=1e-5) for name in whole)
    assert not torch.allclose(other["0.weight"], whole["0.weight"], atol=1e-2)
    assert len(list((tmp_path / "broken").iterdir())) == 1


def test_damaged_and_newer_networks_are_named(trained, engine, scene, tmp_path):
    path = tmp_path / trained[0].name
    shutil.copy(trained[0], path)
    tensors, facts = read_weights(path)
    for spoil in (lambda: write_weights(path, tensors, facts | {"format": "99"}), lambda: path.write_bytes(b"cut off")):
        spoil()
        with pytest.raises(studio.StudioError, match=path.name):
            studio.estimate(scene.pixels, engine, camera=scene.camera, mask=scene.mask, networks=tmp_path)


def test_a_meshs_digest_never_changes():
    """Stored networks and projects find their mesh by it."""
    from studio.geometry.mesh import Part

    mesh = studio.Mesh((Part(np.eye(3), np.array([[0, 1, 2]]), np.eye(3, dtype=np.uint8)),))
    assert mesh.digest.startswith("2ed1725e62e6d6b62cdc")
