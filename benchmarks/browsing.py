"""Measures the real window on a project of 10,000 photos and 50,000 labels.

    xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/browsing.py FOLDER

The project is that of large_project.py, and is built in FOLDER unless it is there. The edits are undone afterwards.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from suite.driving import fresh_home, rest, wait

TARGETS = {"open": 2000, "save an edit": 20, "next photo": 150}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=10)
    options = parser.parse_args()
    # In another process, so that the window's holds only what it would for a user.
    build = (
        "import large_project, pathlib, sys; print(large_project.build(pathlib.Path(sys.argv[1]), int(sys.argv[2])))"
    )
    command = [sys.executable, "-c", build, str(options.folder.resolve()), str(options.photos)]
    project = Path(subprocess.check_output(command, cwd=Path(__file__).parent, text=True).strip())
    with fresh_home():
        figures = browse(project, options.repeats)
    for name, times in figures.items():
        target = f"  (target {TARGETS[name]})" if name in TARGETS else ""
        print(f"{name:28} median {statistics.median(times):6.1f} ms, longest {max(times):6.1f} ms{target}")


def browse(project: Path, repeats: int) -> dict[str, list[float]]:
    """Milliseconds from each request to the repaint that shows its result; for saving, to the end of the write."""
    from PySide6.QtGui import QKeySequence
    from PySide6.QtTest import QTest

    from studio.gui.app import open_window
    from studio.operations.projects import accept_labels

    window = open_window()
    workspace, session, loading = window.workspace, window.workspace.session, window.workspace.loading
    workspace.training.enable(False)
    window.activateWindow()
    QTest.qWaitForWindowActive(window)
    figures: dict[str, list[float]] = {}

    def timed(name: str, act: Callable[[], object], shown: bool = True) -> None:
        began = time.perf_counter()
        act()
        if shown:
            window.refresh()
            window.update()
            wait(window, lambda: loading.picture)
        figures.setdefault(name, []).append(1000 * (time.perf_counter() - began))

    def press(name: str, key: str) -> None:
        timed(name, lambda: QTest.keySequence(window, QKeySequence(key)))

    ready = partial(rest, window, lambda: loading.next_is_ready)
    timed("open", lambda: workspace.open_project(project))
    for _ in range(repeats):
        ready()
        timed("save an edit", lambda: accept_labels(session.project, session.labels[:1]), shown=False)
        ready()
        press("next photo", "D")
        ready()
        press("complete and go on", "Q")
    for _ in range(repeats):
        ready()
        press("next worst", "J")
    for _ in range(2 * repeats):
        session.project.undo()
    window.close()
    return figures


if __name__ == "__main__":
    main()
