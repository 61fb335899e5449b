"""Calibrates from one photo at a time, beside OpenCV, and scores the focal lengths afterwards.

    python benchmarks/calibration.py [--boards DIR] [--rendered DATASET] [--video DIR --box FRAME:X,Y,W,H ...] [--speed]

--boards has a folder for each camera, with photos, board.json and reference.json. --rendered is in BOP's layout, with a
detections.json. --video has sequence.json, which names a video and a mesh. No reference reaches a calibration.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

import studio
from studio.calibration.corners import find_corners
from studio.formats import bop
from studio.formats.photo import write_picture
from studio.formats.video import read_frames
from studio.geometry.pose import about_centre, camera_centre, rotation_angle
from studio.synthesis.boards import photograph_board

OPENCV_AT_ITS_BEST = (
    cv2.CALIB_FIX_PRINCIPAL_POINT
    | cv2.CALIB_FIX_ASPECT_RATIO
    | cv2.CALIB_ZERO_TANGENT_DIST
    | cv2.CALIB_FIX_K2
    | cv2.CALIB_FIX_K3
)


def timed(function, *arguments, **options):
    began = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - began


def scored(truth, photo, **options):
    """The error and the interval's ends as shares of the truth, whether it is well determined, and the seconds."""
    found, seconds = timed(studio.calibrate, photo, **options)
    return *(np.array([found.focal_px, *found.focal_interval_px]) / truth - 1), found.well_determined, seconds


def report(title, rows):
    error, low, high, sure, seconds = np.array(rows, float).T
    error, sure = np.abs(error), sure > 0
    line = f"{title}: {len(rows)} photos, median {np.median(error):.2%}, 90th percentile {np.quantile(error, 0.9):.1%}"
    if np.isfinite(low).all():
        width = np.median(high - low)
        line += (
            f"; the interval holds {np.mean((low <= 0) & (high >= 0)):.0%}, median width {width:.1%} = "
            f"{width / np.median(error):.1f} errors; "
            f"well determined {sure.sum()}, of them over 5% off {np.sum(error[sure] > 0.05)}"
        )
    print(f"{line}; {np.median(seconds):.2f} s", flush=True)


def opencv_focal(path, board):
    grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    found, corners = cv2.findChessboardCorners(grey, (board.columns, board.rows))
    if not found:
        return np.inf
    corners = cv2.cornerSubPix(
        grey, corners, (5, 5), (-1, -1), (cv2.TERM_CRITERIA_EPS + cv2.TERM_CRITERIA_COUNT, 40, 1e-3)
    )
    points = [board.corners.astype(np.float32)]
    return cv2.calibrateCamera(points, [corners], grey.shape[::-1], np.eye(3), None, flags=OPENCV_AT_ITS_BEST)[1][0, 0]


def reference_doubt(points, pixels, size):
    """Half the width of a 95% interval of each of OpenCV's distortion terms, from leaving out each photo in turn."""
    terms = [
        cv2.calibrateCamera(*(own[:out] + own[out + 1 :] for own in (points, pixels)), size, None, None)[2].ravel()
        for out in range(len(points))
    ]
    return 1.96 * np.std(terms, axis=0) * np.sqrt(len(terms) - 1)


def held(found, reference, points, pixels, doubt):
    """Whether each interval holds the reference, by name. The reference's pose is that of the corners in its camera."""
    matrix, terms = np.array(reference["K"]), np.array(reference["dist_k1_k2_p1_p2_k3"])
    _, turn, shift = cv2.solvePnP(points, pixels, matrix, terms)
    pose, stance = studio.Pose(cv2.Rodrigues(turn)[0], shift.ravel()), found.photos[0].targets[0].stance
    truths = [*matrix[[0, 1, 0, 1], [0, 1, 2, 2]], *([] if found.camera.fisheye else terms)]
    spans = [(each.name, each.interval, truth) for each, truth in zip(found.parameters, truths, strict=False)]
    both = [
        (
            f"{name} with the reference's doubt",
            np.mean(span) + np.hypot(np.ptp(span) / 2, own) * np.array([-1, 1]),
            truth,
        )
        for (name, span, truth), own in zip(spans[4:], doubt, strict=False)
    ]
    spans += zip("xyz", stance.position_interval, camera_centre(pose), strict=True)
    angle = rotation_angle(pose.rotation, stance.camera_from_frame.rotation)
    spans.append(("orientation", (0, stance.orientation_within), angle))
    return {name: low <= truth <= high for name, (low, high), truth in spans + both}


