"""A scanned object as a landmark: the error of a phone's position, and whether the stated error is honest.

    python benchmarks/map_landmarks.py MAP SEQUENCE --work FOLDER

The sequence is a ring of photos with true cameras, and the map is of its every other view, as `benchmarks/scanning.py`
scans it. The truth gives the map its size and its place. The other views are located, also in reduced sizes.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scanning import aligned, parts_of

import studio
from studio.geometry.pose import Pose, camera_centre
from studio.operations.maps import load_map, save_map
from studio.operations.venues import set_venue

MIDDLE = Pose(np.eye(3), np.array([4.0, 4, 2]))
HALL = studio.Venue("plan", None, shapes=(studio.Shape("floor", ((0, 0), (8, 0), (8, 8), (0, 8)), 0, 4),))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("map", type=Path)
    parser.add_argument("sequence", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="a scratch folder")
    arguments = parser.parse_args()
    (scanned, rest, _), mapped = parts_of(arguments.sequence), load_map(arguments.map)
    cameras = Pose.stack([each.camera_from_object for each in mapped.keyframes])
    mapped = mapped.moved(*aligned(cameras, scanned.truth[np.array([each.frame for each in mapped.keyframes])]))
    save_map(path := arguments.work / "landmark.map", replace(mapped, scaled=True))
    with studio.create_project(project := arguments.work / "hall.studio", overwrite=True) as opened:
        set_venue(opened, "Hall", HALL)
        studio.add_landmark(opened, path, MIDDLE)
    locator, places = studio.Locator(project), camera_centre(rest.truth)
    distances = np.linalg.norm(places - mapped.centre, axis=1)
    for scale in (1, 0.25, 0.15):
        frames = [cv2.resize(each, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) for each in rest.frames]
        camera = rest.camera.resized(*frames[0].shape[1::-1])
        for name, given in (("known", {"camera": camera}), ("unknown", {})):
            found = [locator.locate(each, **given).position for each in frames]
            rows = [
                (np.linalg.norm(each.venue_from_camera.translation - MIDDLE.apply(place)) / far, each.sigma / far)
                for each, place, far in zip(found, places, distances, strict=True)
                if each
            ]
            errors, sigmas = np.reshape(rows or [np.nan] * 2, (-1, 2)).T
            print(
                f"radius {mapped.radius * camera.fx / distances.mean():.0f} px, {name} camera: "
                f"{len(rows)} of {len(found)} located; "
                f"median error {np.median(errors):.1%} and sigma {np.median(sigmas):.1%} of the distance;"
                f" worst {np.max(errors / sigmas):.1f} sigma"
            )


if __name__ == "__main__":
    main()
