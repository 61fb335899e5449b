import cv2
import numpy as np
import pytest
from PIL import Image

from studio.formats.mask import read_mask, write_mask
from studio.runtime.errors import StudioError

DISC = np.hypot(*(np.indices((48, 64)) - 22)) < 15
ONES = DISC.astype(np.uint8)
NOISE = np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype=np.uint8)


def with_palette():
    image = Image.fromarray(ONES)
    image.putpalette([0, 0, 0, 128, 0, 0])
    return image


PICTURES = {
    "ones.png": Image.fromarray(ONES),
    "bits.png": Image.fromarray(DISC),
    "deep.png": Image.fromarray(ONES.astype(np.uint16)),
    "labels.png": Image.fromarray(ONES * np.where(np.arange(64) < 22, 1, 200).astype(np.uint8)),
    "palette.png": with_palette(),
    "blue.png": Image.fromarray(ONES[..., None] * np.uint8([0, 0, 90])),
    "viridis.png": Image.fromarray(np.where(DISC[..., None], np.uint8([253, 231, 37]), np.uint8([68, 1, 84]))),
    "cutout.png": Image.fromarray(np.dstack([NOISE, ONES * 255])),
    "opaque.png": Image.fromarray(ONES * 255).convert("RGBA"),
    "soft.png": Image.fromarray(cv2.GaussianBlur(ONES * 255, (0, 0), 0.6)),
    "lossy.jpg": Image.fromarray(ONES * 255),
}


@pytest.mark.parametrize("name", PICTURES)
def test_masks_as_tools_save_them(tmp_path, name):
    PICTURES[name].save(tmp_path / name)
    assert np.array_equal(read_mask(tmp_path / name, 64, 48), DISC)


@pytest.mark.parametrize("mask", [DISC, np.ones_like(DISC)])
def test_round_trip(tmp_path, mask):
    write_mask(tmp_path / "mask.png", mask)
    assert np.array_equal(read_mask(tmp_path / "mask.png", 64, 48), mask)


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [(ONES.T, "48×64 but the photo is 64×48"), (ONES * 0, "empty"), (~DISC, "inverted"), (NOISE[..., 0], "shades")],
)
def test_unusable_masks_are_refused(tmp_path, pixels, cause):
    Image.fromarray(pixels).save(tmp_path / "mask.png")
    with pytest.raises(StudioError, match=rf"mask\.png.*{cause}"):
        read_mask(tmp_path / "mask.png", 64, 48)
