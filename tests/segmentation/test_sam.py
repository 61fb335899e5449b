import numpy as np
import pytest

from studio.geometry.box import Box
from studio.runtime.errors import StudioError
from studio.segmentation.prompt import Prompt
from studio.segmentation.sam import Segmenter

Y, X = np.indices((300, 420))
DISC, SQUARE = np.hypot(X - 110, Y - 140) < 45, (abs(X - 320) < 40) & (abs(Y - 200) < 40)
PHOTO = np.random.default_rng(0).integers(110, 130, (300, 420, 3), dtype=np.uint8)
PHOTO[DISC], PHOTO[SQUARE] = (220, 40, 30), (20, 60, 200)
BOX = Box(60, 92, 103, 99)


@pytest.fixture(scope="module")
def segmenter(segmenter_weights):
    return Segmenter(segmenter_weights)


@pytest.fixture
def encodings(segmenter):
    """Gains an entry each time that the encoder runs."""
    runs = []
    with segmenter._model.vision_encoder.register_forward_hook(lambda *_: runs.append(1)):
        yield runs


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def test_a_box_gives_the_object_without_a_shift(segmenter):
    mask = segmenter.segment(PHOTO, Prompt(BOX))
    assert overlap(mask, DISC) > 0.95
    assert np.argwhere(mask).mean(0) == pytest.approx([140, 110], abs=0.4)


def test_further_clicks_reuse_the_embedding_of_the_same_photo_only(segmenter, encodings):
    segmenter.segment(PHOTO, Prompt(BOX))
    encodings.clear()
    segmenter.segment(PHOTO.copy(), Prompt(BOX, ((110, 140),), ((62, 95),)))
    assert not encodings
    segmenter.segment(255 - PHOTO, Prompt(BOX))
    assert len(encodings) == 1


def test_a_click_outside_the_crop_widens_it(segmenter):
    segmenter.segment(PHOTO, Prompt(BOX, ((320, 200),)))
    assert segmenter._embeddings[0].crop.holds(np.array([[320, 200], *BOX.corners]))


def test_clicks_alone_find_the_object(segmenter, encodings):
    assert overlap(segmenter.segment(PHOTO, Prompt(include=((320, 200),))), SQUARE) > 0.95
    encodings.clear()
    assert overlap(segmenter.segment(PHOTO, Prompt(include=((320, 200), (300, 215)))), SQUARE) > 0.95
    assert not encodings


@pytest.mark.parametrize(
    ("prompt", "cause"),
    [
        (Prompt(), "Draw a box"),
        (Prompt(exclude=((5, 5),)), "Draw a box"),
        (Prompt(Box(500, 10, 20, 20)), "covers no part of the 420×300 photo"),
        (Prompt(Box(10, 10, 0, 20)), "covers no part"),
        (Prompt(include=((10, 400),)), "outside the 420×300 photo"),
    ],
)
def test_unusable_prompts_are_refused(segmenter, prompt, cause):
    with pytest.raises(StudioError, match=cause):
        segmenter.segment(PHOTO, prompt)


def test_loading_prints_nothing(segmenter, capfd):
    Segmenter()
    assert capfd.readouterr() == ("", "")


def test_a_folder_without_usable_weights_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("STUDIO_SAM_WEIGHTS", str(tmp_path))
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(StudioError, match=r"has no model\.safetensors"):
        Segmenter()
    (tmp_path / "model.safetensors").write_text("cut off")
    with pytest.raises(StudioError, match=f"Cannot load the model in .*{tmp_path.name}"):
        Segmenter()
