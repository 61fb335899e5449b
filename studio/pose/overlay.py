"""Drawing a pose over its photo, through the lens model."""

import cv2
import numpy as np

from studio.alignment.comparison import Comparison
from studio.alignment.placement import Placement
from studio.alignment.view import Sighting
from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.pose.layers import Layers
from studio.rendering.model import Model

SIZE = 560
"""The object's side in the pictures, at most."""
FULL_DIFFERENCE = 0.35
TRUSTED_COLOUR, DOUBTFUL_COLOUR = (60, 230, 120), (255, 170, 40)


def draw_layers(model: Model, pixels: Pixels, camera: Camera, camera_from_object: Pose, mask: Mask | None) -> Layers:
    """The light is fitted within `mask`, or wherever the mesh lies if there is none."""
    points = camera_from_object.apply(model.mesh.hull)
    if mask is None or not mask.any():
        sighting = Sighting(pixels, camera, _footprint(camera, points))
    else:
        sighting = Sighting(pixels, camera, mask)
    view = sighting.view(SIZE, 0.02, including=points, zoom=4)
    comparison = Comparison(model, view, 1)
    placement = Placement(Pose.stack([view.view_from_camera @ camera_from_object]), model.mesh.centre)
    comparison.render(placement, edges=False, shade=True)
    fitted = comparison.read_fitted()[0]
    coverage = fitted[..., 3]

    def in_photo(view_pixels: Floats) -> Floats:
        return camera.project(view.view_from_camera.inverse().apply(view.camera.rays(view_pixels)))

    contours = cv2.findContours(_doubled(coverage), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    outline = [in_photo(cv2.approxPolyDP(line, 1.2, True)[:, 0] / 2 - 0.25) for line in contours if len(line) > 12]

    masked = view.mask if mask is not None else coverage
    error = np.where(coverage > 0, np.abs(fitted[..., :3] - view.colours).mean(2) / FULL_DIFFERENCE, 1)
    heat = cv2.applyColorMap(_bytes(error), cv2.COLORMAP_INFERNO)[..., ::-1]

    border = in_photo(Box(0, 0, view.camera.width, view.camera.height).border)
    size = np.array([camera.width, camera.height])
    left, top = np.clip(np.floor(border.min(0)), 0, size - 1).astype(int).tolist()
    width, height = np.maximum(np.minimum(np.ceil(border.max(0)), size) - [left, top], 1).astype(int).tolist()
    scaled = (max(round(side * view.magnification), 1) for side in (width, height))
    sources = view.camera.warp_from(
        camera.cropped(left, top, width, height).resized(*scaled), view.view_from_camera.rotation
    )
    render = cv2.remap(fitted, sources, None, cv2.INTER_LINEAR)
    render[..., :3] /= np.maximum(render[..., 3:], 1e-3)
    difference = cv2.remap(np.dstack([heat, _bytes(np.maximum(coverage, masked))]), sources, None, cv2.INTER_LINEAR)
    return Layers(Box(left - 0.5, top - 0.5, width, height), _bytes(render), difference, outline)


def composed(pixels: Pixels, layers: Layers, *, trusted: bool, opacity: float = 0.5) -> Pixels:
    """The photo with the render blended in and the outline drawn, green if trusted and orange if not."""
    picture = pixels.copy()
    left, top, width, height = round(layers.box.x + 0.5), round(layers.box.y + 0.5), *map(round, layers.box[2:])
    region = picture[top : top + height, left : left + width]
    render = cv2.resize(layers.render, (width, height), interpolation=cv2.INTER_AREA)
    share = render[..., 3] * np.float32(opacity / 255)
    region[:] = cv2.blendLinear(np.ascontiguousarray(render[..., :3]), region, share, 1 - share)
    lines = [np.round(line * 16).astype(np.int32) for line in layers.outline]
    thickness = max(1, round(max(picture.shape) / 700))
    cv2.polylines(picture, lines, True, TRUSTED_COLOUR if trusted else DOUBTFUL_COLOUR, thickness, cv2.LINE_AA, shift=4)
    return picture


def _footprint(camera: Camera, points_in_camera: Floats) -> Mask:
    """The convex hull of the points in the photo, or all of it if none of the hull shows."""
    footprint = np.zeros((camera.height, camera.width), np.uint8)
    if (points_in_camera[:, 2] > 0).all():
        pixels = np.clip(camera.project(points_in_camera), -1e5, 1e5).astype(np.int32)
        cv2.fillConvexPoly(footprint, cv2.convexHull(pixels), 1)
    return footprint > 0 if footprint.any() else footprint == 0


def _doubled(coverage: Floats) -> Pixels:
    # Contours run through the centres of border pixels; at twice the size they lie only a quarter pixel inside.
    return (cv2.resize(coverage, None, fx=2, fy=2) > 0.3).astype(np.uint8)


def _bytes(values: Floats) -> Pixels:
    return (values.clip(0, 1) * 255 + 0.5).astype(np.uint8)
