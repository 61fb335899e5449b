import numpy as np
import pytest
import torch
from torch.nn import functional

import studio
from studio.alignment.view import Sighting
from studio.detection.cutouts import cut_out
from studio.detection.files import detectors_for
from studio.detection.network import USUAL_RADIUS, read_detector
from studio.detection.points import control_points
from studio.detection.samples import Scenes, Subject
from studio.geometry.cuboid import cuboid
from studio.geometry.symmetry import Symmetries
from studio.learning.trunk import LAYERS, MEAN, SPREAD, STRIDE, Trunk
from studio.learning.weights import read_facts, write_weights
from studio.operations import projects
from studio.rendering.model import Model
from studio.runtime.errors import Cancelled
from studio.runtime.progress import SILENT, Progress
from studio.synthesis.views import random_views


@pytest.fixture(scope="module")
def resnet():
    generator, tensors = torch.Generator().manual_seed(0), {}
    for name, (channels, width, kernel, _) in LAYERS.items():
        tensors[f"{name}.weight"] = (
            torch.randn(width, channels, kernel, kernel, generator=generator) / channels**0.5 / kernel
        )
        norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
        for part in ("weight", "bias", "running_mean", "running_var"):
            tensors[f"{norm}.{part}"] = 0.2 + torch.rand(width, generator=generator)
    return tensors


@pytest.fixture(scope="module")
def backbone(resnet, tmp_path_factory):
    folder = tmp_path_factory.mktemp("backbone")
    write_weights(folder / "model.safetensors", resnet, {})
    (folder / "config.json").write_text("{}")
    return folder


