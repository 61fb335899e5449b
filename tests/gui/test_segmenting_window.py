"""The main job in the window, with the pretrained segmenter."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from studio.formats.mask import read_mask
from studio.formats.photo import read_photo, write_picture


@pytest.fixture(scope="module")
def user(start):
    """With the sample's box drawn again."""
    user = start()
    user.press("Ctrl+Shift+O")
    user.wait(lambda: (user.label and user.label.fit) or user.message, seconds=600)
    box = user.label.prompt.box
    user.press("Del")
    user.drag(*box.corners[[0, 2]])
    user.settle()
    if "Cannot download" in user.message:
        pytest.skip(user.message)
    assert np.allclose(user.label.prompt.box, box, atol=3)
    return user


def test_a_box_gives_a_pose_and_a_click_gives_a_new_mask_and_pose(user):
    box = user.label.prompt.box
    truth = read_mask(user.home / "sample" / "mask.png", *user.mask.shape[::-1])
    assert (user.mask & truth).sum() / (user.mask | truth).sum() > 0.9
    assert user.window.page.inspector.verdict.text().startswith("Good fit")

    boxed = user.label
    user.click(box.centre, Qt.MouseButton.RightButton)
    user.wait(lambda: user.label.mask != boxed.mask)
    assert user.label.fit is None, "the mask is shown before the fit"
    user.press("Ctrl+Z")
    assert user.label == boxed
    user.click(box.centre)
    user.settle()
    assert len(user.label.prompt.include) == 1 and not user.label.prompt.exclude
    assert user.label.dice > 0.9 and user.workspace.loading.rendered


def test_a_box_around_an_object_behind_a_post_gets_its_mask_mended(user):
    session, box = user.workspace.session, user.label.prompt.box
    x, y, width, height = box
    pixels, camera = read_photo(session.photo.path).pixels.copy(), session.camera
    post = np.s_[round(y) : round(y + height), round(x + 0.36 * width) : round(x + 0.64 * width)]
    pixels[post] = 200, 40, 190
    write_picture(user.home / "post.png", pixels)
    user.drop(user.home / "post.png")
    user.wait(lambda: session.photo.path.name == "post.png", seconds=20)
    user.settle()
    user.workspace.labelling.set_camera(camera.camera, camera.source, False)
    user.drag(*box.corners[[0, 2]])
    user.wait(lambda: user.label and user.label.mask)
    assert user.mask[post].mean() > 0.5
    user.settle()
    assert user.mask[post].mean() < 0.1 and user.label.confidence > 0.5
    user.press("Ctrl+Z")
    assert user.label is None
