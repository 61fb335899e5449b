"""Measures the Venue workspace on the furnished hall with 20 cameras: moving a camera, and orbiting.

    xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/venue_window.py

An update runs from a mouse move to the end of the repaint that shows the coverage and the figures for the camera's new
place. A frame runs from a mouse move to the end of its repaint. The scan is the hall, sampled as points.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from suite.driving import fresh_home, wait

TARGET_MS, TARGET_FPS = 100, 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=60)
    parser.add_argument("--spacing", type=float, default=0.04, help="between the scan's points, in metres")
    options = parser.parse_args()
    with fresh_home() as home:
        for title, project in write_projects(home, options.spacing).items():
            print(title)
            measure(project, options.frames)


def write_projects(folder: Path, spacing: float) -> dict[str, Path]:
    from studio.coverage.layout import Layout, PlacedCamera
    from studio.coverage.venue import Venue
    from studio.formats.cloud import write_cloud
    from studio.formats.mesh import write_mesh
    from studio.operations import projects, venues
    from studio.synthesis.venues import hall, hall_cameras, sampled

    mesh = hall(generator=np.random.default_rng(0))
    points, written = sampled(mesh, spacing), {}
    write_mesh(folder / "hall.glb", mesh)
    write_cloud(folder / "hall.ply", points)
    cameras = tuple(PlacedCamera(f"Camera {number}", *pair) for number, pair in enumerate(hall_cameras(), 1))
    for venue, title in (
        (Venue("mesh", folder / "hall.glb"), f"{mesh.triangles:,} triangles"),
        (Venue("cloud", folder / "hall.ply", "m"), f"{len(points):,} points"),
    ):
        with projects.create_project(folder / f"{venue.kind}.studio") as project:
            venues.set_venue(project, "Hall", venue)
            venues.store_layout(project, Layout("Walls", cameras))
            written[f"The hall as {title}"] = project.path
    return written


def measure(project: Path, frames: int) -> None:
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    from studio.coverage.layout import PlacedCamera
    from studio.gui.app import open_window
    from studio.gui.venue.state.scheme import Pick

    window, left = open_window(project), Qt.MouseButton.LeftButton
    window.show_page("Venue")
    page, scheme, covering = window.page, window.page.desk.scheme, window.page.desk.covering

    def shown() -> None:
        wait(window, lambda: covering.current)

    def drag(widget, start, path, watched) -> np.ndarray:
        """The seconds for each step, each of which must change what is watched."""
        QTest.mousePress(widget, left, pos=start)
        shown()
        seconds = []
        for step in path:
            before, began = watched(), time.perf_counter()
            QTest.mouseMove(widget, start + QPoint(*map(round, step)))
            shown()
            seconds.append(time.perf_counter() - began)
            assert watched() != before, "the drag did nothing"
        window.page.abandon()
        QTest.mouseRelease(widget, left, pos=start)
        shown()
        return np.array(seconds)

    def move(name: str, aside: int) -> None:
        seconds = []
        for placed in scheme.cameras[::4]:
            pose, eye = placed.venue_from_camera, page.plan.eye()
            start, ahead = eye.project(np.stack([pose.translation, pose.apply(np.array([0, 0, 1]))]))
            # No place comes twice, so no sight is found in a cache.
            path = (ahead - start) / np.linalg.norm(ahead - start) * (14 + 2 * np.arange(frames // 5))[:, None] + aside
            seconds += [drag(page.plan.viewport(), QPoint(*map(round, start)), path, lambda: covering.picture.value)]
        median, slow = np.percentile(np.concatenate(seconds), [50, 95]) * 1000
        print(f"  moving a camera, {name:24} median {median:4.0f} ms, 95% within {slow:4.0f} (target {TARGET_MS})")

    def orbit(name: str) -> None:
        path = np.outer(1 + np.arange(frames), [4, 0.2])
        seconds = drag(page.scene.canvas, QPoint(8, 8), path, lambda: page.scene.eye().viewpoint)
        page.scene.show_all()
        fps, slow = 1 / seconds.mean(), np.percentile(seconds, 95) * 1000
        print(f"  orbiting, {name:31} {fps:5.1f} fps (target {TARGET_FPS}), 95% of frames within {slow:.0f} ms")

    def recolour() -> None:
        scheme.select(Pick(PlacedCamera, 0))
        shown()
        began, pose = time.perf_counter(), scheme.camera.venue_from_camera
        scheme.put("move", replace(scheme.camera, venue_from_camera=replace(pose, translation=pose.translation * 0.99)))
        shown()
        print(f"  the whole volume, once a move has ended: {(time.perf_counter() - began) * 1000:.0f} ms")

    for aside, metric in enumerate(("met", "cameras", "angle", "error", "density")):
        covering.show(metric=metric)
        shown()
        move(f"layer of {metric}", aside)
    orbit("layer of density")
    covering.show(mode="volume")
    shown()
    orbit("volume of density")
    recolour()
    page.enlarge("3D")
    covering.show()
    shown()
    orbit("volume, with the view enlarged")
    window.close()


if __name__ == "__main__":
    main()