def boards(folder):
    ours, bare, theirs, holds = [], [], [], defaultdict(list)
    for camera in sorted(path.parent for path in folder.glob("*/board.json")):
        board = studio.Board(*json.loads((camera / "board.json").read_text())["inner_corners"])
        reference = json.loads((camera / "reference.json").read_text())
        truth, photos = reference["K"][0][0], sorted(camera.glob("*.jpg"))
        for photo in photos:
            ours.append(scored(truth, photo, board=board))
            bare.append(scored(truth, studio.load_photo(photo).pixels, board=board))
            focal, seconds = timed(opencv_focal, photo, board)
            theirs.append((focal / truth - 1, np.nan, np.nan, False, seconds))
        together, seconds = timed(studio.calibrate, photos, board=board)
        seen = [find_corners(studio.load_photo(photo).pixels, board) for photo in photos]
        points, pixels = (
            [each.astype(np.float32) for each in own]
            for own in zip(*((board.corners[indices], places) for indices, places in seen), strict=True)
        )
        size = together.camera.width, together.camera.height
        rms, doubt = cv2.calibrateCamera(points, pixels, size, None, None)[0], reference_doubt(points, pixels, size)
        for photo, *corners in zip(photos, points, pixels, strict=True):
            for name, inside in held(studio.calibrate(photo, board=board), reference, *corners, doubt).items():
                holds[name].append(inside)
        print(
            f"{camera.name}, {len(photos)} photos together: {together.focal_px / truth - 1:+.2%}, residual "
            f"{together.rms_px:.3f} px (OpenCV on the same corners {rms:.3f}); {seconds:.1f} s"
        )
    for title, rows in (("Boards", ours), ("Boards without EXIF", bare), ("Boards, OpenCV", theirs)):
        report(title, rows)
    print("Boards, intervals that hold:", "; ".join(f"{name} {sum(own)}/{len(own)}" for name, own in holds.items()))
    return ours


def rendered(dataset):
    images = {(image.scene_id, image.image_id): image for image in bop.read_test_images(dataset)}
    rows = []
    for each in bop.read_detections(dataset / "detections.json"):
        image, mesh = images[each.scene_id, each.image_id], bop.mesh_path(dataset, each.object_id)
        rows.append(scored(image.camera.fx, image.path, mesh=mesh, unit="mm", box=each.box))
    report(dataset.name, rows)
    return rows


def video(folder, marks):
    facts = json.loads((folder / "sequence.json").read_text())
    boxes = {
        int(frame): [float(value) for value in box.split(",")] for frame, box in (mark.split(":") for mark in marks)
    }
    frames = [
        (frame, boxes[index]) for index, frame in enumerate(read_frames(folder / facts["video"])) if index in boxes
    ]
    mesh = studio.load_mesh(folder / facts["model"], "m")
    for title, shape in (("its mesh", {"mesh": mesh}), ("a plain box", {"sides": mesh.extent})):
        report(
            f"{folder.name} as {title}", [scored(facts["K"][0][0], frame, box=box, **shape) for frame, box in frames]
        )


def speed(folder):
    """On JPEG files of 12 MP, each read afresh, after a first run."""
    board, camera = studio.Board(9, 6, 0.025), studio.Camera(3000, 3000, 2010, 1490, 4000, 3000, (-0.1, 0.03))
    pose = about_centre(
        Rotation.from_rotvec([0.5, 0.4, 0.1]).as_matrix(), np.array([0, 0, 0.35]), board.corners.mean(0)
    )
    sample = studio.make_sample(folder)
    small = studio.load_photo(sample.photo).pixels
    zoom = np.sqrt(12e6 / small[..., 0].size)
    cases = {
        "board": (photograph_board(board, camera, pose, np.random.default_rng(0)), {"board": board}),
        "mesh": (
            cv2.resize(small, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC),
            {"mesh": sample.mesh, "box": np.multiply(sample.box, zoom)},
        ),
    }
    for name, (pixels, options) in cases.items():
        seconds = []
        for run in range(4):
            # The segmenter would remember a photo that is just the same.
            write_picture(path := folder / f"{name}-{run}.jpg", np.roll(pixels, run, axis=1))
            seconds.append(timed(studio.calibrate, path, **options)[1])
        peer = f"; OpenCV {timed(opencv_focal, path, board)[1]:.2f} s" if name == "board" else ""
        print(f"12 MP, from a {name}: {np.median(seconds[1:]):.2f} s{peer}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("--boards", "--rendered", "--video"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--box", nargs="+", default=[], help="the object in some frames of the video")
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    both = [run(folder) for run, folder in ((boards, options.boards), (rendered, options.rendered)) if folder]
    if len(both) == 2:
        report("Both", both[0] + both[1])
    if options.video:
        video(options.video, options.box)
    if options.speed:
        with tempfile.TemporaryDirectory() as folder:
            speed(Path(folder))


if __name__ == "__main__":
    main()
