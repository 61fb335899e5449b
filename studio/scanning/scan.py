"""From footage of an object to its map."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from studio.geometry.box import Box
from studio.geometry.pose import Pose, looking_along
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress
from studio.runtime.threads import serial_algebra
from studio.scanning.cleaning import near_body, well_placed
from studio.scanning.close_ups import CloseUp, close_up, match_close_ups
from studio.scanning.features import as_bytes
from studio.scanning.following import Glimpse
from studio.scanning.maps import Keyframe, ObjectMap
from studio.scanning.reconstruction import Reconstruction
from studio.scanning.solving import solve, widest_turn

HARDLY_MOVED = 8
"""With no more keyframes than this, a failure is put down to the motion."""
FEWEST_KEYFRAMES, FEWEST_POINTS, FEWEST_FEATURES = 3, 60, 40
LEAST_TURN = np.radians(10)
MORE_VIEWS = "Walk around it, or turn it slowly before the camera, by at least 30° and best all the way."
MORE_TEXTURE = "Film it larger and in even light, move slowly, or put stickers on its plain or shiny parts."


@dataclass(frozen=True, eq=False)
class Scan:
    map: ObjectMap
    boxes: dict[int, Box]
    """Of the 2D tracker, by frame."""
    taken: int
    """How many keyframes there were, with those that could not be placed."""

    @property
    def turn(self) -> float:
        """The widest angle between two keyframes' lines of sight, in radians."""
        return widest_turn(self.map.viewpoints, self.map.centre)


@serial_algebra()
def scan(glimpses: Iterable[Glimpse], progress: Progress) -> Scan:
    """Raises `StudioError` with advice if the footage cannot give a sound map."""
    boxes, made = {}, {}
    with ThreadPoolExecutor(1) as pool:
        for glimpse in glimpses:
            boxes[glimpse.frame] = glimpse.box
            if glimpse.mask is not None:
                made[glimpse.frame] = pool.submit(close_up, glimpse, glimpse.mask)
    close_ups = [each.result() for each in made.values()]
    if np.median([len(each.features) for each in close_ups]) < FEWEST_FEATURES:
        raise StudioError(f"The object shows too little texture to be mapped. {MORE_TEXTURE}")
    if len(close_ups) < FEWEST_KEYFRAMES:
        raise StudioError(f"The view of the object hardly changes, which leaves its depth unknown. {MORE_VIEWS}")
    progress.report("Matching the keyframes")
    matches = match_close_ups(close_ups)
    scene = solve(close_ups, matches, progress) if matches else None
    if scene is None or len(scene.view_from_world) < FEWEST_KEYFRAMES:
        if len(close_ups) <= HARDLY_MOVED and len(matches) >= len(close_ups) - 1:
            raise StudioError(f"The view of the object turns too little to tell its depth. {MORE_VIEWS}")
        raise StudioError(f"The views of the object do not fit one rigid shape. {MORE_TEXTURE} Check the camera too.")
    scene = scene.with_points(well_placed(scene, close_ups))
    if len(scene.points) < FEWEST_POINTS:
        raise StudioError(f"Only {len(scene.points)} points of the object could be placed. {MORE_VIEWS} {MORE_TEXTURE}")
    result = Scan(_assembled(scene.with_points(near_body(scene.points)), close_ups), boxes, len(close_ups))
    if result.turn < LEAST_TURN:
        turn = f"{np.degrees(result.turn):.0f}°"
        raise StudioError(f"The view of the object turns by only {turn}, too little to tell its depth. {MORE_VIEWS}")
    return result


def _assembled(scene: Reconstruction, close_ups: Sequence[CloseUp]) -> ObjectMap:
    """About the middle of its box, of unit size, with z up and y ahead as the first keyframe shows them."""
    colours, keyframes = np.zeros(scene.points.shape, np.uint8), []
    for index, view_from_world in scene.view_from_world.items():
        own, lookout = close_ups[index], close_ups[index].lookout
        points, _, features = scene.observations[scene.observations[:, 1] == index].T
        seen = own.features[features]
        colours[points] = own.picture[tuple(seen.pixels.round().astype(int).clip(0, len(own.mask) - 1).T[::-1])]
        keyframes.append(
            Keyframe(
                own.frame,
                lookout.camera,
                lookout.view_from_camera.rotation,
                view_from_world,
                own.picture,
                own.mask,
                points,
                seen.pixels,
                as_bytes(seen.descriptors),
            )
        )
    first = keyframes[0].camera_from_object.rotation
    upright = ObjectMap(scene.points, colours, tuple(keyframes)).moved(
        Pose.from_rotation(looking_along(-first[1], first[2]))
    )
    scale = 1 / float(np.linalg.norm(np.ptp(upright.points, axis=0)))
    return upright.moved(Pose(np.eye(3), -scale * upright.centre), scale)
