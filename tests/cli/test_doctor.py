import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from studio.operations.doctor import EXTRAS, Check, Diagnosis
from studio.operations.probes import probe
from studio.runtime.errors import StudioError


def test_the_doctor_draws_downloads_nothing_and_fails_on_the_data_folder(tmp_path):
    (tmp_path / "file").touch()
    settings = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "STUDIO_"))}
    settings |= {"STUDIO_HOME": str(tmp_path / "file" / "home"), "HF_HOME": str(tmp_path / "hub")}
    settings |= {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
    done = subprocess.run([sys.executable, "-m", "studio", "doctor", "--json"], capture_output=True, env=settings)
    checks = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    statuses = [checks[name]["status"] for name in ("OpenGL", "Devices", "Segmenter", "Backbone", "Data folder")]
    assert statuses == ["ok", "ok", "note", "note", "failed"] and done.returncode == 1
    assert "STUDIO_HOME" in checks["Data folder"]["remedy"] and not (tmp_path / "hub").exists()


def test_a_note_is_no_failure():
    found = Diagnosis({}, (Check("Display", "none", "Set DISPLAY."),))
    assert found.to_json()["ok"] and "Set DISPLAY." in found.table


def test_a_trial_that_crashes_is_reported():
    with pytest.raises(StudioError, match="It crashed"):
        probe("os:abort")


def test_every_extra_is_checked():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert set(EXTRAS) == set(project["optional-dependencies"]) - {"all", "dev"}
