"""Markers beside cv2.aruco: on rendered bent paper with its truth, on real photos, and where there are none."""

import argparse
import json
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from suite.tables import heading

import studio
from studio.geometry.pose import Pose, rotation_angle

Found = list[tuple[int, np.ndarray, Pose | None, bool]]
"""Each marker's id, corners, pose, and whether that is called ambiguous."""
Method = Callable[[np.ndarray], Found]


def ours(
    dictionary: str, camera: studio.Camera | None = None, side: float | None = None, refine: bool = True
) -> Method:
    def method(photo: np.ndarray) -> Found:
        markers = studio.find_markers(photo, dictionary, camera=camera, side=side, refine=refine)
        return [
            (m.id, m.corners, m.pose and m.pose.camera_from_marker, bool(m.pose and m.pose.ambiguous)) for m in markers
        ]

    return method


def opencv(dictionary: str, camera: studio.Camera | None = None, side: float = 1.0) -> Method:
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    family = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, "DICT_" + dictionary.removeprefix("DICT_")))
    detector = cv2.aruco.ArucoDetector(family, settings)
    square = side / 2 * np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]])

    def pose(corners: np.ndarray) -> Pose | None:
        if camera is None:
            return None
        _, turn, shift = cv2.solvePnP(square, corners, camera.matrix, None, flags=cv2.SOLVEPNP_IPPE_SQUARE)
        return Pose(cv2.Rodrigues(turn)[0], shift[:, 0])

    def method(photo: np.ndarray) -> Found:
        corners, ids, _ = detector.detectMarkers(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY))
        pairs = zip([] if ids is None else ids.ravel(), np.reshape(corners, (-1, 4, 2)), strict=True)
        return [(int(each), own, pose(own), False) for each, own in pairs]

    return method


def pixels_of(path: Path) -> np.ndarray:
    return cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)


def deformed(folder: Path) -> None:
    truth, fields = (json.loads((folder / name).read_text()) for name in ("truth.json", "camera.json"))
    camera, dictionary, side = studio.Camera(**fields), truth["dictionary"], truth["side_m"]
    photos = {name: pixels_of(folder / name) for name in truth["photos"]}
    methods = {
        "refined": ours(dictionary, camera, side),
        "networks alone": ours(dictionary, camera, side, refine=False),
        "OpenCV": opencv(dictionary, camera, side),
    }
    print(heading("Method", "Paper", "Found", "Mean, median error", "Over 15° (called ambiguous)"))
    for name, method in methods.items():
        method(next(iter(photos.values())))
        start = time.perf_counter()
        results = {photo: method(pixels) for photo, pixels in photos.items()}
        seconds, wrong = time.perf_counter() - start, sum(map(len, results.values()))
        errors: dict[str, list[tuple[float, float, bool] | None]] = {}
        for photo, markers in truth["photos"].items():
            for marker in markers:
                error = _error(Pose.from_matrix(marker["camera_from_marker"]), marker["id"], results[photo], camera)
                wrong -= error is not None
                for group in (marker["shape"], "all deformed")[: 1 + (marker["shape"] != "flat")]:
                    errors.setdefault(group, []).append(error)
        for group, own in sorted(errors.items()):
            angles, distances, ambiguous = np.array([each for each in own if each]).T
            print(
                f"| {name} | {group} | {len(angles)} of {len(own)} | {angles.mean():.1f}°, {np.median(angles):.1f}°; "
                f"{distances.mean():.1f}, {np.median(distances):.1f} mm | "
                f"{(angles > 15).sum()} ({ambiguous[angles > 15].sum():.0f}) |"
            )
        print(f"| {name} | {wrong} wrong or extra | {len(photos) / seconds:.1f} fps | | |")


def _error(true: Pose, marker_id: int, found: Found, camera: studio.Camera) -> tuple[float, float, bool] | None:
    """In degrees and millimetres, for the marker of that id whose corners surround the true middle."""
    middle = camera.project(true.translation)
    for each, corners, pose, ambiguous in found:
        if each == marker_id and pose and (corners.min(0) < middle).all() and (middle < corners.max(0)).all():
            distance = np.linalg.norm(pose.translation - true.translation)
            return np.degrees(rotation_angle(pose.rotation, true.rotation)), 1000 * distance, ambiguous
    return None


def real(folder: Path) -> None:
    print("\n" + heading("Photo", "Ours", "OpenCV", "Only OpenCV's", "Ids that are not there"))
    for listing in sorted(folder.glob("*/markers.json")):
        for name, facts in json.loads(listing.read_text())["images"].items():
            if facts["dictionary"].startswith("DICT_"):
                photo = pixels_of(listing.parent / name)
                mine, theirs = (
                    Counter(each[0] for each in make(facts["dictionary"])(photo)) for make in (ours, opencv)
                )
                present = set(facts.get("ids_present") or (each["id"] for each in facts["reference"]))
                counts = mine.total(), theirs.total(), (theirs - mine).total(), len(mine.keys() - present)
                print("|", " | ".join(map(str, (name, *counts))), "|")


def absent(dataset: Path, dictionaries: list[str]) -> None:
    photos = [pixels_of(path) for path in sorted(dataset.glob("test/*/rgb/*"))]
    for dictionary in dictionaries:
        mine, theirs = (sum(map(len, map(make(dictionary), photos))) for make in (ours, opencv))
        print(f"{dictionary} in {len(photos)} photos that have none: we report {mine}, OpenCV {theirs}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deformed", type=Path, help="photos with truth.json and camera.json")
    parser.add_argument("--real", type=Path, help="folders of photos, each with markers.json")
    parser.add_argument("--none", type=Path, help="a BOP dataset whose photos have no marker of the dictionaries")
    parser.add_argument("--dictionaries", nargs="+", default=["5X5_100"])
    arguments = parser.parse_args()
    if arguments.deformed:
        deformed(arguments.deformed)
    if arguments.real:
        real(arguments.real)
    if arguments.none:
        absent(arguments.none, arguments.dictionaries)
