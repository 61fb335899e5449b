"""What the window remembers between runs, outside any project."""

import json
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

from studio.project.project import PROJECT_SUFFIX
from studio.runtime.assets import data_folder
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing

RECENT_PROJECTS = 12
PROJECT_BYTES = 100_000
"""Room for an empty project."""


@dataclass
class Settings:
    recent: list[str] = field(default_factory=list)
    """Project files, the latest first."""
    weights: str | None = None
    """A folder with the segmenter's weights, used in place of the download."""
    train_in_background: bool = True
    snap: bool = True
    """Whether a correction by hand is followed by a snap to the image."""
    voxel_size: float = 0.1
    """In metres."""
    marker_dictionary: str = "5X5_100"
    """A standard name, or a file."""
    marker_side: float | None = None
    """In metres."""
    footage_camera: str | None = None
    """A camera file."""

    @staticmethod
    def load() -> "Settings":
        try:
            return Settings(**json.loads(_settings_file().read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError):
            return Settings()

    def save(self) -> None:
        # Losing a preference is no reason to interrupt the user.
        with suppress(StudioError), replacing(_settings_file()) as scratch:
            scratch.write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")

    @property
    def weights_folder(self) -> Path | None:
        return Path(self.weights) if self.weights else None

    def recent_projects(self) -> list[Path]:
        return [path for path in map(Path, self.recent) if path.is_file()]

    def remember(self, project: Path) -> None:
        others = [str(path) for path in self.recent_projects() if path != project]
        self.recent = [str(project), *others][:RECENT_PROJECTS]
        self.save()


def unnamed_folder() -> Path:
    """In the data folder, or among the temporary files if that cannot be written."""
    return _writable((data_folder() / "unnamed").resolve())


@cache
def _writable(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as trial:
            trial.write(bytes(PROJECT_BYTES))
    except OSError:
        return Path(tempfile.mkdtemp(prefix="pose-studio-")).resolve()
    return folder


def unnamed_path(title: str) -> Path:
    """A free path for a project that the user has not named."""
    stem = f"{title} {time.strftime('%Y-%m-%d %H.%M')}"
    path, number = unnamed_folder() / f"{stem}{PROJECT_SUFFIX}", 1
    while path.exists():
        number += 1
        path = path.with_name(f"{stem} ({number}){PROJECT_SUFFIX}")
    return path


def _settings_file() -> Path:
    return data_folder() / "window.json"
