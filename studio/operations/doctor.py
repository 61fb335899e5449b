"""What this computer can do, and how to mend what it cannot."""

import os
import platform
import shutil
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import distributions
from importlib.util import find_spec
from typing import Any

from studio.operations.probes import probe
from studio.runtime.assets import data_folder
from studio.runtime.errors import StudioError
from studio.runtime.files import write_text
from studio.runtime.progress import SILENT, Progress
from studio.runtime.system import has_display

LIBRARIES = ("numpy", "scipy", "opencv-python-headless", "torch", "transformers", "moderngl", "PySide6_Essentials")
EXTRAS = {
    "step": ("cascadio", "STEP meshes"),
    "e57": ("pye57", "E57 scans"),
    "heic": ("pillow_heif", "HEIC photos"),
    "propagate": ("pycolmap", "scanning and static scenes"),
    "dask": ("distributed", "batches on a cluster"),
}
"""Each one's module, and what needs it."""
ENOUGH_BYTES = 10**9
LINUX = sys.platform == "linux"
DRIVER = "Install the packages libegl1, libgl1 and libgl1-mesa-dri. " * LINUX + "Update the graphics driver."


@dataclass(frozen=True)
class Check:
    name: str
    found: str
    remedy: str | None = None
    """None if all is well."""
    essential: bool = False
    """Whether the main job needs it."""

    @property
    def status(self) -> str:
        return "ok" if self.remedy is None else "failed" if self.essential else "note"


@dataclass(frozen=True)
class Diagnosis:
    versions: dict[str, str | None]
    checks: tuple[Check, ...]

    @property
    def failed(self) -> list[str]:
        """The names of the essential checks that failed."""
        return [check.name for check in self.checks if check.status == "failed"]

    @property
    def verdict(self) -> str:
        if self.failed:
            return f"Pose Studio cannot work here until this is mended: {', '.join(self.failed)}."
        return "Everything essential works."

    @property
    def table(self) -> str:
        width = max(len(check.name) for check in self.checks) + 2
        lines = [", ".join(f"{name} {number or 'missing'}" for name, number in self.versions.items()), ""]
        for check in self.checks:
            lines.append(f"{check.status:8}{check.name:{width}}{check.found}")
            if check.remedy:
                lines.append(" " * (8 + width) + check.remedy)
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        checks = [asdict(check) | {"status": check.status} for check in self.checks]
        return {"ok": not self.failed, "versions": self.versions, "checks": checks}


def doctor(*, progress: Progress = SILENT) -> Diagnosis:
    """Try OpenGL, the devices, the display, the data folder, the models and the extras. Nothing is downloaded."""
    steps: list[Callable[[], Check]] = [
        partial(_tried, "OpenGL", "studio.operations.probes:opengl", DRIVER, True),
        partial(_tried, "Devices", "studio.operations.probes:devices", "Run pip install --force-reinstall torch", True),
        *(_display, _data_folder, _segmenter, _trunk),
        *(partial(_extra, name) for name in EXTRAS),
    ]
    checks = []
    for index, step in enumerate(steps):
        progress.report("Checking this computer", index / len(steps))
        checks.append(step())
    versions = {"Pose Studio": _version("pose-studio"), "Python": platform.python_version()}
    versions |= {"system": platform.platform()} | {name: _version(name) for name in LIBRARIES}
    return Diagnosis(versions, tuple(checks))


def _version(name: str) -> str | None:
    return next((each.version for each in distributions(name=name)), None)


def _tried(name: str, trial: str, remedy: str, essential: bool = False) -> Check:
    try:
        return Check(name, probe(trial), None, essential)
    except StudioError as error:
        return Check(name, str(error).partition(" To mend this")[0], remedy, essential)


def _display() -> Check:
    if not has_display():
        return Check("Display", "none", "Only the window needs one. Run it on a desktop, or set DISPLAY.")
    remedy = "Check DISPLAY, and install libxcb-cursor0 and Qt's other X11 libraries." if LINUX else DRIVER
    return _tried("Display", "studio.gui.probe:display", f"Only the window needs it. {remedy}")


def _data_folder() -> Check:
    name, folder, move = "Data folder", data_folder(), "name another folder in STUDIO_HOME."
    try:
        write_text(trial := folder / f".trial-{os.getpid()}", "")
    except StudioError as error:
        cause = getattr(error.__cause__, "strerror", error)
        return Check(name, f"{folder} cannot be written: {cause}.", f"Mend that, or {move}", True)
    trial.unlink()
    free = shutil.disk_usage(folder).free
    remedy = f"Free some space, or {move}" if free < ENOUGH_BYTES else None
    return Check(name, f"{folder}, {free / 1e9:.1f} GB free", remedy, remedy is None)


def _segmenter() -> Check:
    from studio.segmentation.weights import REPOSITORY, WEIGHTS_VARIABLE, weights_at_hand, weights_folder

    if not weights_at_hand(None):
        remedy = f"The first box downloads it. Offline, name a folder with its files in {WEIGHTS_VARIABLE}."
        return Check("Segmenter", f"{REPOSITORY} is not cached", remedy)
    try:
        folder = weights_folder(None)
        return Check("Segmenter", str(folder) if os.environ.get(WEIGHTS_VARIABLE) else f"{REPOSITORY} is cached")
    except StudioError as error:
        return Check("Segmenter", str(error), f"Put the files there, or unset {WEIGHTS_VARIABLE}.")


def _trunk() -> Check:
    from studio.learning.pretrained import TRUNK_REPO, cached_folder

    if cached_folder(TRUNK_REPO):
        return Check("Backbone", f"{TRUNK_REPO} is cached")
    remedy = "Training a detector downloads it. Offline, give a folder with its files to --backbone."
    return Check("Backbone", f"{TRUNK_REPO} is not cached", remedy)


def _extra(extra: str) -> Check:
    (module, use), name = EXTRAS[extra], f"Extra {extra}"
    remedy = f'For {use}, run pip install ".[{extra}]" in the Pose Studio checkout.'
    if find_spec(module) is None:
        return Check(name, f"{module} is not installed", remedy)
    check = _tried(name, module, remedy)
    return check if check.remedy else Check(name, f"{module} {_version(module)}, for {use}")
