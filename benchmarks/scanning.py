"""Scanning, recognition and tracking on real sequences, beside pycolmap's default pipeline.

A sequence's truth is used for scoring alone. The first box is an argument, as a user would drag it.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

import studio
from studio.formats.camera import write_camera
from studio.formats.photo import write_picture
from studio.formats.video import read_frames, write_video
from studio.geometry.box import Box
from studio.geometry.cuboid import corners_between
from studio.geometry.pose import Pose, camera_centre, nearest_rotation, rotation_angle
from studio.scanning.following import MARGIN
from studio.scanning.library import Library
from studio.scanning.maps import ObjectMap
from studio.scanning.tracker import Tracker

PEER = """
import sys, pycolmap
folder, images, *values = sys.argv[1:]
pycolmap.logging.minloglevel = 3
pycolmap.extract_features(folder + "/db", images, camera_mode="SINGLE",
    reader_options={"camera_model": "PINHOLE", "camera_params": ",".join(values)})
pycolmap.match_exhaustive(folder + "/db")
models = pycolmap.incremental_mapping(folder + "/db", images, folder)
print(max((model.num_reg_images() for model in models.values()), default=0))
"""


@dataclass(frozen=True)
class Part:
    """Frames to scan or to track."""

    frames: list[np.ndarray]
    camera: studio.Camera
    video: bool
    truth: Pose | None = None

    def written(self, folder: Path) -> Path:
        if self.video:
            write_video(folder / "scan.avi", self.frames, 30)
            return folder / "scan.avi"
        for index, frame in enumerate(self.frames):
            write_picture(folder / "photos" / f"{index:03d}.png", frame)
        return folder / "photos"

    def tracked(self, library: Library) -> tuple[list[dict[str, Pose]], float]:
        """Each frame's poses by name, and the frames a second."""
        tracker, start = Tracker(library), time.perf_counter()
        found = [
            tracker.update(each, self.camera, index / 30 if self.video else None)
            for index, each in enumerate(self.frames)
        ]
        rate = len(found) / (time.perf_counter() - start)
        return [{each.name: each.camera_from_object for each in frame} for frame in found], rate


def parts_of(folder: Path) -> tuple[Part, Part, dict]:
    """A ring of photos is scanned on every other view, a stereo pair on the left, and one video on its first 45%."""
    facts = json.loads((folder / "sequence.json").read_text())

    def camera(own: dict) -> studio.Camera:
        (fx, _, cx), (_, fy, cy), _ = own["K"]
        return studio.Camera(fx, fy, cx, cy, *own["image_size"])

    if "videos" in facts:
        names = [next(name for name in facts["videos"] if side in name) for side in ("left", "right")]
        return *(Part(list(read_frames(folder / name)), camera(facts["videos"][name]), True) for name in names), facts
    if "video" in facts:
        frames = list(read_frames(folder / facts["video"]))
        cut = len(frames) * 45 // 100
        return *(Part(each, camera(facts), True) for each in (frames[:cut], frames[cut:])), facts
    listed = [facts["frames"][index] for index in facts.get("ring_order", range(len(facts["frames"])))]
    frames = [cv2.imread(str(folder / each["file"]), cv2.IMREAD_COLOR_RGB) for each in listed]
    truth = Pose.from_matrix([each["world_to_camera"] for each in listed])
    halves = [slice(None)] * 2 if "cube_side_m" in facts else [slice(0, None, 2), slice(1, None, 2)]
    return *(Part(frames[half], camera(facts), False, truth[half]) for half in halves), facts


def aligned(found: Pose, true: Pose) -> tuple[Pose, float]:
    """`world_from_object` and the scale, as `ObjectMap.moved` takes them, that bring cameras onto the true ones."""
    rotation = nearest_rotation((true.rotation.swapaxes(1, 2) @ found.rotation).sum(0))
    ours, theirs = camera_centre(found) @ rotation.T, camera_centre(true)
    scale = ((ours - ours.mean(0)) * theirs).sum() / ((ours - ours.mean(0)) ** 2).sum()
    return Pose(rotation, theirs.mean(0) - scale * ours.mean(0)), scale


