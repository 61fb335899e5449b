import importlib.util

import numpy as np
import pytest
from PIL import ExifTags, Image

from studio.formats.photo import PhotoHeader, read_photo, read_photo_header, write_picture
from studio.runtime.errors import StudioError

UPRIGHT = np.kron(np.uint8([[0, 50, 100], [150, 200, 255]]), np.ones((16, 16), np.uint8))
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.T,
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].T,
    8: np.rot90(UPRIGHT, -1),
}


def assert_upright(path, orientation=1):
    pixels = read_photo(path).pixels
    assert (pixels.shape, pixels.dtype) == ((32, 48, 3), np.uint8)
    assert np.abs(pixels.astype(int) - UPRIGHT[..., None]).mean() < 2
    assert read_photo_header(path) == PhotoHeader(48, 32, None, orientation=orientation)


@pytest.mark.parametrize("suffix", ["JPG", "png", "tif", "webp", "heic"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_comes_upright(tmp_path, orientation, suffix):
    path = tmp_path / f"фото 1.{suffix}"
    if suffix == "heic":
        if importlib.util.find_spec("pillow_heif") is None:
            with pytest.raises(StudioError, match=r"\[heic\]"):
                read_photo(path)
            return
        importlib.import_module("pillow_heif").register_heif_opener()
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(STORED[orientation]).convert("RGB").save(path, exif=exif.tobytes())
    assert_upright(path, orientation)


@pytest.mark.parametrize("kind", ["L.png", "LA.png", "RGBA.png", "P.png", "CMYK.jpg", "RGB.bmp", "F.tif"])
def test_every_mode_becomes_rgb(tmp_path, kind):
    Image.fromarray(UPRIGHT).convert(kind.partition(".")[0]).save(tmp_path / kind)
    assert_upright(tmp_path / kind)


@pytest.mark.parametrize("factor", [4, 16, 257])
def test_deep_grey_is_scaled_by_the_bits_it_uses(tmp_path, factor):
    Image.fromarray(UPRIGHT.astype(np.uint16) * factor).save(tmp_path / "deep.png")
    assert_upright(tmp_path / "deep.png")


SENSOR = {"FocalLength": 50.0, "FocalPlaneXResolution": 2000.0, "FocalPlaneResolutionUnit": 3}


@pytest.mark.parametrize(
    ("tags", "focal"),
    [
        ({"FocalLengthIn35mmFilm": 36}, 48),
        ({"FocalLengthIn35mmFilm": 0, "FocalLength": 4.0}, None),
        ({**SENSOR, "ExifImageWidth": 4800, "ExifImageHeight": 3200}, 100),
        ({**SENSOR, "ExifImageWidth": 3200, "ExifImageHeight": 4800}, 100),
        ({"FocalLengthIn35mmFilm": 36, "ExifImageWidth": 4000, "ExifImageHeight": 3000}, None),
    ],
)
def test_focal_length_from_exif(tmp_path, tags, focal):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif).update({ExifTags.Base[name].value: value for name, value in tags.items()})
    Image.fromarray(UPRIGHT).save(tmp_path / "a.jpg", exif=exif)
    assert read_photo(tmp_path / "a.jpg").focal_px == pytest.approx(focal)
    assert read_photo_header(tmp_path / "a.jpg").focal_px == pytest.approx(focal)


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_a_cut_off_photo_has_a_header_but_no_pixels(tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    write_picture(path, np.random.default_rng(0).integers(256, size=(64, 80, 3), dtype=np.uint8))
    path.write_bytes(path.read_bytes()[:2000])
    assert read_photo_header(path) == PhotoHeader(80, 64, None)
    with pytest.raises(StudioError, match=r"cut\..*cut off"):
        read_photo(path)


def test_other_failures_name_their_cause(tmp_path):
    with pytest.raises(StudioError, match=r"a\.jpg: no such file"):
        read_photo(tmp_path / "a.jpg")
    (tmp_path / "a.jpg").write_text("<html>")
    with pytest.raises(StudioError, match="not a picture"):
        read_photo(tmp_path / "a.jpg")
    with pytest.raises(StudioError, match=r"must end in one of \.png"):
        write_picture(tmp_path / "overlay", UPRIGHT)


def test_the_device_and_the_pixel_pitch(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Make], exif[ExifTags.Base.Model] = "Acme ", "Acme Z1"
    exif.get_ifd(ExifTags.IFD.Exif).update({ExifTags.Base[name]: value for name, value in SENSOR.items()})
    Image.fromarray(UPRIGHT).save(tmp_path / "photo.jpg", exif=exif)
    for facts in (read_photo(tmp_path / "photo.jpg"), read_photo_header(tmp_path / "photo.jpg")):
        assert (facts.device, facts.pixel_pitch) == ("Acme Z1 at 50 mm", pytest.approx(5e-6))
