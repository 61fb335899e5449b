"""Decoding picture files, for photos, masks and textures alike."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from studio.formats.failures import import_extra
from studio.formats.suffixes import HEIC_SUFFIXES
from studio.geometry.arrays import Pixels
from studio.runtime.errors import StudioError

# Naming the formats keeps Pillow from handing a disguised PostScript file to Ghostscript.
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "PPM", "DDS", "TGA")
SENSOR_BITS = (8, 10, 12, 14, 16, 32)
UPRIGHT_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@contextmanager
def open_picture(source: Path | BinaryIO) -> Iterator[Image.Image]:
    """The picture with only its header read. Use it inside `reading`."""
    formats: tuple[str, ...] = FORMATS
    if isinstance(source, Path) and source.suffix.lower() in HEIC_SUFFIXES:
        import_extra("pillow_heif", "heic").register_heif_opener()
        formats = ("HEIF", *FORMATS)
    # Pillow warns of odd EXIF entries and of sizes that phones now reach; neither harms the pixels.
    with warnings.catch_warnings(action="ignore"):
        try:
            image = Image.open(source, formats=formats)
        except UnidentifiedImageError as error:
            raise StudioError("it is not a picture in a known format") from error
        except Image.DecompressionBombError as error:
            raise StudioError("it has more than 178 million pixels") from error
        with image:
            yield image


def header_exif(image: Image.Image) -> Image.Exif:
    # The PNG class overrides this method with one that decodes every pixel.
    return Image.Image.getexif(image)


def upright_size(image: Image.Image) -> tuple[int, int]:
    """Width and height once the EXIF orientation is applied."""
    return (image.height, image.width) if _orientation(image) in (5, 6, 7, 8) else image.size


def upright(image: Image.Image) -> Image.Image:
    turn = UPRIGHT_TURNS.get(_orientation(image))
    return image if turn is None else image.transpose(turn)


def is_plain(image: Image.Image) -> bool:
    """Whether any program that opens it gets the upright RGB pixels that `rgb_pixels` gives."""
    return image.mode == "RGB" and _orientation(image) == 1


def has_deep_grey(image: Image.Image) -> bool:
    """Whether it has one channel of more than 8 bits, which Pillow's conversions would clip."""
    return image.mode.startswith(("I", "F"))


def rgb_pixels(image: Image.Image) -> Pixels:
    """(height, width, 3). Alpha is dropped."""
    if has_deep_grey(image):
        values = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        peak = float(values.max())
        # Machine-vision cameras store 10 or 12 bits in 16 without saying so.
        whites = [1] * (image.mode == "F") + [2**bits - 1 for bits in SENSOR_BITS]
        white = next((white for white in whites if white >= peak), peak)
        image = Image.fromarray(np.rint(values * (255 / white)).astype(np.uint8))
    if image.mode == "P":
        image = image.convert("RGBA")
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def _orientation(image: Image.Image) -> int:
    # Pillow turns a TIFF itself.
    return 1 if image.format == "TIFF" else header_exif(image).get(ExifTags.Base.Orientation, 1)