def against_gantry(mapped: ObjectMap, poses: list[Pose | None], truth: Pose) -> str:
    found, true = Pose.stack([each for each in poses if each]), truth[np.array([bool(each) for each in poses])]
    world_from_object, scale = aligned(found, true)
    moved = Pose(found.rotation, scale * found.translation) @ world_from_object.inverse()
    degrees = np.degrees(rotation_angle(moved.rotation, true.rotation))
    distances = np.linalg.norm(camera_centre(true) - world_from_object.apply(scale * mapped.centre), axis=1)
    shares = 100 * np.linalg.norm(camera_centre(moved) - camera_centre(true), axis=1) / distances
    good = ((degrees < 1) & (shares < 1)).sum()
    return f"{good} of {len(poses)} within 1° and 1%; median {np.median(degrees):.2f}° and {np.median(shares):.2f}%"


def against_rig(left: list[Pose | None], right: list[Pose | None], rig: str) -> str:
    turn = Pose.from_matrix(np.array(rig.split(), float).reshape(4, 4)).rotation
    pairs = [(one, other) for one, other in zip(left, right, strict=True) if one and other]
    degrees = np.degrees([rotation_angle(other.rotation @ one.rotation.T, turn) for one, other in pairs])
    return f"{(degrees < 2).sum()} of {len(right)} within 2° of the rig; median {np.median(degrees):.2f}°"


def against_cube(mapped: ObjectMap, boxes: dict[int, Box], part: Part, side: float) -> str:
    """The map's scale comes from the true cameras; the cube, of its true size, is then fitted to the points."""
    cameras = Pose.stack([each.camera_from_object for each in mapped.keyframes])
    mapped = mapped.moved(*aligned(cameras, part.truth[np.array([each.frame for each in mapped.keyframes])]))

    def distances(values: np.ndarray) -> np.ndarray:
        beyond = np.abs(Rotation.from_rotvec(values[:3]).apply(mapped.points - values[3:])) - side / 2
        return np.linalg.norm(beyond.clip(0), axis=1) + beyond.max(1).clip(None, 0)

    starts = ([*turn, *mapped.centre] for turn in Rotation.random(12, rng=0).as_rotvec())
    fit = min(
        (least_squares(distances, each, loss="cauchy", f_scale=0.003) for each in starts), key=lambda each: each.cost
    )
    corners = (
        Rotation.from_rotvec(fit.x[:3]).inv().apply(corners_between(np.outer([-1, 1], [side / 2] * 3))) + fit.x[3:]
    )
    on_cube, overlaps = np.ones(len(mapped.points), bool), []
    for keyframe in mapped.keyframes:
        hull = cv2.convexHull(keyframe.camera.project(keyframe.view_from_object.apply(corners)).astype(np.float32))
        on_cube[keyframe.points] &= [cv2.pointPolygonTest(hull, each, False) >= 0 for each in keyframe.pixels.tolist()]
        pixels, box = part.camera.project(keyframe.camera_from_object.apply(corners)), boxes[keyframe.frame]
        own = box.centre + (box.corners[[0, 2]] - box.centre) / (1 + MARGIN)
        common = (np.minimum(own[1], pixels.max(0)) - np.maximum(own[0], pixels.min(0))).clip(0).prod()
        overlaps.append(common / (np.ptp(own, axis=0).prod() + np.ptp(pixels, axis=0).prod() - common))
    misses = np.abs(fit.fun)
    return (
        f"{(misses < 0.005).mean():.1%} of the points within 5 mm; repetition ratio {on_cube.mean():.1%}, "
        f"reference error ratio {misses.mean() / (side * 3**0.5):.1%}, tracker IoU {np.mean(overlaps):.2f}"
    )


def scan_times(part: Part, source: Path, box: str, keyframes: list[int], folder: Path) -> str:
    """Each in a new process. Of a video the peer gets only our keyframes, since it would take hours for all."""

    def timed(*command: object) -> tuple[float, str]:
        start = time.perf_counter()
        done = subprocess.run([sys.executable, *map(str, command)], capture_output=True, text=True, check=True)
        return time.perf_counter() - start, done.stdout.strip()

    write_camera(folder / "camera.json", camera := part.camera)
    ours, _ = timed(
        "-m", "studio", "scan", source, "--camera", folder / "camera.json", "--box", box, "--out", folder / "map"
    )
    given = replace(part, frames=[part.frames[each] for each in keyframes], video=False) if part.video else part
    theirs, placed = timed(
        "-c", PEER, folder, given.written(folder), camera.fx, camera.fy, camera.cx + 0.5, camera.cy + 0.5
    )
    return f"studio scan {ours:.1f} s; pycolmap {theirs:.1f} s, placing {placed} of {len(given.frames)}"


