from dataclasses import replace

import numpy as np
import pytest

import studio
from studio.alignment.view import Sighting
from studio.geometry.box import Box
from studio.geometry.pose import Pose
from studio.geometry.sampling import surface_samples
from studio.pose.spanning import Span
from studio.segmentation.recognising import corrected


@pytest.fixture(scope="module")
def behind_a_post(scene):
    """The photo with a broad purple post before the engine, the engine's box, and the post's part of that."""
    box, post = Box.around(scene.mask), np.zeros_like(scene.mask)
    post[
        round(box.y) : round(box.y + box.height), round(box.x + 0.35 * box.width) : round(box.x + 0.65 * box.width)
    ] = 1
    return np.where(post[..., None], np.uint8([200, 40, 190]), scene.pixels), box, post


def test_clicks_go_on_the_meshs_colours_and_off_the_others(engine, scene, behind_a_post):
    pixels, box, post = behind_a_post
    palette = surface_samples(engine, 300, np.random.default_rng(0))[2]
    prompt = corrected(pixels, box, scene.mask | post, palette)
    for clicks, region in ((prompt.include, scene.mask & ~post), (prompt.exclude, post)):
        assert clicks and all(region[round(y), round(x)] for x, y in clicks)
    assert corrected(pixels, box, scene.mask & ~post, palette) is None
    assert corrected(pixels, box, np.zeros_like(post), palette) is None


def test_an_object_behind_a_post_is_found_from_its_box(engine, scene, behind_a_post, segmenter_weights, errors):
    pixels, box, post = behind_a_post
    assert studio.segment(pixels, box=box)[post].mean() > 0.5
    found = studio.estimate(pixels, engine, camera=scene.camera, box=box, trace=True)
    assert found.mask_mended and found.mask[post].mean() < 0.1
    assert found.history[-1].camera_from_object == found.camera_from_object
    assert np.less(errors(found.camera_from_object, scene.camera_from_object), (3, 10)).all()


def test_a_box_counts_only_where_the_mask_falls_short_of_it(engine, scene):
    box, part = Box.around(scene.mask), scene.mask.copy()
    part[:, round(box.x + 0.6 * box.width) :] = False
    loose = Box(box.x - 0.25 * box.width, box.y - 0.25 * box.height, 1.5 * box.width, 1.5 * box.height)
    whole, cut = (Sighting(scene.pixels, scene.camera, mask) for mask in (scene.mask, part))
    overshot = box._replace(width=1.3 * box.width, height=1.3 * box.height)
    assert all(Span.of(each, whole) is None for each in (box, loose, overshot))
    assert Span.of(box, Sighting(scene.pixels, replace(scene.camera, fx=300, fy=300, fisheye=True), scene.mask)) is None
    true = cut.view_from_camera @ scene.camera_from_object
    smaller = Pose(true.rotation, true.translation + true.apply(engine.centre))
    right, wrong = Span.of(box, cut).shortfall(engine, Pose.stack([true, smaller]))
    assert right == 0 and wrong > 0.2


def test_labelled_neighbours_show_the_table_to_a_doubtful_object(engine, scene, monkeypatch):
    monkeypatch.setattr("studio.operations.estimate.CLEAR", 1.1)
    places = Pose(np.tile(np.eye(3), (3, 1, 1)), np.array([[0.4, 0.4, 0], [-0.4, 0.4, 0], [0, 0.6, 0]]))

    def confidence(lowered):
        others = scene.camera_from_object @ Pose(places.rotation, places.translation - [0, 0, lowered])
        given = {"camera": scene.camera, "mask": scene.mask, "others": [(engine, pose) for pose in others]}
        return studio.estimate(scene.pixels, engine, **given).confidence

    assert 2 * (1 - confidence(0)) < 1 - confidence(0.1)
