"""The real window with its real workers. Run these tests in a process of their own, with a display."""

import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from studio.gui.app import open_window, start_application


@pytest.fixture(scope="session")
def qapp():
    return QApplication.instance() or start_application()


@pytest.fixture(scope="module")
def start(qapp, tmp_path_factory):
    """Opens a window in a data folder of its own, and gives its driver. Workers inherit `environment`."""
    drivers = []
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parent)

        def start(**environment):
            home = tmp_path_factory.mktemp("home")
            (home / "window.json").write_text(json.dumps({"train_in_background": False}))
            for name, value in {"STUDIO_HOME": home, **environment}.items():
                patch.setenv(name, str(value))
            drivers.append(importlib.import_module("window_driver").Driver(open_window(), home))
            return drivers[-1]

        yield start
        for driver in drivers:
            driver.window.close()


@pytest.fixture(autouse=True)
def errors_in_slots_fail(qtbot):
    """pytest-qt catches them only in tests that use its fixtures."""


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    """The folder that rendered_scene.py fills."""
    folder = tmp_path_factory.mktemp("rendered")
    subprocess.run([sys.executable, Path(__file__).with_name("rendered_scene.py"), folder], check=True)
    return folder
