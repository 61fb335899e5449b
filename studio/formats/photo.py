"""Photos, upright, with the focal length that their EXIF data gives."""

import io
import math
import shutil
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

import cv2
from PIL import ExifTags, Image

from studio.formats.failures import reading
from studio.formats.picture import header_exif, is_plain, open_picture, photo_pixels, stored_orientation, upright_size
from studio.geometry.arrays import Pixels
from studio.runtime.errors import StudioError
from studio.runtime.files import check_suffix, replacing

FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)
MOST_DECODED = 51_000_000
"""Pixels, for a photo that is to be reduced."""
MM_PER_RESOLUTION_UNIT = {2.0: 25.4, 3.0: 10.0, 4.0: 1.0, 5.0: 0.001}
SAVE_OPTIONS: dict[str, dict[str, int]] = {
    ".png": {"compress_level": 3},
    ".jpg": {"quality": 95},
    ".jpeg": {"quality": 95},
    ".webp": {"quality": 95},
    ".tif": {},
    ".tiff": {},
    ".bmp": {},
}


@dataclass(frozen=True, eq=False)
class Photo:
    pixels: Pixels
    """(height, width, 3), upright."""
    focal_px: float | None
    """From EXIF, so good to a few per cent."""
    pixel_pitch: float | None = None
    """The side of one of this photo's pixels on the sensor, in metres, from EXIF."""
    device: str | None = None
    """EXIF's make, model, lens and focal length, which tell cameras and zoom settings apart."""
    cropped: bool = False
    """Whether EXIF gives it another shape than it has."""
    full_size: tuple[int, int] | None = None
    """The width and height of the upright photo in its file, if it was reduced as it was read."""
    orientation: int = 1
    """EXIF's, which has been applied."""


@dataclass(frozen=True)
class PhotoHeader:
    """The upright size, and what a `Photo` takes from EXIF."""

    width: int
    height: int
    focal_px: float | None
    pixel_pitch: float | None = None
    device: str | None = None
    orientation: int = 1


def read_photo(path: Path) -> Photo:
    with reading(path), open_picture(path) as image:
        optics, cropped = _optics(image), _scale(image, _known(image)) is None
        orientation = stored_orientation(image)
        return Photo(photo_pixels(image), *optics, cropped, orientation=orientation)


