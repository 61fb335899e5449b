import csv
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from studio.formats.mesh import read_mesh
from studio.formats.ply_writer import write_ply
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Axis, Symmetries
from studio.operations import projects, silhouettes
from studio.operations.exporting import ExportReport, export
from studio.operations.importing import import_dataset
from studio.operations.inspecting import inspect_file
from studio.rendering.model import Model, Surfaces
from studio.runtime.errors import Cancelled, StudioError
from studio.runtime.progress import Progress


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def read(path):
    return json.loads(path.read_text()) if path.suffix == ".json" else np.array(Image.open(path))


def test_bop_masks_hide_one_another_and_count_what_is_outside(bench, out, monkeypatch):
    monkeypatch.setattr(silhouettes, "TILE", 17)
    # At 1.02 m the brick's face is 1 m away, and so 40 × 24 pixels.
    for x, z in ((0, 2.02), (0.05, 1.02), (-0.2, 1.02), (0, -1), (9, 1)):
        bench.label(0, x, z)
    bench.mark()
    bench.label(1, accepted=True)
    assert export(bench.project.path, out) == ExportReport(1, 5, 2)
    scene = out / "test/000001"
    far, near, cut, behind, beside = read(scene / "scene_gt_info.json")["0"]
    assert (near["bbox_obj"], near["px_count_all"], near["visib_fract"]) == ([80, 48, 39, 23], 960, 1)
    assert (far["px_count_all"], far["bbox_visib"], far["visib_fract"]) == (240, [70, 54, 9, 11], 0.5)
    assert cut["bbox_obj"][0] == -20 and cut["px_count_visib"] == cut["px_count_valid"] < cut["px_count_all"]
    assert behind["bbox_visib"] == beside["bbox_visib"] == [-1] * 4
    assert [read(scene / kind / "000000_000000.png").sum() / 255 for kind in ("mask", "mask_visib")] == [240, 120]
    assert read(out / "test_targets_bop19.json") == [{"scene_id": 1, "im_id": 0, "obj_id": 1, "inst_count": 3}]
    assert read(out / "models/models_info.json")["1"]["diameter"] == pytest.approx(np.linalg.norm([100, 60, 40]))
    assert (scene / "rgb/000000.png").read_bytes() == bench.photo().path.read_bytes()


def test_bop_round_trip_keeps_ids_order_poses_and_symmetries(bench, out, tmp_path):
    symmetries = Symmetries((Pose(np.diag([1.0, -1, -1]), np.array([0, 0, 0.5])),), (Axis((0, 0, 1), (0.25, 0, 0)),))
    bench.put(bench.mesh, object_id=12, symmetries=symmetries)
    bench.put(bench.photo(0), scene_id=4, image_id=77)
    labels = [bench.label(0, x, 1, (10, 20, 30)) for x in (0.1, -0.1, 0)]
    bench.mark(0)
    bench.mark(1)
    bench.mark(2)
    export(bench.project.path, out)
    (out / "test/000005/scene_gt.json").write_text('{"0": []}')
    document = projects.read_document(import_dataset(out, tmp_path / "again.studio"))
    (mesh,), photos = document.meshes.values(), list(document.photos.values())
    assert (mesh.object_id, mesh.symmetries, mesh.digest) == (12, symmetries, bench.mesh.digest)
    states = [(photo.scene_id, photo.image_id, photo.status) for photo in photos]
    assert states == [(4, 77, "complete"), (5, 0, "complete"), (5, 1, "open")]
    assert document.camera_of(photos[0]).camera == bench.camera
    for before, after in zip(labels, document.labels.owned_by(photos[0].id), strict=True):
        assert after.accepted and np.allclose(
            before.camera_from_object.matrix, after.camera_from_object.matrix, 0, 1e-12
        )
    with pytest.raises(StudioError, match="already exists"):
        import_dataset(out, tmp_path / "again.studio")
    assert mesh.name == bench.mesh.name
    (out / "pose-studio-export.json").unlink()
    (mesh,) = projects.read_document(import_dataset(out, tmp_path / "foreign.studio")).meshes.values()
    assert mesh.name == "obj_000012"
    with pytest.raises(StudioError, match=r"is a BOP dataset\. 'studio import'"):
        inspect_file(out)


