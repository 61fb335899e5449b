"""Pose Studio: where is this camera, relative to something I know?

Each name is imported on first use, so that `import studio` is quick.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "geometry.box": ("Box",),
    "geometry.camera": ("Camera",),
    "geometry.mesh": ("Mesh",),
    "geometry.pose": ("Pose", "camera_centre"),
    "operations.batch": ("batch",),
    "operations.demo": ("demo",),
    "operations.estimate": ("Estimate", "estimate", "warm_up"),
    "operations.inputs": ("load_mesh", "load_photo"),
    "operations.overlay": ("overlay",),
    "operations.sample": ("make_sample",),
    "operations.segment": ("save_mask", "segment"),
    "operations.train": ("train",),
    "runtime.errors": ("Cancelled", "StudioError"),
    "runtime.progress": ("Progress",),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'studio' has no attribute '{name}'")
    return getattr(import_module(f"studio.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
