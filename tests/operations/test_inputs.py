import numpy as np
import pytest

import studio
from studio.learning.weights import write_weights
from studio.operations.inputs import choose_camera
from studio.operations.loaded import network_path


@pytest.mark.parametrize(
    ("given", "focal", "source"),
    [
        (None, 700, "EXIF"),
        (500, 500, "given focal length"),
        (np.array([[450, 0, 319.5], [0, 450, 239.5], [0, 0, 1]]), 450, "given matrix"),
        (studio.Camera.centred(400, 640, 480), 400, "given values"),
    ],
)
def test_a_given_camera_wins_over_exif_and_says_where_it_came_from(given, focal, source):
    assert choose_camera(640, 480, 700, given) == (studio.Camera.centred(focal, 640, 480), source)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"camera": -3}, "above zero"),
        ({"camera": np.eye(4)}, "camera matrix"),
        ({"camera": studio.Camera.centred(400, 640, 480)}, "640×480"),
        ({"mask": np.zeros((768, 1024), bool)}, "mask is empty"),
        ({"mask": np.ones((10, 10), bool)}, "shape"),
        ({"mask": None}, "where the object is"),
        ({"box": (2000, 0, 10, 10)}, "outside the photo"),
        ({"box": (10, 10, -5, 10)}, "above zero"),
        ({"include": (5, 5)}, "pairs"),
        ({"photo": None}, "not NoneType"),
        ({"mesh": np.eye(3)}, "not ndarray"),
        ({"camera": {"fx": 3}}, "A camera must be"),
        ({"start": np.eye(3)}, "4×4"),
        ({"photo": np.zeros((4, 4, 3))}, "uint8"),
        ({"start": studio.Pose(np.eye(3), np.array([0, 0, -1.0]))}, "in front of the camera"),
    ],
)
def test_bad_input_names_its_cause(engine, scene, change, cause):
    with pytest.raises(studio.StudioError, match=cause):
        studio.estimate(**{"photo": scene.pixels, "mesh": engine, "camera": scene.camera, "mask": scene.mask} | change)


def test_a_network_renamed_for_another_mesh_is_refused(engine, scene, tmp_path):
    write_weights(network_path(engine, tmp_path), {}, {"mesh": engine.scaled(2).digest})
    with pytest.raises(studio.StudioError, match="trained for another mesh"):
        studio.estimate(scene.pixels, engine, camera=scene.camera, mask=scene.mask, networks=tmp_path)


def test_a_changed_file_is_read_again(tmp_path):
    path = tmp_path / "triangle.obj"
    for size in (1, 20):
        path.write_text(f"v 0 0 0\nv {size} 0 0\nv 0 1 0\nf 1 2 3\n")
        assert studio.load_mesh(path, "m").bounds[1, 0] == size


@pytest.mark.parametrize("outside", [0.3, 0.7])
def test_an_object_cut_by_the_border_is_right_or_doubted(engine, scene, outside):
    width = int(np.quantile(np.nonzero(scene.mask)[1], 1 - outside))
    camera = scene.camera.cropped(0, 0, width, scene.camera.height)
    found = studio.estimate(scene.pixels[:, :width], engine, camera=camera, mask=scene.mask[:, :width])
    right = np.allclose(found.camera_from_object.matrix, scene.camera_from_object.matrix, atol=0.01)
    assert (right, found.confidence > 0.5) == (True, True) if outside < 0.5 else found.confidence < 0.5
    assert found.outside_photo == pytest.approx(outside, abs=0.2) or not right