def test_unknown_symmetries_are_detected(bench, out):
    bench.put(bench.mesh, symmetries=None)
    bench.label(accepted=True)
    export(bench.project.path, out, include_open=True)
    assert len(read(out / "models/models_info.json")["1"]["symmetries_discrete"]) == 3


@pytest.mark.parametrize("distortion", [(), (-2.0, 0.5)])
def test_photos_are_written_upright_and_undistorted(bench, out, distortion):
    camera, spot = replace(bench.camera, distortion=distortion), np.array([0.16, 0.1, 1])
    glow = np.exp(-((camera.pixel_grid() - camera.project(spot)) ** 2).sum(2) / 8)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(255 * glow).astype(np.uint8)).convert("RGB").save(bench.photo().path, exif=exif)
    projects.set_camera(bench.project, [bench.photo().id], camera, "typed in")
    bench.label()
    bench.mark()
    export(bench.project.path, out)
    moments = cv2.moments(read(out / "test/000001/rgb/000000.png")[..., 0])
    assert np.array([moments["m10"], moments["m01"]]) / moments["m00"] == pytest.approx(
        bench.camera.project(spot), abs=0.1
    )


def test_a_fisheye_is_undistorted_or_named(bench, out):
    camera, spot = Camera(60, 60, 80, 60, 160, 120, (0.01, 0.02, 0.003, 0), fisheye=True), np.array([0.8, 0.3, 1])
    glow = np.exp(-((camera.pixel_grid() - camera.project(spot)) ** 2).sum(2) / 4)
    Image.fromarray((255 * glow).astype(np.uint8)).save(bench.photo().path)
    projects.set_camera(bench.project, [bench.photo().id], camera, "typed in")
    bench.label(0, 0.2, 0.25)
    bench.mark()
    for kind in ("bop", "json", "csv"):
        export(bench.project.path, out / kind, format=kind)
    plain = read(out / "bop/camera.json")
    assert set(plain) == {"fx", "fy", "cx", "cy", "width", "height", "depth_scale"}
    column, row = Camera(*list(plain.values())[:6]).project(spot)
    moments = cv2.moments(read(out / "bop/test/000001/rgb/000000.png")[..., 0])
    assert np.array([moments["m10"], moments["m01"]]) / moments["m00"] == pytest.approx([column, row], abs=0.2)
    mask = cv2.moments(read(out / "bop/test/000001/mask/000000_000000.png"))
    assert mask["m10"] / mask["m00"] == pytest.approx(column, abs=1)
    assert read(out / "json/labels.json")["photos"][0]["fisheye"] is True
    (line,) = csv.DictReader((out / "csv/labels.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (line["fisheye"], line["k3"], line["p1"]) == ("1", "0.003", "0")


def test_the_other_formats(bench, out):
    bench.put(bench.mesh, name="=brick, ä")
    label = bench.label(0, 0.05, 1.02, accepted=True)
    bench.label(0, -0.1)
    bench.label(1)
    for kind in ("coco", "singleshotpose", "json", "csv"):
        assert export(bench.project.path, out / kind, format=kind, include_open=True) == ExportReport(1, 1, 2)

    coco = read(out / "coco/annotations.json")
    (note,), (image,) = coco["annotations"], coco["images"]
    runs = note["segmentation"]["counts"]
    mask = np.repeat(np.arange(len(runs)) % 2, runs).reshape(160, 120).T
    assert note["bbox"] == [80, 48, 40, 24] and mask[48:72, 80:120].all() and mask.sum() == note["area"] == 960
    assert (out / "coco/images" / image["file_name"]).is_file()

    numbers = np.loadtxt(out / "singleshotpose/labels/000001_000000.txt")
    pixels = numbers[1:].reshape(10, 2) * [160, 120]
    expected = [[79.5 + 20 / 1.02, 59.5], [79.5, 47.5], [79.5, 59.5 - 12 / 1.04], [79.5, 71.5], [40, 24]]
    assert numbers[0] == 0 and np.allclose(pixels[[0, 1, 2, 3, 9]], expected, atol=1e-3)
    assert read_mesh(out / "singleshotpose/models/obj_000001.ply", "m").bounds[1] == pytest.approx([0.05, 0.03, 0.02])

    (photo,) = read(out / "json/labels.json")["photos"]
    assert photo["labels"][0]["camera_from_object"] == label.camera_from_object.matrix.tolist()
    (row,) = csv.DictReader((out / "csv/labels.csv").read_text("utf-8-sig").splitlines())
    assert [row[key] for key in ("object", "tx", "camera_z", "path")] == ["'=brick, ä", "0.05", "-1.02", photo["path"]]


def test_an_export_replaces_only_an_earlier_export_and_only_when_asked(bench, out, tmp_path):
    def refused(folder, message, overwrite=True):
        before = sorted(tmp_path.rglob("*"))
        with pytest.raises(StudioError, match=message):
            export(bench.project.path, folder, overwrite=overwrite)
        assert sorted(tmp_path.rglob("*")) == before

    bench.label(accepted=True)
    refused(out, "no accepted labels in complete photos")
    bench.mark()
    export(bench.project.path, out, format="csv")
    refused(out, "already holds an export", overwrite=False)
    export(bench.project.path, out, overwrite=True)
    assert not (out / "labels.csv").exists()
    refused(bench.folder / "photos", "own files")
    refused(out / "models", "not an earlier export")
    refused(out / "camera.json", "not an earlier export")
    with pytest.raises(StudioError, match="own files"):
        export(import_dataset(out, tmp_path / "again.studio"), out, overwrite=True)
    (out / "notes.txt").touch()
    refused(out, "notes.txt")
    bench.photo().path.unlink()
    refused(tmp_path / "new", r"0\.png is missing")
    bench.write_mesh(size=(1, 2, 3))
    refused(tmp_path / "new", "has changed")
    bench.mesh.path.unlink()
    refused(tmp_path / "new", r"brick\.ply is missing")


def test_a_cancelled_export_leaves_the_earlier_one(bench, out, tmp_path):
    class Impatient(Progress):
        def report(self, stage, fraction=None):
            if fraction:
                raise Cancelled

    bench.label()
    bench.mark(0)
    bench.mark(1)
    export(bench.project.path, out, format="json")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(Cancelled):
        export(bench.project.path, out, overwrite=True, progress=Impatient())
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("chosen", [[0], [2], [2, 3], [0, 1, 2, 3]])
def test_a_written_model_looks_the_same(bench, tmp_path, chosen):
    square, faces = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]]), np.array([[0, 1, 2], [0, 2, 3]])
    textures = np.random.default_rng(0).integers(0, 255, (2, 2, 2, 3), np.uint8).repeat(32, 1).repeat(32, 2)
    looks = [
        {"uv": square, "texture": textures[0]},
        {"uv": 2 * square - 0.5, "texture": textures[1], "colours": np.full((4, 3), 128, np.uint8)},
        {"colours": np.full((4, 3), (200, 30, 90), np.uint8)},
        {},
    ]
    corners = [np.c_[square + np.array(divmod(index, 2)) - 1, np.zeros(4)] / 10 for index in range(4)]
    mesh = Mesh(tuple(Part(corners[index], faces, **looks[index]) for index in chosen))
    write_ply(tmp_path / "model.ply", mesh, "mm")
    pictures = []
    for each in (mesh, read_mesh(tmp_path / "model.ply", "mm")):
        surfaces = Surfaces(bench.camera, 1)
        Model(each).draw(surfaces, Pose.stack([bench.pose()]))
        pictures.append(surfaces.read_albedo()[0])
    assert np.abs(pictures[0] - pictures[1])[pictures[0][..., 3] > 0].mean() < 0.01
