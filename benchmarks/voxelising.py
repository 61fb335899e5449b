"""Times turning meshes and scans into voxels.

    python benchmarks/voxelising.py FOLDER [--points 20000000]

The scan is the furnished hall, sampled at random with 3 mm of noise and turned by 17°. It is written to the folder
once. Each case runs in a process of its own, whose peak memory is given.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from studio.coverage.building import build_space
from studio.coverage.source import load_source
from studio.coverage.space import Triangles
from studio.coverage.venue import Shape, Venue
from studio.formats.cloud import write_cloud
from studio.geometry.mesh import Mesh
from studio.runtime.errors import StudioError
from studio.synthesis.venues import hall

SHAPES = (
    Shape("obstacle", ((20, 14), (23, 14), (23, 16), (20, 16)), 0, 2.5),
    Shape("erase", ((8, 8), (14, 8), (14, 14), (8, 14)), 0, 3),
)


def write_scan(path: Path, count: int) -> None:
    generator, surface = np.random.default_rng(0), trimesh.Trimesh(*Triangles.of(hall().corners), process=False)
    turn = Rotation.from_euler("z", 17, degrees=True).as_matrix()
    points = np.empty((count, 3), np.float32)
    for seed, chunk in enumerate(np.array_split(points, count // 500_000 + 1)):
        exact = trimesh.sample.sample_surface(surface, len(chunk), seed=seed)[0]
        chunk[:] = (exact + generator.normal(0, 0.003, exact.shape)) @ turn.T
    write_cloud(path, points)


def measure(name: str, venue: Venue, mesh: Mesh | None) -> None:
    before, start, cpu = peak_gigabytes(), time.perf_counter(), time.process_time()
    source = mesh or load_source(venue)
    space = build_space(venue, source)
    built, cpu, memory = time.perf_counter(), time.process_time() - cpu, peak_gigabytes()
    build_space(replace(venue, shapes=SHAPES), source)
    edited = time.perf_counter()
    try:
        build_space(replace(venue, voxel_size=0.005), source)
    except StudioError:
        refused = time.perf_counter()
    print(
        f"{name}: {space.cells.size:,} voxels, {len(space.solid.faces):,} triangles, "
        f"{np.isfinite(space.floor).sum() * space.size**2:,.0f} m² of floor in {built - start:.2f} s "
        f"({cpu:.2f} s of CPU), peak {memory:.2f} GB ({memory - before:.2f} GB more than before); "
        f"two shapes added in {edited - built:.2f} s; 5 mm voxels refused in {refused - edited:.2f} s",
        flush=True,
    )


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def apart(function: Callable[..., None], *arguments: object) -> None:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--points", type=int, default=20_000_000)
    arguments = parser.parse_args()
    apart(measure, "Hall", Venue("mesh", None), hall())
    apart(measure, "Ten times the hall", Venue("mesh", None), hall(150, 100))
    arguments.folder.mkdir(parents=True, exist_ok=True)
    path = arguments.folder / f"hall-{arguments.points}.ply"
    if not path.exists():
        apart(write_scan, path, arguments.points)
    apart(measure, f"Scan of {arguments.points:,} points, with reading", Venue("cloud", path, "m"), None)


if __name__ == "__main__":
    main()
