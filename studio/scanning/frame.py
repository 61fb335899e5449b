"""A map's origin, axes and real size. Each function gives a new map; points are (3,), in the given map's frame."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations, product

import numpy as np
from numpy.typing import ArrayLike

from studio.geometry.arrays import Floats, normalised
from studio.geometry.pose import Pose
from studio.runtime.errors import StudioError
from studio.scanning.maps import Keyframe, ObjectMap
from studio.scanning.squaring import own_axes

AXES = "x", "y", "z"
APART = 0.02
"""Points nearer than this share of the map's radius give no sound length or direction."""
SHORTEST, LONGEST = 1e-6, 1e4
NEIGHBOURS, REACH = 8, 0.12
"""The points whose surface a click lands on, and how far the nearest may be, as a share of the picture's side."""
LEAST_PARALLAX, MOST_MISS = np.radians(5), 0.03


def sized_by_points(mapped: ObjectMap, first: ArrayLike, second: ArrayLike, metres: float) -> ObjectMap:
    """In metres, from the real distance between two points."""
    return _sized(mapped, float(np.linalg.norm(np.subtract(first, second))), metres)


def sized_by_side(mapped: ObjectMap, metres: float, axis: str | None = None) -> ObjectMap:
    """In metres, from the real length of the object along "x", "y" or "z", or else of its longest side."""
    sides = np.ptp(mapped.bounds, axis=0)
    return _sized(mapped, float(sides.max() if axis is None else sides[_index(axis)]), metres)


def with_origin(mapped: ObjectMap, origin: str | ArrayLike) -> ObjectMap:
    """At a point, at the "centre" of the box, or in the middle of its "bottom", where z is least."""
    if isinstance(origin, str):
        if origin not in ("centre", "bottom"):
            raise StudioError(f"The origin is 'centre', 'bottom' or a point, not '{origin}'.")
        middle = mapped.bounds.mean(0)
        origin = middle if origin == "centre" else [*middle[:2], mapped.bounds[0, 2]]
    return mapped.moved(Pose(np.eye(3), -np.asarray(origin, float)))


def with_axes(mapped: ObjectMap, origin: ArrayLike, along_x: ArrayLike, towards_y: ArrayLike) -> ObjectMap:
    """With its origin at the first point, x through the second, and the third in the xy plane on the side of +y."""
    x, other = np.subtract(along_x, origin, dtype=float), np.subtract(towards_y, origin, dtype=float)
    z, least = np.cross(x, other), APART * mapped.radius
    if not (np.linalg.norm(x) > least and np.linalg.norm(z) > least * np.linalg.norm(x)):
        raise StudioError("The three points lie nearly on one line. Choose them far apart, like a face's corners.")
    return with_origin(mapped, origin).moved(Pose.from_rotation(normalised(np.stack([x, np.cross(z, x), z]))))


def squared(mapped: ObjectMap) -> ObjectMap:
    """Turned about its origin, as little as it takes for the axes to follow its flat faces or its tightest box."""
    axes = own_axes(mapped.points)
    choices = (
        axes[list(order)] * np.c_[[*signs]] for order in permutations(range(3)) for signs in product(*[(1, -1)] * 3)
    )
    return mapped.moved(Pose.from_rotation(max((each for each in choices if np.linalg.det(each) > 0), key=np.trace)))


def turned(mapped: ObjectMap, axis: str, quarters: int = 1) -> ObjectMap:
    """The object turned by right angles about "x", "y" or "z", anticlockwise as seen from that axis's tip."""
    unit = np.eye(3)[_index(axis)]
    quarter = np.outer(unit, unit) + np.cross(np.eye(3), unit)
    return mapped.moved(Pose.from_rotation(np.linalg.matrix_power(quarter, quarters % 4)))


def point_at(mapped: ObjectMap, keyframe: int, pixel: ArrayLike) -> Floats:
    """The place on the object at a pixel of a keyframe's picture, on the plane of the map's points around it."""
    view, at = _clicked(mapped, keyframe, pixel)
    offsets = view.pixels - at
    near = np.argsort(np.linalg.norm(offsets, axis=1))[:NEIGHBOURS]
    if not len(near) or np.linalg.norm(offsets[near[0]]) > REACH * view.camera.width:
        raise StudioError(
            f"Keyframe {keyframe} has no point of the map near {at[0]:g},{at[1]:g}. Choose a marked place."
        )
    # On a plane, inverse depth is linear in the pixel. The two last rows keep points in a line from tilting it.
    nearness = 1 / view.view_from_object.apply(mapped.points[view.points[near]])[:, 2]
    weights = 1 / (np.linalg.norm(offsets[near], axis=1) + 1)
    rows = np.vstack([np.c_[offsets[near], np.ones(len(near))] * weights[:, None], 0.05 * np.eye(2, 3)])
    fitted = np.linalg.lstsq(rows, np.r_[nearness * weights, 0, 0])[0][2]
    return view.view_from_object.inverse().apply(view.camera.rays(at) / fitted)


def point_between(mapped: ObjectMap, clicks: Sequence[tuple[int, ArrayLike]]) -> Floats:
    """The place that several keyframes show at these pixels. It needs no map point nearby, so it suits a corner."""
    views = [_clicked(mapped, *click) for click in clicks]
    sights = np.array([view.camera.directions(at) @ view.view_from_object.rotation for view, at in views])
    if (sights @ sights.T).min() > np.cos(LEAST_PARALLAX):
        raise StudioError("Those keyframes see the point from nearly one side. Choose two that are farther apart.")
    across = np.eye(3) - sights[:, :, None] * sights[:, None]
    starts = mapped.viewpoints[[keyframe for keyframe, _ in clicks], :, None]
    point = np.linalg.solve(across.sum(0), (across @ starts).sum(0))
    if np.linalg.norm(across @ (point - starts), axis=1).max() > MOST_MISS * mapped.radius:
        raise StudioError("Those pixels do not show one place on the object.")
    return point[:, 0]


def check_length(metres: float) -> None:
    if not SHORTEST <= metres <= LONGEST:
        raise StudioError(f"The known length must be between a micrometre and 10 km, not {metres:g} m.")


def _clicked(mapped: ObjectMap, keyframe: int, pixel: ArrayLike) -> tuple[Keyframe, Floats]:
    if not 0 <= keyframe < len(mapped.keyframes):
        raise StudioError(f"The map has the keyframes 0 to {len(mapped.keyframes) - 1}, and no {keyframe}.")
    view, at = mapped.keyframes[keyframe], np.asarray(pixel, float)
    if not view.camera.sees(view.camera.rays(at)):
        raise StudioError(
            f"{at[0]:g},{at[1]:g} is outside keyframe {keyframe}, which is {view.camera.width} pixels wide."
        )
    return view, at


def _sized(mapped: ObjectMap, length: float, metres: float) -> ObjectMap:
    check_length(metres)
    if not length > APART * mapped.radius:
        raise StudioError("That length is too small a part of the object to give its size. Measure a longer one.")
    return replace(mapped.moved(Pose(np.eye(3), np.zeros(3)), metres / length), scaled=True)


def _index(axis: str) -> int:
    if axis not in AXES:
        raise StudioError(f"An axis is x, y or z, not '{axis}'.")
    return AXES.index(axis)
