"""Pictures of a calibration. Each is returned as RGB pixels, and saved to `out` if that is given."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from studio.calibration.arrows import arrows, magnification
from studio.calibration.chart import draw_chart
from studio.calibration.guides import ground_grid
from studio.calibration.result import Calibration
from studio.formats.photo import write_picture
from studio.geometry.arrays import Pixels
from studio.geometry.camera import Camera
from studio.geometry.cuboid import corners_between
from studio.geometry.undistort import undistorted
from studio.operations.inputs import PathLike, PhotoLike, camera_for, load_photo
from studio.operations.strokes import BOX_EDGES, Colour, draw_axes, draw_lines, seen_segments

GRID, BOUNDS, RESIDUAL, CHECK, DOUBT = (98, 179, 255), (90, 235, 110), (255, 90, 160), (255, 225, 60), (255, 150, 60)


def calibration_overlay(
    photo: PhotoLike, calibration: Calibration, index: int = 0, *, out: PathLike | None = None
) -> Pixels:
    """The calibration's photo number `index`, with residuals, objects' bounds and axes, and the ground grid."""
    camera, fit = calibration.camera, calibration.photos[index]
    plain = _pixels_for(photo, camera)
    canvas, stroke = plain.copy(), max(round(max(camera.width, camera.height) / 900), 1)
    draw_lines(canvas, ground_grid(calibration, index), GRID, stroke)
    canvas = cv2.addWeighted(canvas, 0.65, plain, 0.35, 0)
    for target in fit.targets:
        edges = corners_between(np.array(target.bounds))[BOX_EDGES]
        draw_lines(canvas, seen_segments(edges, camera, target.stance.camera_from_frame), BOUNDS, stroke)
        draw_axes(canvas, camera, target.stance.camera_from_frame, np.ptp(target.bounds, axis=0).max() / 4, 2 * stroke)
    fitted = [fit.lines, *(target.residuals for target in fit.targets)]
    checks = [target.checks for target in fit.targets if target.checks.pixels]
    scale = magnification([*fitted, *checks], camera.width)
    for group, colour in ((fitted, RESIDUAL), (checks, CHECK)):
        for each in group:
            tails, errors = np.reshape(each.pixels, (-1, 2)), np.reshape(each.errors, (-1, 2))
            draw_lines(canvas, arrows(tails, errors * scale).reshape(-1, 6, 2)[:, :5], colour, stroke)
            draw_lines(canvas, tails[:, None].repeat(2, axis=1), colour, 2 * stroke + 1)
    legend = [(f"Residuals, {scale:g} times as long", RESIDUAL), ("Object bounds", BOUNDS), ("Ground", GRID)]
    legend += [("Check points", CHECK)] * bool(checks)
    legend += [("Focal length not determined", DOUBT)] * (not calibration.well_determined)
    return _saved(_with_legend(canvas, legend), out)


def undistort(photo: PhotoLike, camera: Camera, *, out: PathLike | None = None) -> Pixels:
    """The photo with straight lines straight. A standard lens keeps its K; a fisheye is zoomed out."""
    return _saved(undistorted(_pixels_for(photo, camera), camera)[0], out)


def calibration_plot(calibration: Calibration, *, out: PathLike | None = None) -> Pixels:
    """Cost against focal length, with the interval and the prior, beside the map of expected error."""
    return _saved(draw_chart(calibration), out)


def _pixels_for(photo: PhotoLike, camera: Camera) -> Pixels:
    """Refuses a photo of another size than the camera's."""
    camera_for(picture := load_photo(photo), camera)
    return picture.pixels


def _with_legend(canvas: Pixels, legend: list[tuple[str, Colour]]) -> Pixels:
    """In a strip below the photo, so that it hides nothing and pixels keep their coordinates."""
    size = max(canvas.shape[1] // 54, 6)
    strip = Image.new("RGB", (canvas.shape[1], 2 * size), (24, 27, 33))
    pen, x = ImageDraw.Draw(strip), float(size)
    for text, colour in legend:
        pen.text((x, size), text, colour, anchor="lm", font_size=size)
        x += pen.textlength(text, font_size=size) + 1.5 * size
    return np.vstack([canvas, np.array(strip)])


def _saved(picture: Pixels, out: PathLike | None) -> Pixels:
    if out is not None:
        write_picture(Path(out), picture)
    return picture
