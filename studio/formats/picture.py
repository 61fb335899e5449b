"""Decoding picture files, for photos, masks and textures alike."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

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
    return image.mode == "RGB" and _orientation(image) == 1 and not _has_deep_colour(image) and not _profile(image)


def has_deep_grey(image: Image.Image) -> bool:
    """Whether it has one channel of more than 8 bits, which Pillow's conversions would clip."""
    return image.mode.startswith(("I", "F"))


def rgb_pixels(image: Image.Image) -> Pixels:
    """(height, width, 3). Alpha is dropped."""
    if has_deep_grey(image):
        image = _narrowed(np.asarray(image))
    if image.mode == "P":
        image = image.convert("RGBA")
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def photo_pixels(image: Image.Image) -> Pixels:
    """Upright sRGB (height, width, 3), from a picture that is open but not yet decoded. Alpha is dropped."""
    profile = _profile(image)
    image = _deep_colour(image) if _has_deep_colour(image) else upright(image)
    if profile and image.mode in ("RGB", "RGBA", "CMYK"):
        # A viewer, too, passes over a profile that does not suit the pixels.
        with suppress(ImageCms.PyCMSError):
            image = ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
    return rgb_pixels(image)


def stored_orientation(image: Image.Image) -> int:
    """EXIF's 1 to 8, whether we turn the pixels or the decoder does. Ask before it is decoded."""
    value = image.info.get("original_orientation") or header_exif(image).get(ExifTags.Base.Orientation)
    return int(value) if value in UPRIGHT_TURNS else 1


def _profile(image: Image.Image) -> ImageCms.ImageCmsProfile | None:
    """Its colour profile, unless that is sRGB or cannot be read."""
    with suppress(OSError, ImageCms.PyCMSError):
        if content := image.info.get("icc_profile"):
            profile = ImageCms.ImageCmsProfile(io.BytesIO(content))
            return None if "sRGB" in ImageCms.getProfileDescription(profile) else profile
    return None


def _has_deep_colour(image: Image.Image) -> bool:
    return image.format in ("PNG", "TIFF") and bool(re.search(r"RGB[AX]?;16", str(getattr(image, "tile", ""))))


def _deep_colour(image: Any) -> Image.Image:
    """Upright. Pillow keeps only the high byte, which is nearly black if a sensor's 12 bits are stored in 16."""
    image.fp.seek(0)
    content, turn = image.fp.read(), UPRIGHT_TURNS.get(stored_orientation(image))
    if np.asarray(image)[..., :3].max() >= 2 ** (14 - 8):
        return upright(image)
    from imagecodecs import png_decode, tiff_decode

    narrowed = _narrowed((png_decode(content) if image.format == "PNG" else tiff_decode(content))[..., :3])
    return narrowed if turn is None else narrowed.transpose(turn)


def _narrowed(deep: np.ndarray) -> Image.Image:
    """To 8 bits. Machine-vision cameras store 10 or 12 bits in 16 without saying so."""
    values = np.nan_to_num(deep.astype(np.float32), copy=False).clip(0)
    peak = float(values.max())
    whites = [1] * (deep.dtype.kind == "f") + [2**bits - 1 for bits in SENSOR_BITS]
    values *= 255 / next((white for white in whites if white >= peak), peak)
    return Image.fromarray(np.rint(values, out=values).astype(np.uint8))


def _orientation(image: Image.Image) -> int:
    # Pillow turns a TIFF itself.
    return 1 if image.format == "TIFF" else header_exif(image).get(ExifTags.Base.Orientation, 1)