def recognition(maps: dict[str, ObjectMap], parts: dict[str, Part], none: Path | None) -> None:
    library = Library(maps)
    for name, part in parts.items():
        frames, rate = part.tracked(library)
        alone = [Tracker(library).update(each, part.camera) for each in part.frames[:: len(part.frames) // 20]]
        counts = Counter(" + ".join(each) or "nothing" for each in frames)
        singles = Counter(" + ".join(each.name for each in found) or "nothing" for found in alone)
        print(f"{name} with all maps: {dict(counts)}, {rate:.0f} fps; single frames: {dict(singles)}")
    if none:
        photos = [cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) for path in sorted(none.glob("test/*/rgb/*"))]
        camera = studio.Camera.centred(573, 640, 480)
        reported = sum(len(Tracker(library).update(each, camera)) for each in photos)
        print(f"Objects reported in {len(photos)} photos of none: {reported}")
    generator = np.random.default_rng(0)
    strangers = {
        f"other {index}": _stranger(list(maps.values())[index % len(maps)], generator)
        for index in range(50 - len(maps))
    }
    start, library = time.perf_counter(), Library(maps | strangers)
    built, times, right = time.perf_counter() - start, [], 0
    for name, part in parts.items():
        for frame in part.frames[:: len(part.frames) // 8]:
            start = time.perf_counter()
            right += name in [each.name for each in Tracker(library).update(frame, part.camera)]
            times.append(1000 * (time.perf_counter() - start))
    print(
        f"50 maps: indexed in {built:.1f} s; median {np.median(times):.0f} ms, "
        f"worst {max(times):.0f} ms; {right} of {len(times)} found"
    )


def _stranger(mapped: ObjectMap, generator: np.random.Generator) -> ObjectMap:
    """As large a map of nothing real: the cells of its descriptors are shuffled."""
    order = (8 * generator.permutation(16)[:, None] + np.arange(8)).ravel()
    return replace(
        mapped, keyframes=tuple(replace(each, descriptors=each.descriptors[:, order]) for each in mapped.keyframes)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sequences", type=Path)
    parser.add_argument("boxes", nargs="+", metavar="NAME=X,Y,W,H", help="a sequence, and the box in its first frame")
    parser.add_argument("--work", type=Path, required=True, help="a scratch folder")
    parser.add_argument("--none", type=Path, help="a BOP dataset of 640×480 photos that show none of the objects")
    parser.add_argument("--speed", nargs="*", default=[], metavar="NAME", help="time these scans beside pycolmap")
    arguments, maps, tracked = parser.parse_args(), {}, {}
    for name, box in (each.split("=") for each in arguments.boxes):
        (first, rest, facts), folder = parts_of(arguments.sequences / name), arguments.work / name
        shutil.rmtree(folder, ignore_errors=True)
        source, start = first.written(folder), time.perf_counter()
        scan = studio.scan_object(source, camera=first.camera, box=[float(each) for each in box.split(",")])
        seconds, maps[name], tracked[name] = time.perf_counter() - start, scan.map, rest
        frames, rate = rest.tracked(library := Library({name: scan.map}))
        poses = [each.get(name) for each in frames]
        print(
            f"{name}: {len(scan.map.keyframes)} of {scan.taken} keyframes, {len(scan.map.points)} points, "
            f"{np.degrees(scan.turn):.0f}°, in {seconds:.1f} s; "
            f"tracked {sum(map(bool, poses))} of {len(poses)} at {rate:.0f} fps"
        )
        if "cube_side_m" in facts:
            print("   ", against_cube(scan.map, scan.boxes, first, facts["cube_side_m"]))
        elif rest.truth:
            print("   ", against_gantry(scan.map, poses, rest.truth))
        elif "videos" in facts:
            print(
                "   ",
                against_rig(
                    [each.get(name) for each in first.tracked(library)[0]], poses, facts["right_from_left_raw"]
                ),
            )
        if name in arguments.speed:
            print("   ", scan_times(first, source, box, [each.frame for each in scan.map.keyframes], folder))
    recognition(maps, tracked, arguments.none)


if __name__ == "__main__":
    main()
