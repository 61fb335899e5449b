"""Time and peak memory of a pose from a 48-megapixel photo and a mesh of 5 million triangles.

    python benchmarks/large_inputs.py FOLDER [--formats ply stl glb obj]

The files are made in FOLDER once. "usual" is the same object with 20,000 triangles in a photo of 1600×1200 pixels.
The first pose is a whole `studio estimate` with a box. The later ones follow another in the same process, in photos
of either size that have not been read before.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation
from suite.tables import heading

import studio
from studio.formats.mesh import write_mesh
from studio.formats.photo import write_picture
from studio.formats.ply_writer import write_ply
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose, rotation_angle
from studio.rendering.model import Model, Surfaces

TRUTH = Pose(Rotation.from_rotvec([0.9, -0.5, 0.4]).as_matrix(), np.array([0.02, -0.01, 0.6]))
SMALL = Camera.centred(1500, 1600, 1200)
ZOOM = 5
USUAL_TRIANGLES, LARGE_TRIANGLES = 20_000, 5_000_000


def pebble(triangles: int) -> Mesh:
    """A lumpy, lopsided shape about 20 cm long, with patches of colour."""
    side = round((triangles / 2) ** 0.5) + 1
    down, around = (each.ravel() for each in np.mgrid[0 : np.pi : side * 1j, 0 : 2 * np.pi : side * 1j])
    rays = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=1)
    waves = np.sin(rays @ np.random.default_rng(1).normal(size=(3, 6)) * 2.5 + np.arange(6))
    vertices = rays * (1 + 0.1 * waves.sum(1, keepdims=True)) * [0.1, 0.07, 0.05]
    corners = np.arange(side**2).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = (corners + np.array([0, side, 1, 1, side, side + 1])).reshape(-1, 3)
    return Mesh((Part(vertices, faces, np.where(waves[:, :3] > 0, [230, 170, 110], [170, 110, 60]).astype(np.uint8)),))


def pebble_photo() -> tuple[np.ndarray, tuple[int, ...]]:
    """The pixels that `SMALL` sees at `TRUTH`, with room for noise below 255, and the box."""
    surfaces = Surfaces(SMALL, 1)
    Model(pebble(USUAL_TRIANGLES)).draw(surfaces, Pose.stack([TRUTH]))
    albedo, geometry = surfaces.read_albedo()[0], surfaces.read_geometry()[0]
    pixels = 255 * albedo[..., :3] * (0.4 - 0.6 * geometry[..., 2:3]) + (1 - albedo[..., 3:]) * [40, 60, 90]
    return pixels.clip(0, 245).astype(np.uint8), cv2.boundingRect(albedo[..., 3].astype(np.uint8))


def make(folder: Path, formats: list[str]) -> None:
    if not (folder / "box.json").exists():
        pixels, box = pebble_photo()
        for name, zoom in (("usual", 1), ("large", ZOOM)):
            picture = cv2.resize(pixels, None, fx=zoom, fy=zoom)
            # The segmenter would know a copy of the first photo, and skip most of its work.
            for seed, ending in enumerate(("", "-later")):
                noise = np.random.default_rng(seed).integers(8, size=picture.shape, dtype=np.uint8)
                write_picture(folder / f"{name}{ending}.jpg", picture + noise)
        write_ply(folder / "usual.ply", pebble(USUAL_TRIANGLES), "m")
        (folder / "box.json").write_text(json.dumps(box))
    missing = [path for kind in formats if not (path := folder / f"large.{kind}").exists()]
    mesh = pebble(LARGE_TRIANGLES if missing else 2)
    for path in missing:
        if path.suffix == ".ply":
            write_ply(path, mesh, "m")
        elif path.suffix == ".glb":
            write_mesh(path, mesh)
        else:
            trimesh.Trimesh(mesh.vertices, mesh.parts[0].faces, process=False).export(path)


def prompt(mesh: Path) -> tuple[Path, list[int], float]:
    """The photo, the box and the focal length that go with this mesh."""
    zoom = ZOOM if mesh.stem == "large" else 1
    box = [zoom * value for value in json.loads(mesh.with_name("box.json").read_text())]
    return mesh.with_suffix(".jpg"), box, zoom * SMALL.fx


def later_pose(mesh: Path) -> None:
    photo, box, focal = prompt(mesh)
    studio.estimate(photo, mesh, unit="m", camera=focal, box=box)
    seconds = []
    for photo, box, focal in map(prompt, map(mesh.with_stem, ("usual", "large"))):
        start = time.perf_counter()
        studio.estimate(photo.with_stem(f"{photo.stem}-later"), mesh, unit="m", camera=focal, box=box)
        seconds.append(time.perf_counter() - start)
    print(json.dumps(seconds))


def measured(*arguments: object) -> tuple[str, float, float, float]:
    """The output of a Python process, its wall and CPU seconds, and its peak gigabytes."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {arguments}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return output, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--formats", nargs="+", default=["ply", "stl"], choices=["ply", "stl", "glb", "obj"])
    parser.add_argument("--step", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step == "make":
        return make(options.folder, options.formats)
    if options.step:
        return later_pose(options.folder / options.step)
    # A child's peak memory starts at its parent's, so all the work is done in children.
    measured(__file__, options.folder, "--step", "make", "--formats", *options.formats)
    print(heading("Input", "First pose: wall s", "CPU s", "Peak GB", "Error °", "Later: usual photo", "48 MP"))
    for name in ("usual.ply", *(f"large.{kind}" for kind in options.formats)):
        photo, box, focal = prompt(options.folder / name)
        given = ["--mesh", options.folder / name, "--unit", "m", "--focal", focal, "--box", ",".join(map(str, box))]
        output, *first = measured("-m", "studio", "estimate", photo, *given, "--json")
        error = rotation_angle(np.array(json.loads(output)["camera_from_object"])[:3, :3], TRUTH.rotation)
        later = json.loads(measured(__file__, options.folder, "--step", name)[0])
        print(f"| {name} | {' | '.join(f'{value:.2f}' for value in (*first, np.degrees(error), *later))} |", flush=True)
    return None


if __name__ == "__main__":
    main()
