"""Traces 20 cameras through furnished halls: agreement with exact rays, speed beside embreex, and scaling.

    python benchmarks/coverage.py

The baseline does its own frustum test and casts one embreex occlusion ray to each free voxel in view, a batch per
camera. It is timed on one thread and on as many as the studio uses. Times are medians, and the sides take turns.
"""

import argparse
import os
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from studio.coverage.building import build_space
from studio.coverage.coverage import MOST_THREADS, Coverage, cover
from studio.coverage.goals import Goals
from studio.coverage.layout import PlacedCamera
from studio.coverage.lenses import PRESETS
from studio.coverage.sightlines import Sightlines
from studio.coverage.venue import Venue
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.synthesis.furniture import DARK, block
from studio.synthesis.venues import hall, hall_cameras

THREADS = min(os.cpu_count(), MOST_THREADS)


class EveryRay:
    """Embree's robust mode is the truth. Its default lets a few rays slip between triangles, but is quicker."""

    def __init__(self, space, robust=False):
        self.space, self.in_embree = space, 0.0
        self.scene = EmbreeScene(robust=robust)
        TriangleMesh(self.scene, space.solid.vertices.take(space.solid.faces, 0))
        self.scene.run(np.zeros((1, 3), np.float32), np.ones((1, 3), np.float32))
        self.flat = np.flatnonzero(space.free)
        self.centres = (np.array(np.unravel_index(self.flat, space.cells.shape), np.float32) + 0.5) * space.size

    def trace(self, placed):
        """The voxels in view, as places in the flattened grid, and which of them are seen."""
        camera, pose = placed.camera, placed.venue_from_camera
        eye = (pose.translation - self.space.origin).astype(np.float32)
        steps = self.centres - eye[:, None]
        if camera.distorted:
            inside = np.flatnonzero(camera.sees(steps.T @ pose.rotation))
        else:
            to_pixels = (camera.cropped(-0.5, -0.5, 1, 1).matrix @ pose.rotation.T).astype(np.float32)
            u, v, w = np.einsum("ij,jn->in", to_pixels, steps)
            inside = np.flatnonzero((u >= 0) & (v >= 0) & (u <= camera.width * w) & (v <= camera.height * w))
        steps, lengths = steps.take(inside, 1).T, np.ones(len(inside), np.float32)
        began = time.perf_counter()
        hits = self.scene.run(np.broadcast_to(eye, steps.shape), steps, dists=lengths, query="OCCLUDED")
        self.in_embree += time.perf_counter() - began
        return self.flat[inside], hits == -1

    def camera_count(self, cameras, each=map):
        count = np.zeros(self.space.cells.size, np.uint16)
        for inside, seen in each(self.trace, cameras):
            count[inside[seen]] += 1
        return count


def with_railings(mesh):
    """With 6 cm posts, and three railings of 2 cm bars that hang across the hall in front of the cameras."""
    parts = [block((x, y, 0), (x + 0.06, y + 0.06, 6), DARK) for x in np.arange(3, 49, 5.3) for y in (7.7, 20.3)]
    for y, gap in (3.1, 0.15), (14.9, 0.6), (26.2, 0.6):
        parts += [block((1, y, z), (49, y + 0.04, z + 0.04), DARK) for z in (3, 3.5, 4.05)]
        parts += [block((x, y, 3), (x + 0.02, y + 0.02, 4.05), DARK) for x in np.arange(1, 49, gap)]
    return Mesh((*mesh.parts, *parts))


def space_of(mesh):
    return build_space(Venue("mesh", Path("hall.ply"), "m"), mesh)


def cameras_of(*size):
    return [PlacedCamera(str(index), *pair) for index, pair in enumerate(hall_cameras(20, *size))]


def timed(work, *arguments):
    began = time.perf_counter()
    return work(*arguments), time.perf_counter() - began


def count_cameras(sightlines, cameras):
    return cover(sightlines, cameras, Goals()).camera_count


def agreement(space, cameras):
    sightlines, exact, shares = Sightlines(space), EveryRay(space, robust=True), []
    for placed in cameras:
        inside, seen = exact.trace(placed)
        truth = np.zeros(space.cells.size, bool)
        truth[inside[seen]] = True
        shares.append(1 - (sightlines.of(placed).verified.mask.ravel() != truth).sum() / len(inside))
    print(f"  agreement: worst camera {min(shares):.3%}, mean {np.mean(shares):.3%}")