def read_reduced_photo(source: Path | bytes, side: int) -> Photo:
    """From a file or its content, reduced by a whole factor that leaves the longer side at least `side` pixels.

    A JPEG is decoded at that size, which is several times quicker.
    """
    name, file = (source, source) if isinstance(source, Path) else (Path("the photo"), io.BytesIO(source))
    with reading(name), open_picture(file) as image:
        (focal_px, _, device), size, orientation = _optics(image), upright_size(image), stored_orientation(image)
        factor = max(max(size) // side, 1)
        image.draft(None, (max(image.width // factor, 1), max(image.height // factor, 1)))
        if image.width * image.height > MOST_DECODED:
            raise StudioError(f"it has more than {MOST_DECODED // 10**6} million pixels and is not a JPEG")
        pixels = reduced_pixels(photo_pixels(image), side)
        focal_px = focal_px and focal_px * max(pixels.shape[:2]) / max(size)
        return Photo(pixels, focal_px, device=device, full_size=size, orientation=orientation)


def reduced_pixels(pixels: Pixels, side: int) -> Pixels:
    """As in `read_reduced_photo`."""
    if (factor := max(pixels.shape[:2]) // side) < 2:
        return pixels
    return cv2.resize(pixels, [max(each // factor, 1) for each in pixels.shape[1::-1]], interpolation=cv2.INTER_AREA)


def read_photo_header(path: Path) -> PhotoHeader:
    """Decodes no pixels."""
    with reading(path), open_picture(path) as image:
        width, height = upright_size(image)
        return PhotoHeader(width, height, *_optics(image), stored_orientation(image))


def write_picture(path: Path, pixels: Pixels) -> None:
    """Writes grey (height, width), RGB or RGBA pixels in the format that the suffix names."""
    check_suffix(path, SAVE_OPTIONS)
    with replacing(path) as scratch:
        Image.fromarray(pixels).save(scratch, None, **SAVE_OPTIONS[path.suffix.lower()])


def write_phone_photo(path: Path, pixels: Pixels, equivalent_mm: int) -> None:
    """A JPEG whose EXIF gives the focal length as a phone's does: in full-frame terms, and rounded."""
    exif, tags, (height, width) = Image.Exif(), ExifTags.Base, pixels.shape[:2]
    exif[tags.Software] = "Pose Studio"
    exif[ExifTags.IFD.Exif] = {
        tags.FocalLengthIn35mmFilm: equivalent_mm,
        tags.ExifImageWidth: width,
        tags.ExifImageHeight: height,
    }
    with replacing(path) as scratch:
        Image.fromarray(pixels).save(scratch, "JPEG", quality=90, exif=exif)


def copy_upright(source: Path, target: Path) -> None:
    """Writes the photo upright, in the format of the target's suffix. A file that is so already is copied as it is."""
    with reading(source), open_picture(source) as image:
        ready = is_plain(image) and image.format == Image.registered_extensions()[target.suffix]
    if ready:
        with replacing(target) as scratch:
            shutil.copyfile(source, scratch)
    else:
        write_picture(target, read_photo(source).pixels)


def _optics(image: Image.Image) -> tuple[float | None, float | None, str | None]:
    """The focal length in pixels, the pixel pitch and the device."""
    exif, tags = header_exif(image), ExifTags.Base
    entries = exif.get_ifd(ExifTags.IFD.Exif)
    known = _known(image)
    focal_px, focal_mm = _focal_px(image, known), known.get(tags.FocalLength)
    names = (exif.get(tags.Make), exif.get(tags.Model), entries.get(tags.LensModel))
    words = [word for name in names if isinstance(name, str) for word in name.replace("\0", " ").split()]
    if focal_mm:
        words.append(f"at {focal_mm:g} mm")
    # A phone's digital zoom shows only in the equivalent.
    if tags.FocalLengthIn35mmFilm in known:
        words.append(f"({known[tags.FocalLengthIn35mmFilm]:g} mm equivalent)")
    pixel_pitch = focal_mm / 1000 / focal_px if focal_mm and focal_px else None
    return focal_px, pixel_pitch, " ".join(dict.fromkeys(words)) or None


def _known(image: Image.Image) -> dict[int, float]:
    entries = header_exif(image).get_ifd(ExifTags.IFD.Exif)
    # Cameras write 0, or 0/0, for what they do not know.
    return {tag: float(value) for tag, value in entries.items() if isinstance(value, Real) and float(value) > 0}


def _scale(image: Image.Image, known: dict[int, float]) -> float | None:
    """Its size over the size that it was taken at, or None if it was cropped since."""
    tags = ExifTags.Base
    short, long = sorted(image.size)
    taken_short, taken_long = sorted(
        (known.get(tags.ExifImageWidth, image.width), known.get(tags.ExifImageHeight, image.height))
    )
    return long / taken_long if math.isclose(long / short, taken_long / taken_short, rel_tol=0.02) else None


def _focal_px(image: Image.Image, known: dict[int, float]) -> float | None:
    tags = ExifTags.Base
    if (scale := _scale(image, known)) is None:
        # The field of view is no longer the one that EXIF describes.
        return None
    if tags.FocalLengthIn35mmFilm in known:
        return known[tags.FocalLengthIn35mmFilm] * math.hypot(*image.size) / FULL_FRAME_DIAGONAL_MM
    unit_mm = MM_PER_RESOLUTION_UNIT.get(known.get(tags.FocalPlaneResolutionUnit, 2.0))
    if unit_mm and tags.FocalLength in known and tags.FocalPlaneXResolution in known:
        return known[tags.FocalLength] * known[tags.FocalPlaneXResolution] / unit_mm * scale
    return None
