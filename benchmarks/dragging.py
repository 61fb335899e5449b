"""Measures frames per second while a pose is dragged over a 12 MP photo in the real window.

    xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/dragging.py

A frame runs from a mouse move to the end of the repaint that shows it. The scene is the sample, enlarged, with further
copies of its object as the photo's other labels.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from suite.driving import fresh_home, wait

SIZE = 4000, 3000
TARGET_FPS = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=120)
    parser.add_argument("--others", type=int, default=4, help="the number of other labels in the photo")
    options = parser.parse_args()
    with fresh_home() as home:
        measure(write_project(home, options.others), options.frames)


def write_project(folder: Path, others: int) -> Path:
    from concurrent.futures import ProcessPoolExecutor

    from PIL import Image

    from studio.formats.camera import read_camera
    from studio.operations import projects
    from studio.operations.sample import make_sample
    from studio.project.project import Edit
    from studio.project.records import Label

    # The renderer cannot share a process with the window.
    with ProcessPoolExecutor(1) as pool:
        sample = pool.submit(make_sample, folder).result()
    with Image.open(sample.photo) as small:
        camera = read_camera(sample.camera, *small.size)[0].resized(*SIZE)
        small.convert("RGB").resize(SIZE).save(folder / "large.jpg")
    pose = sample.camera_from_object
    behind = [replace(pose, translation=pose.translation * 3 + [x, -0.3, 0]) for x in np.linspace(-0.4, 0.4, others)]
    with projects.create_project(folder / "dragging.studio") as project:
        mesh, (photo,) = projects.add_mesh(project, sample.mesh), projects.add_photos(project, [folder / "large.jpg"])
        projects.set_camera(project, [photo.id], camera, "the sample")
        project.apply(Edit("add poses", put=[Label(photo.id, mesh.id).with_pose(each) for each in (pose, *behind)]))
        return project.path


def measure(project: Path, frames: int) -> None:
    from PySide6.QtCore import QPoint, QPointF, Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication, QWidget

    from studio.gui.app import open_window
    from studio.gui.state.drawing import Tool
    from studio.gui.state.moving import gizmo_on

    window = open_window(project)
    workspace, photo, scene = window.workspace, window.annotate.photo_view, window.annotate.scene_panel.view
    workspace.training.enable(False)
    workspace.drawing.choose(Tool.MOVE)

    def drag(name: str, widget: QWidget, start: QPointF) -> None:
        QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=start.toPoint())
        moments = [time.perf_counter()]
        for angle in np.arange(frames) * 0.15:
            QTest.mouseMove(widget, start.toPoint() + QPoint(round(40 * np.cos(angle)), round(40 * np.sin(angle))))
            QApplication.processEvents()
            while window.frame_timer.isActive():
                QApplication.processEvents()
            moments.append(time.perf_counter())
        assert workspace.labelling.live_pose(workspace.session.label), "the drag missed the object"
        workspace.drawing.abandon()
        QTest.mouseRelease(widget, Qt.MouseButton.LeftButton)
        seconds = np.diff(moments)
        slow = np.percentile(seconds, 95) * 1000
        print(f"{name:18} {1 / seconds.mean():5.1f} fps (target {TARGET_FPS}), 95% of frames within {slow:.0f} ms")

    wait(window, lambda: workspace.loading.rendered and not workspace.worker.jobs)
    drag("whole photo", photo.viewport(), photo.position_of(gizmo_on(photo.stage()).middle))
    photo.show_object()
    drag("zoomed to object", photo.viewport(), photo.position_of(gizmo_on(photo.stage()).middle))
    drag("3D view", scene.canvas.native, QPointF(*gizmo_on(scene.stage()).middle))
    window.close()


if __name__ == "__main__":
    main()