def test_the_trunk_computes_what_resnet_does(resnet, backbone):
    def layer(values, name, norm):
        weight = resnet[f"{name}.weight"]
        values = functional.conv2d(values, weight, None, LAYERS[name][3], weight.shape[2] // 2)
        return functional.batch_norm(
            values, *(resnet[f"{norm}.{part}"] for part in ("running_mean", "running_var", "weight", "bias"))
        )

    def block(values, name, shortcut):
        inner = layer(values, f"{name}.conv1", f"{name}.bn1").relu()
        return (layer(inner, f"{name}.conv2", f"{name}.bn2") + shortcut).relu()

    pictures = torch.randint(256, (1, 32, 48, 3), generator=torch.Generator().manual_seed(1), dtype=torch.uint8)
    values = ((pictures / 255 - torch.tensor(MEAN)) / torch.tensor(SPREAD)).permute(0, 3, 1, 2)
    values = functional.max_pool2d(layer(values, "conv1", "bn1").relu(), 3, 2, 1)
    for name in ("layer1.0", "layer1.1"):
        values = block(values, name, values)
    values = block(values, "layer2.0", layer(values, "layer2.0.downsample.0", "layer2.0.downsample.1"))
    trunk = Trunk()
    trunk.load_pretrained(backbone, SILENT)
    assert torch.allclose(trunk(pictures)[:, :128], values, atol=1e-3)


def test_a_scene_s_control_points_span_the_box_that_it_shows(monkeypatch):
    monkeypatch.setattr("studio.detection.samples.OBJECTS", (1, 2))
    mesh, generator, checked = cuboid((0.1, 0.05, 0.2)), np.random.default_rng(0), 0
    twins = (control_points(mesh.bounds) - mesh.centre)[None] / mesh.radius
    views = random_views(Model(mesh), 16, 80, generator, SILENT)
    scenes = Scenes([Subject(views, None, twins)], np.zeros((1, 8, 8, 4), np.uint8), [np.zeros((64, 64, 3), np.uint8)])
    for sample in (scenes.draw(generator) for _ in range(20)):
        for answers in sample.answers:
            centre = (answers.places[0, 1::-1] + 0.5 + answers.frames[0, :2]) * STRIDE - 0.5
            points = centre + USUAL_RADIUS * np.exp(answers.frames[0, 2]) * answers.points[0, 0]
            if points.min() > 0 and points.max() < len(sample.pixels):
                shown, checked = np.argwhere(sample.owners)[:, ::-1], checked + 1
                assert [*points.min(0), *points.max(0)] == pytest.approx([*shown.min(0), *shown.max(0)], abs=3)
                assert sample.heat[tuple(answers.places[answers.weights.argmax()])] == 1
    assert checked >= 5


def test_a_cutout_lies_where_a_render_of_its_pose_would(engine, scene):
    views = cut_out(engine, [(Sighting(scene.pixels, scene.camera, scene.mask), scene.camera_from_object)], 80)
    turned = (engine.vertices - engine.centre) / engine.radius @ views.rotations[0].T
    pixels = 39.5 + 40 * views.radii[0] * turned[:, :2] / (1 + turned[:, 2:] / views.distances[0])
    shown = np.argwhere(views.pictures[0, ..., 3] > 100)[:, ::-1]
    assert [*pixels.min(0), *pixels.max(0)] == pytest.approx([*shown.min(0), *shown.max(0)], abs=1.5)


def test_one_detector_serves_its_meshes_and_is_trained_again_only_for_news(backbone, tmp_path):
    meshes, options = (
        [cuboid((0.1, 0.1, 0.2)), cuboid((0.1, 0.2, 0.3))],
        {"out": tmp_path, "backbone": backbone, "steps": 2},
    )
    path, same = studio.train(meshes, kind="detector", **options)
    assert path == same and set(read_detector(path).digests) == {mesh.digest for mesh in meshes}
    assert detectors_for([meshes[1].digest, "another"], [tmp_path]) == {path: {meshes[1].digest}}
    first = path.read_bytes()
    assert studio.train(meshes[::-1], kind="detector", **options)[0].read_bytes() == first
    photo = np.full((40, 60, 3), 200, np.uint8)
    assert studio.train(meshes, kind="detector", backgrounds=[photo], **options)[0].read_bytes() != first


class Stopping(Progress):
    """Stops after the first step that it sees."""

    def preview(self, report):
        self.step = report.step
        raise Cancelled


def test_a_stopped_run_goes_on_only_with_the_same_backgrounds(backbone, tmp_path):
    twice, progress, steps = [cuboid((0.1, 0.2, 0.3)) for _ in range(2)], Stopping(), []
    options = {"kind": "detector", "out": tmp_path, "backbone": backbone, "steps": 2}
    for backgrounds in ([], [np.zeros((40, 60, 3), np.uint8)], [np.zeros((40, 60, 3), np.uint8)]):
        with pytest.raises(Cancelled):
            studio.train(twice, backgrounds=backgrounds, progress=progress, **options)
        steps.append(progress.step)
    assert steps == [1, 1, 2]
    assert len(read_detector(studio.train(twice, backgrounds=backgrounds, **options)[0]).digests) == 1


def test_a_mesh_that_no_scene_shows_is_refused(backbone, tmp_path):
    with pytest.raises(studio.StudioError, match="too thin"):
        wire, options = cuboid((1, 1e-5, 1e-5)), {"out": tmp_path, "backbone": backbone, "steps": 1}
        studio.train(wire, kind="detector", symmetries=[Symmetries()], **options)


def test_a_project_teaches_its_accepted_labels(backbone, tmp_path):
    sample, path = studio.make_sample(tmp_path), tmp_path / "work.studio"
    found = studio.estimate(
        sample.photo, sample.mesh, camera=sample.camera, mask=sample.mask, start=sample.camera_from_object, refine=False
    )
    projects.project_from_estimate(path, sample.photo, sample.mesh, None, found.camera, "given", studio.Prompt(), found)
    options = {"out": tmp_path, "backbone": backbone, "steps": 1}
    proposed = read_facts(studio.train_project(path, **options))["photos"]
    with studio.open_project(path) as project:
        projects.accept_labels(project, project.document.labels.values())
    assert read_facts(studio.train_project(path, **options))["photos"] != proposed


def test_a_folder_that_is_no_backbone_is_named(tmp_path):
    write_weights(tmp_path / "model.safetensors", {"other": torch.zeros(1)}, {})
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(studio.StudioError, match="does not hold a ResNet-18"):
        studio.train(cuboid((1, 1, 1)), kind="detector", out=tmp_path, backbone=tmp_path, steps=1)
