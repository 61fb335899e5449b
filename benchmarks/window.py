"""Measures the real window: time to appear, longest stall, memory, box to pose, and click to mask.

    xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/window.py
    python benchmarks/window.py --photo P --mesh M --unit mm --camera C --box X,Y,W,H

It uses a temporary data folder, so the mesh's network trains in the background as it does for a new mesh. Latencies run
from the end of the gesture to the repaint that shows its result.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from suite.driving import fresh_home
from suite.measuring import watched

TARGETS = {"on_screen_s": 2, "longest_stall_ms": 100, "memory_gb": 3, "box_to_pose_s": 1.5, "click_to_mask_ms": 100}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("photo", "mesh", "camera"):
        parser.add_argument(f"--{name}", type=Path)
    parser.add_argument("--unit")
    parser.add_argument("--box", type=lambda text: [float(value) for value in text.split(",")])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--train-seconds", type=float, default=60, help="how long to watch training; 0 turns it off")
    parser.add_argument("--started", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if any(given := [options.photo, options.mesh, options.box]) and not all(given):
        parser.error("give --photo, --mesh and --box together, or none of them for the sample")
    if options.started:
        print(json.dumps(drive_window(options)))
        return
    figures = watch_window()
    for name, value in figures.items():
        shown = f"{value:.2f}" if isinstance(value, float) else value
        print(f"{name:20} {shown}" + (f"  (target {TARGETS[name]})" if name in TARGETS else ""))


def watch_window() -> dict[str, object]:
    """Runs this script again as the window, so that its start is timed, and samples its processes' memory."""
    command = [sys.executable, *sys.argv, f"--started={time.time()}"]
    with fresh_home():
        output, memory, status = watched(command)
    if status:
        sys.exit(status)
    return json.loads(output) | {"memory_gb": memory.peak()}


def drive_window(options: argparse.Namespace) -> dict[str, object]:
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtTest import QTest

    from studio.geometry.box import Box
    from studio.gui.app import open_window

    window = open_window()
    QTest.qWaitForWindowExposed(window)
    while window.frame_timer.isActive():
        QTest.qWait(1)
    figures: dict[str, object] = {"on_screen_s": time.time() - options.started}
    workspace, session, view = window.workspace, window.workspace.session, window.annotate.photo_view
    workspace.training.enable(options.train_seconds > 0)
    stalls: list[tuple[float, str]] = []
    last_beat = time.perf_counter()

    def wait(phase: str, condition: Callable[[], object]) -> float:
        """Runs the event loop until the condition holds and is drawn, and returns the seconds that took."""
        begun, loop, timer = time.perf_counter(), QEventLoop(), QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)

        held = False

        def beat() -> None:
            nonlocal last_beat, held
            now = time.perf_counter()
            stalls.append((now - last_beat, f"{phase} ({window.status.job.stage.text()})"))
            last_beat = now
            if session.notice or (held and not window.frame_timer.isActive()):
                loop.quit()
            elif not held and condition():
                held = True
                window.refresh()
                view.viewport().repaint()

        timer.timeout.connect(beat)
        timer.start()
        loop.exec()
        timer.stop()
        if notice := session.notice:
            window.close()
            sys.exit(notice.details or notice.text)
        return time.perf_counter() - begun

    def idle() -> bool:
        return not workspace.worker.jobs

    def drag(box: Box) -> None:
        first, last = (view.position_of(corner).toPoint() for corner in box.corners[[0, 2]])
        QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=first)
        QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=last)

    opening = time.perf_counter()
    if options.photo:
        workspace.open_files([path for path in (options.photo, options.mesh, options.camera) if path])
        wait("loading", lambda: session.mesh or workspace.importing.unit_questions)
        if window.question:
            window.question.choices[options.unit].click()
            window.question.accept()
        wait("loading", lambda: session.mesh and workspace.loading.picture)
        drag(Box(*options.box))
    else:
        workspace.open_sample()
    wait("first pose", lambda: session.label and session.label.fit)
    figures["files_to_pose_s"] = time.perf_counter() - opening
    box, poses, masks = session.label.prompt.box, [], []
    for repeat in range(options.repeats):
        pause = time.perf_counter() + options.train_seconds / options.repeats
        wait("training", lambda until=pause: idle() and time.perf_counter() > until)
        # A new box each time, or the segmenter would answer from its cache.
        drag(box._replace(x=box.x + (repeat + 1) * workspace.drawing.pixel * (-1) ** repeat))
        poses.append(wait("box", lambda: session.label.fit))
        wait("render", idle)
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.position_of(box.centre).toPoint())
        masks.append(wait("click", lambda: not session.label.fit))
        wait("fit after click", lambda: session.label.fit)
    heavy = sorted({"torch", "transformers", "trimesh", "moderngl"} & set(sys.modules))
    window.close()
    return figures | {
        "box_to_pose_s": statistics.median(poses),
        "click_to_mask_ms": statistics.median(masks) * 1000,
        "longest_stall_ms": max(stalls)[0] * 1000,
        "longest_stalls": [f"{seconds * 1000:.0f} ms in {phase}" for seconds, phase in sorted(stalls)[:-5:-1]],
        "heavy_imports": heavy,
    }


if __name__ == "__main__":
    main()