def speed(space, cameras, repeats):
    rows = []
    for _ in range(repeats):
        sightlines, own_setup = timed(Sightlines, space)
        own = timed(count_cameras, sightlines, cameras)[1]
        alone = timed(list, map(Sightlines(space).of, cameras))[1]
        exact, setup = timed(EveryRay, space)
        single, in_embree = timed(exact.camera_count, cameras)[1], exact.in_embree
        with ThreadPoolExecutor(THREADS) as pool:
            threaded = timed(exact.camera_count, cameras, pool.map)[1]
        rows.append([own_setup, own, alone, setup, single, in_embree, threaded])
    own_setup, own, alone, setup, single, in_embree, threaded = np.median(rows, axis=0)
    print(f"  studio: {own:.3f} s on {THREADS} threads, {alone:.3f} s on one; set-up {own_setup:.3f} s")
    print(f"  every ray: {threaded:.3f} s on {THREADS} threads, {single:.3f} s on one; set-up {setup:.3f} s")
    for name, theirs, ours in [
        ("every ray on one thread", single, own),
        ("the same, with both set-ups", single + setup, own + own_setup),
        ("its time inside embreex alone", in_embree, own),
        ("every ray, both on one thread", single, alone),
        (f"every ray, both on {THREADS} threads", threaded, own),
        ("the same, with both set-ups", threaded + setup, own + own_setup),
    ]:
        print(f"  {theirs / ours:4.1f} times as fast as {name}")


def moving(space, cameras):
    sightlines, goals = Sightlines(space), Goals()
    coverage, (level, free) = cover(sightlines, cameras, goals), space.layer(goals.height)
    layer, rows = np.column_stack([*free.nonzero(), level[free]]), []
    for index, placed in enumerate(cameras):
        pose, sights = placed.venue_from_camera, list(coverage.sights)
        moved = replace(placed, venue_from_camera=Pose(pose.rotation, pose.translation - [0, 0, 0.1]))
        sights[index], tracing = timed(sightlines.of, moved)
        after = Coverage(space, [*cameras[:index], moved, *cameras[index + 1 :]], goals, sights)
        rows.append([tracing, timed(after.meets, layer, goals.requirement)[1], timed(after.measures, layer)[1]])
    print("  moving one camera: sight {:.0f} ms;".format(*np.median(rows, axis=0)[:1] * 1000), end=" ")
    print("on a floor layer, requirement {:.0f} ms, all measures {:.0f} ms".format(*np.median(rows, axis=0)[1:] * 1000))
    times = (f"{metric} {timed(coverage.volume, metric)[1]:.2f} s" for metric in ("density", "angle", "error"))
    print("  whole volume:", ", ".join(times))


def scaling(repeats):
    rows = []
    for size in (50, 30), (158, 95):
        space, cameras = space_of(hall(*size)), cameras_of(*size)
        seconds = np.median([timed(count_cameras, Sightlines(space), cameras)[1] for _ in range(repeats)])
        tracemalloc.start()
        count_cameras(Sightlines(space), cameras)
        rows.append([space.cells.size, seconds, tracemalloc.get_traced_memory()[1] / 1e6])
        tracemalloc.stop()
        print("  {} × {} m: {:,} voxels, {:.3f} s, {:.0f} MB of arrays at the peak".format(*size, *rows[-1]))
    print("  growth: voxels {:.1f}×, time {:.1f}×, memory {:.1f}×".format(*np.divide(rows[1], rows[0])))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=5)
    repeats, cameras = parser.parse_args().repeats, cameras_of()
    lenses = [*PRESETS.values()] * len(cameras)
    mixed = [replace(placed, camera=lens) for placed, lens in zip(cameras, lenses, strict=False)]
    for name, mesh, layout in [
        ("Hall", hall(), cameras),
        ("Detailed hall", hall(detail=True), cameras),
        ("Hall with posts and railings", with_railings(hall()), cameras),
        ("Hall with every preset lens", hall(), mixed),
    ]:
        space = space_of(mesh)
        print(f"{name}: {len(space.solid.faces):,} triangles, {space.free.sum():,} free voxels")
        agreement(space, layout)
        speed(space, layout, repeats)
        moving(space, layout)
    print("Ten times the hall")
    scaling(repeats)


if __name__ == "__main__":
    main()
