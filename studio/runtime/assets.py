"""Where shipped files and caches are, in a checkout and in an installed package alike."""

import os
from importlib.resources import files
from pathlib import Path

import platformdirs


def shader_text(name: str) -> str:
    return (files("studio_shaders") / name).read_text(encoding="utf-8")


def resource_path(name: str) -> Path:
    return Path(str(files("studio_resources") / name))


def data_folder() -> Path:
    """The user's folder for trained networks, samples and unnamed projects. `STUDIO_HOME` moves it."""
    return Path(os.environ.get("STUDIO_HOME") or platformdirs.user_data_path("pose-studio", appauthor=False))
