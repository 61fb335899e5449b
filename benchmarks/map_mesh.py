"""A scanned cube's mesh against the true cube, and as a stand-in for it.

    python benchmarks/map_mesh.py MAP --side 0.0846 [--later SEQUENCE]

A cube is fitted to the map's points, which gives the map its size as a user's known length would. On the frames of the
sequence after those that `benchmarks/scanning.py` scans, `estimate` with the mesh is compared with the tracker.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh
from scanning import parts_of
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

import studio
from studio.geometry.pose import Pose, rotation_angle
from studio.operations.maps import load_map
from studio.scanning.library import Library
from studio.scanning.maps import ObjectMap


def off_cube(points: np.ndarray, side: float) -> np.ndarray:
    """Signed distances from a cube about the origin."""
    beyond = np.abs(points) - side / 2
    return np.linalg.norm(beyond.clip(0), axis=1) + beyond.max(1).clip(None, 0)


def as_cube(mapped: ObjectMap, side: float) -> ObjectMap:
    """In the frame and the size of the cube that fits its points best."""

    def misses(values: np.ndarray) -> np.ndarray:
        return off_cube(Rotation.from_rotvec(values[:3]).apply(mapped.points - values[3:6]), values[6])

    starts = ([*turn, *mapped.centre, mapped.radius] for turn in Rotation.random(12, rng=0).as_rotvec())
    fits = (least_squares(misses, each, loss="cauchy", f_scale=0.02 * mapped.radius) for each in starts)
    values = min(fits, key=lambda each: each.cost).x
    turn, scale = Rotation.from_rotvec(values[:3]), side / values[6]
    return replace(mapped.moved(Pose(turn.as_matrix(), -scale * turn.apply(values[3:6])), scale), scaled=True)


def against_tracker(mapped: ObjectMap, mesh: studio.Mesh, sequence: Path, count: int) -> None:
    part = parts_of(sequence)[1]
    poses = [each.get("cube") for each in part.tracked(Library({"cube": mapped}))[0]]
    tracked, degrees, shares = [index for index, pose in enumerate(poses) if pose], [], []
    for index in tracked[:: max(len(tracked) // count, 1)][:count]:
        pose, pixels = poses[index], part.camera.project(poses[index].apply(mesh.vertices))
        found = studio.estimate(
            part.frames[index], mesh, camera=part.camera, box=[*pixels.min(0), *np.ptp(pixels, axis=0)]
        )
        ours = found.camera_from_object
        degrees.append(np.degrees(rotation_angle(ours.rotation, pose.rotation)))
        shares.append(100 * np.linalg.norm(ours.translation - pose.translation) / np.linalg.norm(pose.translation))
        print(
            f"  frame {index}: {degrees[-1]:.1f}°, {shares[-1]:.1f}% of the distance, confidence {found.confidence:.2f}"
        )
    print(f"estimate against the tracker: median {np.median(degrees):.1f}° and {np.median(shares):.1f}%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("map", type=Path)
    parser.add_argument("--side", type=float, required=True, help="of the cube, in metres")
    parser.add_argument("--later", type=Path, metavar="SEQUENCE")
    parser.add_argument("--frames", type=int, default=10)
    arguments = parser.parse_args()
    side, mapped = arguments.side, as_cube(load_map(arguments.map), arguments.side)
    start, mesh = time.process_time(), studio.map_mesh(mapped)
    seconds, solid = time.process_time() - start, trimesh.Trimesh(mesh.vertices, mesh.parts[0].faces, process=False)
    misses = 1000 * np.abs(off_cube(trimesh.sample.sample_surface(solid, 20_000, seed=0)[0], side))
    print(
        f"{mesh.triangles} triangles in {seconds:.1f} s of CPU; {'closed' if solid.is_watertight else 'open'}; "
        f"{' × '.join(f'{1000 * each:.1f}' for each in mesh.extent)} mm; {solid.volume / side**3:.0%} of the volume\n"
        f"off the cube: median {np.median(misses):.1f} mm, 95% within {np.quantile(misses, 0.95):.1f} mm; "
        f"the points: median {1000 * np.median(np.abs(off_cube(mapped.points, side))):.1f} mm"
    )
    if arguments.later:
        against_tracker(mapped, mesh, arguments.later, arguments.frames)


if __name__ == "__main__":
    main()
