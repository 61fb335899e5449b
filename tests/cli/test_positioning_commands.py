import shutil

import numpy as np
import pytest
from PIL import Image

import studio
from studio.operations.sample import make_visitor_photo


@pytest.fixture(scope="module")
def made(tmp_path_factory, sample):
    folder = tmp_path_factory.mktemp("positioning")
    museum = studio.make_sample_venue(folder)
    studio.store_site(folder / "site.studio", studio.Site("Museum", museum.venue, museum.goals))
    np.save(folder / "visitor.npy", make_visitor_photo(folder / "visitor.jpg").translation)
    for path in (sample.photo, sample.camera):
        shutil.copy(path, folder)
    Image.new("RGB", studio.load_photo(sample.photo).pixels.shape[1::-1], "white").save(folder / "blank.png")
    return folder


@pytest.fixture
def run(made, tmp_path, command):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    return lambda line, as_json=True: command(line + " --json" * as_json)


def test_a_landmark_is_stood_signed_judged_and_removed(run):
    with pytest.raises(studio.StudioError, match="no landmarks"):
        run("reach site.studio")
    with pytest.raises(studio.StudioError, match="no floor at 40"):
        run("landmark add site.studio engine.glb --at 40,3")
    (first,) = run("landmark add site.studio engine.glb --at 4.25,3.5 --up z --turn 90 --name Toy")["landmarks"]
    assert np.array(first["venue_from_object"])[1:3, [0, 3]] == pytest.approx(np.array([[1, 3.5], [0, 0.9]]), abs=0.01)
    assert first["detector"]
    run("landmark sign site.studio Toy Exit --towards 1,2,1")
    run("landmark sign site.studio Toy Shop --corner 3")
    assert "'Exit' at corner 7, pointing to 1, 2, 1" in run("landmark list site.studio", as_json=False)
    (toy,) = run("landmark sign site.studio Toy Exit --remove")["landmarks"]
    assert toy["signs"] == [{"text": "Shop", "corner": 3, "towards": None}]

    found = run("reach site.studio --out reach.npz")
    assert [zone["share"] > 0.3 for zone in found["zones"]] == [True, True, False]
    with np.load("reach.npz") as arrays:
        assert (np.isfinite(arrays["position_error"]) == (arrays["landmark_count"] > 0)).all()
        assert arrays["landmark_count"].any()
    assert run("reach site.studio --no-exif")["whole"]["median_error"] > found["whole"]["median_error"]
    run("landmark add site.studio engine --at 11,1 --up z")
    assert "Gallery: 0% of" in run("reach site.studio", as_json=False)
    assert run("status site.studio")["venue"]["landmarks"] == ["Toy", "engine"]
    run("landmark remove site.studio engine")
    assert "with it 1 landmark: Toy" in run("remove site.studio --object engine", as_json=False)


def test_photos_are_located_or_say_why_not(run):
    run("landmark add site.studio engine.glb --at 4.0025,3.5,0.9 --up z")
    visitor, blank = run("locate site.studio visitor.jpg blank.png")["photos"].values()
    assert np.array(visitor["venue_from_camera"])[:3, 3] == pytest.approx(np.load("visitor.npy"), abs=0.05)
    assert (blank["outcome"], blank["voxel"]) == ("no_landmark", None)


def test_a_project_is_prelabelled_around_the_users_labels(run, sample, errors, tmp_path):
    found = run("find engine.png --mesh engine.glb --camera camera.json --no-segmenter")["photos"]["engine.png"]
    assert (
        max(errors(studio.Pose.from_matrix(found["objects"][0]["camera_from_object"]), sample.camera_from_object)) < 9
    )
    shutil.copy("blank.png", "gone.png")
    run("add new.studio engine.glb engine.png blank.png gone.png --camera camera.json")

    class Impatient(studio.Progress):
        def report(self, stage, fraction=None):
            if stage.startswith("Photo 3"):
                raise studio.Cancelled

    with pytest.raises(studio.Cancelled):
        studio.prelabel("new.studio", segmenter=False, progress=Impatient())
    assert run("accept new.studio")["accepted"] == 1
    (tmp_path / "gone.png").unlink()
    report = run("find new.studio --no-segmenter")
    assert (report["photos"], report["found"], report["proposed"], len(report["failures"])) == (2, 1, 0, 1)
    with pytest.raises(studio.StudioError, match="Give it alone"):
        run("train new.studio engine.glb --kind detector")
    with pytest.raises(studio.StudioError, match="Only a detector takes backgrounds"):
        run("train new.studio --backgrounds .")
